// Light or dark: the system's choice, until the user makes their own.

import { fill, set } from "../dom.js";
import { icon } from "./icon.js";

const ITEM = "facegauge-theme";

export function offerThemes(toggle) {
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const apply = () => set(root, { "data-theme": localStorage.getItem(ITEM) });
  const flip = () => {
    const next = (root.dataset.theme ?? system()) === "dark" ? "light" : "dark";
    if (next === system()) localStorage.removeItem(ITEM);
    else localStorage.setItem(ITEM, next);
    apply();
  };
  const label = "Switch between light and dark";
  fill(set(toggle, { "aria-label": label, title: label, onclick: flip }), icon("moon"));
  apply();
}
