// The ways in which the page tells the user something.

import { fill, h } from "../dom.js";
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

/** A place for errors, which stay until the next attempt. */
export function errorSlot() {
  const element = h("div", { role: "alert" });
  const show = (error) => {
    if (element.textContent !== error.message) fill(element, notice("red", error.message));
  };
  return { element, show, clear: () => fill(element) };
}

export function toast(text) {
  const message = h("p", text);
  document.querySelector(".toasts").append(message);
  setTimeout(() => message.remove(), TOAST_MS);
}
