// Each person's photos as marks along the gauge, far on the left and close on the right as on the dial.

import { h } from "../dom.js";
import { facts } from "../parts/instrument.js";
import { notice } from "../parts/messages.js";
import { BANDS, count } from "../words.js";

export function spreadCard(gallery, { threshold, green, people }) {
  const all = people.flatMap(({ own, others }) => [...own, ...others]);
  const furthest = 1.04 * Math.max(1.3 * threshold, ...all);
  const at = (distance) => `${100 * (1 - distance / furthest)}%`;
  const mark = (kind) => (distance) =>
    h(`span.mark.${kind}`, { "--at": at(distance), title: distance.toFixed(2) });
  const lane = ({ name, own, others }) =>
    h(
      "li",
      h("bdi", { title: name }, name),
      h(
        "div.lane",
        {
          role: "img",
          "aria-label": `To themselves: ${range(own)}. To the nearest other person: ${range(others)}.`,
        },
        others.map(mark("other")),
        own.map(mark("own")),
      ),
    );
  const bands = Object.entries(BANDS).map(([band, { label }]) =>
    h("span", { "data-band": band }, label),
  );
  const ticks = [furthest / 1.04, threshold, green].map((each) =>
    h("span", { "--at": at(each) }, each.toFixed(2)),
  );
  const chart = h(
    "ul.spread",
    { "--yellow-at": at(threshold), "--green-at": at(green) },
    h("li", { "aria-hidden": "true" }, h("div.bands", bands)),
    people.map(lane),
    h("li", { "aria-hidden": "true" }, h("span.muted.small", "Distance"), h("div.axis", ticks)),
  );
  const legend = h(
    "div.row.legend",
    h("span", h("i.mark.own"), "A photo against the same person’s other photos"),
    h("span", h("i.mark.other"), "The same photo against the nearest other person"),
  );
  return h(
    "section.card.stack",
    h("h2", "Your gallery on the gauge"),
    verdict(people, threshold),
    chart,
    legend,
    people.length < gallery.people &&
      h(
        "p.muted.small",
        `Showing ${people.length} of ${count(gallery.people, "person", "people")}.`,
      ),
    facts([
      ["Enrolled", count(gallery.people, "person", "people")],
      ["Named at or below", threshold.toFixed(2)],
      [`Strangers named${gallery.extrapolated ? " (extrapolated)" : ""}`, promise(gallery)],
    ]),
  );
}

const promise = ({ stranger_rate: rate }) =>
  rate == null ? "Not measured" : `≤ ${+(100 * rate).toPrecision(3)}%`;

const range = (distances) =>
  distances.length
    ? `${Math.min(...distances).toFixed(2)} to ${Math.max(...distances).toFixed(2)}`
    : "nothing to compare";

function verdict(people, threshold) {
  const own = people.flatMap((person) => person.own);
  const missed = own.filter((distance) => distance > threshold).length;
  const confused = people
    .flatMap((person) => person.others)
    .filter((distance) => distance <= threshold).length;
  const faults = [
    missed && `${count(missed, "photo")} would not be recognised as their own person`,
    confused && `${count(confused, "photo")} would pass for someone else`,
  ].filter(Boolean);
  if (faults.length)
    return notice(
      "yellow",
      `${faults.join(", and ")}. `,
      h("a", { href: "#people" }, "See the check-up"),
    );
  if (!own.length)
    return notice("yellow", "Add a second photo of someone to see how close their own photos lie.");
  return notice(
    "green",
    "Every dot lies right of the dashed line and no diamond does, as it should be.",
  );
}
