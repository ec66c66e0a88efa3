// The reading for one face: dial, semaphore, name and figures.

import { h, say, set } from "../dom.js";
import { answerFor, percent, score } from "../words.js";
import { dial } from "./dial.js";
import { semaphore } from "./semaphore.js";

const NONE = "–";

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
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
    const { tone, title, detail } = face ? answerFor(face) : { title: idle[0], detail: idle[1] };
    lights.show(face?.band, tone);
    set(verdict, { "data-band": tone });
    say(name, title);
    say(words, detail);
    say(confidence, face ? score(face.confidence) : NONE);
    say(chance, face?.nearest && face.probability != null ? percent(face.probability) : NONE);
    say(distance, face?.distance?.toFixed(2) ?? NONE);
  }
  const parts = [gauge.element, lights.element, verdict, figures];
  return { element: h("section.card.instrument", { "aria-label": "Reading" }, parts), show };
}
