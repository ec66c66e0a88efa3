// What a visitor without the key sees.

import { h } from "../dom.js";
import { keepKey } from "../key.js";
import { button } from "../parts/button.js";
import { empty, notice } from "../parts/messages.js";

export function lockedView({ refused, retry }) {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    keepKey(input.value);
    retry();
  };
  const form = h(
    "form.stack.tight",
    { onsubmit },
    refused && h("div", { role: "alert" }, notice("red", "That key does not fit this server.")),
    h("label.field", "Link or key", input),
    button("Unlock", { kind: "primary", type: "submit" }),
  );
  const explanation = [
    "The key keeps other people away from your faces. Open the link that ",
    h("code", "facegauge serve"),
    " showed when it started. If that brought you here, paste the key from the place that it named. ",
    "This browser will remember it.",
  ];
  return h("div.card.locked", empty("key", "This page needs its key", explanation, form));
}
