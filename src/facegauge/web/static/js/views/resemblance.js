// An animal result: the winner, the five with their reasons, and the card.

import { fill, h, urlOf } from "../dom.js";
import { button } from "../parts/button.js";
import { icon } from "../parts/icon.js";
import { notice } from "../parts/messages.js";
import { count, sentence } from "../words.js";

export function resemblance({ result, cast, card, again, signal }) {
  const [winner] = result.matches;
  const portrait = ({ animal }) =>
    h("img", { src: cast.animals.find(({ name }) => name === animal).portrait, alt: "" });
  const row = (match) =>
    h(
      "li",
      portrait(match),
      h(
        "div",
        h("div.row.apart", h("b", match.animal), `${Math.round(match.percent)}%`),
        h("span.bar", { "--value": match.percent / 100 }),
        h("p.muted.small", sentence(match.reasons.map((reason) => reason.text).join("; "))),
      ),
    );

  const share = h("div.stack", h("div.share"));
  card.then(
    (blob) => {
      const url = urlOf(blob, signal);
      const download = { href: url, download: `facegauge-${winner.animal}.png` };
      const picture = h("img.share", { src: url, alt: `Your card, with the ${winner.animal}` });
      fill(share, picture, h("a.button.primary", download, icon("download"), "Download the card"));
    },
    (error) => fill(share, notice("red", error.message)),
  );

  const title = h(
    "div",
    h("p.eyebrow", "Your closest animal"),
    h("h2", { tabindex: -1 }, winner.animal),
    h("p.muted", `From ${count(result.pooled, "photo")}. ${result.steadiness}`),
  );
  return h(
    "div.resemblance",
    h(
      "section.card.stack",
      h("div.winner", portrait(winner), title),
      result.mixed && notice("yellow", "These photos seem to show different people."),
      h("ol.matches", result.matches.map(row)),
      h("div.row.apart", h("p.muted.small", result.caveat), button("Try again", { action: again })),
    ),
    share,
  );
}
