// Lamps. Each band has its own sign and place, so its colour is never needed to read it.

import { fill, h, set } from "../dom.js";
import { BANDS } from "../words.js";
import { icon } from "./icon.js";

const sign = (tone) => icon(BANDS[tone]?.icon ?? "question");

/** `tone` is a band, or "unclear". */
export const lamp = (tone, label = tone) =>
  h("span.lamp", { "data-band": tone, role: "img", "aria-label": label }, sign(tone));

export function semaphore() {
  const lamps = Object.keys(BANDS).map((band) => lamp(band));
  const element = h("div.semaphore", { role: "img" }, lamps);
  let redSign = "red";
  function show(band, tone) {
    const wanted = tone === "unclear" ? tone : "red";
    if (wanted !== redSign) fill(lamps[0], sign((redSign = wanted)));
    set(element, { "aria-label": `Semaphore: ${band ?? "off"}` });
    for (const each of lamps) each.classList.toggle("lit", each.dataset.band === band);
  }
  return { element, show };
}
