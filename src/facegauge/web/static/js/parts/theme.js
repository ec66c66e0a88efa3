// Light or dark: the system's choice, until the user makes their own.

import { fill, set } from "../dom.js";
import { stored } from "../storage.js";
import { icon } from "./icon.js";

const chosen = stored("theme");

export function offerThemes(toggle) {
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const apply = () => set(root, { "data-theme": chosen.get() });
  const flip = () => {
    const next = (root.dataset.theme ?? system()) === "dark" ? "light" : "dark";
    chosen.set(next === system() ? null : next);
    apply();
  };
  const label = "Switch between light and dark";
  fill(set(toggle, { "aria-label": label, title: label, onclick: flip }), icon("moon"));
  apply();
}
