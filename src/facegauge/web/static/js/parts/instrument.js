// The reading for one face: dial, semaphore, name and figures.

import { h, say, set } from "../dom.js";
import { BANDS, percent, score } from "../words.js";
import { dial } from "./dial.js";
import { lamp, semaphore } from "./semaphore.js";

const NONE = "–";

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

/** A compact reading, for lists. */
export const readingRow = ({ name, band, confidence }, figure) =>
  h(
    "li",
    { "data-band": band },
    lamp(band),
    h("bdi", name ?? "Unknown"),
    h("span.bar", { "--value": confidence }),
    h("data", { value: figure }, figure),
  );

export function instrument(gallery) {
  const gauge = dial(gallery);
  const lights = semaphore();
  const [name, words] = [h("h2", { dir: "auto" }), h("p")];
  const verdict = h("div.verdict", { "aria-live": "polite", "aria-atomic": "true" }, name, words);
  const figures = facts([["Confidence"], ["Probability"], ["Distance"]]);
  const [confidence, chance, distance] = figures.querySelectorAll("dd");
  chance.parentNode.title =
    "How often the nearest enrolled person is the right one, at this distance";

  /** Shows a face; without one, the two lines of `idle`. */
  function show(face, idle) {
    gauge.show(face);
    lights.show(face?.band);
    set(verdict, { "data-band": face?.band });
    say(name, face ? (face.name ?? "Unknown") : idle[0]);
    say(words, face ? BANDS[face.band].verdict : idle[1]);
    say(confidence, face ? score(face.confidence) : NONE);
    say(chance, face?.nearest && face.probability != null ? percent(face.probability) : NONE);
    say(distance, face?.distance?.toFixed(2) ?? NONE);
  }
  const parts = [gauge.element, lights.element, verdict, figures];
  return { element: h("section.card.instrument", { "aria-label": "Reading" }, parts), show };
}
