// Lamps. Each band has its own sign and place, so its colour is never needed to read it.

import { h, set } from "../dom.js";
import { BANDS } from "../words.js";
import { icon } from "./icon.js";

export const lamp = (band, label = band) =>
  h("span.lamp", { "data-band": band, role: "img", "aria-label": label }, icon(BANDS[band].icon));

export function semaphore() {
  const lamps = Object.keys(BANDS).map((band) => lamp(band));
  const element = h("div.semaphore", { role: "img" }, lamps);
  function show(band) {
    set(element, { "aria-label": `Semaphore: ${band ?? "off"}` });
    for (const each of lamps) each.classList.toggle("lit", each.dataset.band === band);
  }
  return { element, show };
}
