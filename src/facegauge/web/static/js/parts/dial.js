// The gauge: a needle over the three bands.

import { set, svg } from "../dom.js";
import { BANDS, score } from "../words.js";

const RADIUS = 100;
const TICKS = 30;
const CAP = 0.024; // room for an arc's round end

const at = (value, radius) => [
  -radius * Math.cos(value * Math.PI),
  -radius * Math.sin(value * Math.PI),
];
const arc = (from, to, radius) =>
  `M${at(from, radius)}A${radius} ${radius} 0 0 1 ${at(to, radius)}`;

export function dial({ yellow_from: yellow, green_from: green }) {
  const spans = Object.entries({ red: [0, yellow], yellow: [yellow, green], green: [green, 1] });
  const arcs = spans.map(([band, [from, to]]) =>
    svg("path.arc", {
      "data-band": band,
      d: arc(from && from + CAP, to < 1 ? to - CAP : 1, RADIUS),
    }),
  );
  const labels = spans.map(([band, [from, to]]) => [
    svg("path", { id: `dial-${band}`, d: arc(from, to, RADIUS + 12), fill: "none" }),
    svg("text", svg("textPath", { href: `#dial-${band}`, startOffset: "50%" }, BANDS[band].label)),
  ]);
  const ticks = Array.from({ length: TICKS + 1 }, (_, step) => {
    const major = step % 5 === 0;
    const d = `M${at(step / TICKS, 87)}L${at(step / TICKS, major ? 78 : 82.5)}`;
    return svg(major ? "path.tick.major" : "path.tick", { d });
  });
  const needle = svg(
    "g.needle",
    svg("path", { d: "M-84 -.7v1.4L14 3.6v-7.2z" }),
    svg("circle", { r: 8 }),
  );
  const meter = {
    role: "meter",
    "aria-label": "Confidence",
    "aria-valuemin": 0,
    "aria-valuemax": 1,
  };
  const parts = [arcs, labels, ticks, needle, svg("circle.pin", { r: 2.6 })];
  const element = svg("svg.dial", { viewBox: "-118 -122 236 136", ...meter }, ...parts);

  function show(face) {
    const value = face?.confidence ?? 0;
    const text = face ? `${score(value)}, ${face.band}` : "no face";
    set(element, { "aria-valuenow": score(value), "aria-valuetext": text }).classList.toggle(
      "idle",
      !face,
    );
    set(needle, { "--value": score(value) });
    for (const each of arcs) each.classList.toggle("lit", each.dataset.band === face?.band);
  }
  return { element, show };
}
