import { h, set } from "../dom.js";
import { icon } from "./icon.js";
import { toast } from "./messages.js";

/**
 * A button that shows itself busy while its action runs, and reports a failure to `errors`
 * or as a toast. With `kind: "round"` the label is only spoken.
 */
export function button(label, { kind = "", symbol, action, errors, ...attributes } = {}) {
  const kinds = kind.split(" ").filter(Boolean);
  const round = kinds.includes("round");
  const element = h(
    ["button.button", ...kinds].join("."),
    { type: "button", "aria-label": round && label, title: round && label, ...attributes },
    symbol && icon(symbol),
    !round && label,
  );
  if (action) element.addEventListener("click", () => whileBusy(element, action, errors));
  return element;
}

export async function whileBusy(element, action, errors) {
  if (element.hasAttribute("aria-busy")) return;
  set(element, { "aria-busy": "true" });
  errors?.clear();
  try {
    await action();
  } catch (error) {
    if (errors) errors.show(error);
    else toast(error.message);
  } finally {
    set(element, { "aria-busy": null });
  }
}
