// Modal dialogs. The browser's own element traps the focus, closes on Escape and hands it back.

import { fill, h, rescueFocus } from "../dom.js";
import { button, whileBusy } from "./button.js";
import { errorSlot } from "./messages.js";

const DOUBLE_CLICK_MS = 500;
let opened = 0;

/** Opens an empty dialog, with any `tools` beside its title. Its `signal` aborts when it closes. */
export function openDialog(title, ...tools) {
  const life = new AbortController();
  const caption = h("h2", { id: `dialog-${++opened}` }, title);
  const body = h("div.stack", { tabindex: -1 });
  const close = () => element.close();
  const onclose = () => {
    life.abort();
    element.remove();
    rescueFocus();
  };
  const header = h(
    "header",
    caption,
    tools,
    button("Close", { kind: "quiet round", symbol: "cross", action: close }),
  );
  const element = h("dialog", { "aria-labelledby": caption.id, onclose }, header, body);
  document.body.append(element);
  element.showModal();
  return {
    element,
    close,
    signal: life.signal,
    retitle: (text) => fill(caption, text),
    show(...content) {
      fill(body, ...content);
      (body.querySelector("[autofocus]") ?? body).focus();
    },
  };
}

/** Asks before doing something. The dialog stays, with the cause, if `action` fails. */
export function ask({ title, content, verb, danger = false, action }) {
  const dialog = openDialog(title);
  const errors = errorSlot();
  const submit = button(verb, { kind: danger ? "danger" : "primary", type: "submit" });
  const cancel = button("Cancel", { action: dialog.close, autofocus: danger });
  // The second half of a double click must not answer the question that the first half raised.
  submit.disabled = danger;
  setTimeout(() => (submit.disabled = false), DOUBLE_CLICK_MS);
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, () => action().then(dialog.close), errors);
  };
  dialog.show(
    h("form.stack", { onsubmit }, content, errors.element, h("div.row.end", cancel, submit)),
  );
  return dialog;
}
