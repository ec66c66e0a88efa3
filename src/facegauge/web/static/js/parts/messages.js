// The ways in which the page tells the user something.

import { fill, h, rescueFocus } from "../dom.js";
import { icon } from "./icon.js";

const TOAST_MS = 5000;

export const heading = (title, lead, ...actions) =>
  h(
    "div.heading",
    h("div", h("h1", title), h("p", lead)),
    actions.length > 0 && h("div.row", actions),
  );

export const empty = (emblem, title, text, ...actions) =>
  h("div.empty", h("span.emblem", icon(emblem)), h("h2", title), h("p", text), actions);

export const notice = (band, ...content) =>
  h(
    "p.notice",
    { "data-band": band },
    icon(band === "green" ? "check" : "alert"),
    h("span", content),
  );

/** Says that something is under way. */
export const working = (text) => h("p.working", { role: "status" }, h("span.spinner"), text);

/** A place for an error, which scrolls into sight and stays until dismissed or cleared. */
export function errorSlot() {
  const element = h("div", { role: "alert" });
  const clear = () => fill(element);
  function show(error) {
    const onclick = () => {
      clear();
      rescueFocus();
    };
    const label = { "aria-label": "Dismiss", title: "Dismiss" };
    const dismiss = h("button.button.quiet.round", { type: "button", onclick, ...label });
    const message = notice("red", error.message);
    message.append(fill(dismiss, icon("cross")));
    fill(element, message).scrollIntoView({ block: "nearest" });
  }
  return { element, show, clear };
}

export function toast(text) {
  const message = h("p", text);
  document.querySelector(".toasts").append(message);
  setTimeout(() => message.remove(), TOAST_MS);
}
