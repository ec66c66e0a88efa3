// Each person's photos as marks along the gauge, far on the left and close on the right as on the dial.

import { h } from "../dom.js";
import { facts } from "../parts/instrument.js";
import { notice } from "../parts/messages.js";
import { BANDS, count } from "../words.js";

export function spreadCard(gallery, spread) {
  const { threshold, green, people } = spread;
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
    verdict(spread, gallery),
    chart,
    legend,
    people.length < gallery.people &&
      h(
        "p.muted.small",
        `Showing ${people.length} of ${count(gallery.people, "person", "people")}, those with a fault first.`,
      ),
    facts([
      ["Enrolled", count(gallery.people, "person", "people")],
      ["Photos named at or below", threshold.toFixed(2)],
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

/** Green only when everyone was checked, both against themselves and against others. */
function verdict({ checked, single, missed, confused }, { people }) {
  const faults = [
    missed && `${count(missed, "photo")} would not be recognised as their own person.`,
    confused && `${count(confused, "photo")} would pass for someone else.`,
  ].filter(Boolean);
  const gaps = [
    checked < people &&
      `Only the ${count(checked, "person", "people")} enrolled last were checked.`,
    people === 1 && "Only one person is enrolled, so this cannot show a mix-up with someone else.",
    single &&
      `${count(single, "person has", "people have")} only one photo, too few to check that they are recognised.`,
  ].filter(Boolean);
  if (faults.length || gaps.length) {
    const link = h("a", { href: "#people" }, faults.length ? "See the check-up" : "Go to People");
    return notice("yellow", [...faults, ...gaps, ""].join(" "), link);
  }
  return notice(
    "green",
    `For all ${people} people, every dot lies right of the dashed line and no diamond does, as it should be.`,
  );
}
