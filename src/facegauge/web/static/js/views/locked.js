// What a visitor without the key sees.

import { h } from "../dom.js";
import { unlock } from "../key.js";
import { button, whileBusy } from "../parts/button.js";
import { empty, errorSlot } from "../parts/messages.js";

export function lockedView({ refusal, unlocked }) {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const errors = errorSlot();
  const submit = button("Unlock", { kind: "primary", type: "submit" });
  async function tryKey() {
    if (!(await unlock(input.value))) throw new Error("That key does not fit this server.");
    unlocked();
  }
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, tryKey, errors);
  };
  if (refusal) errors.show(new Error(refusal));
  const field = h("label.field", "Link or key", input);
  const form = h("form.stack.tight", { onsubmit }, errors.element, field, submit);
  const explanation =
    "The key keeps other people away from your faces. Paste the link or the key that facegauge " +
    "named when it was started, or ask the person who started it.";
  return h("div.card.locked", empty("key", "This page needs its key", explanation, form));
}
