// An animal result: the winner, the five with their reasons, and the card.

import { fill, h, urlOf } from "../dom.js";
import { button } from "../parts/button.js";
import { icon } from "../parts/icon.js";
import { notice } from "../parts/messages.js";
import { count, sentence } from "../words.js";

const FAULTS = {
  unreadable: "is not a photo that can be read",
  "no-face": "shows no face",
  ambiguous: "shows several faces of about one size",
  turned: "shows a face that is turned away or covered",
};
const MOST_FAULTS = 5;

/** Why each photo that was left out could not be used, as sentences. */
export function faultsOf(photos) {
  const faults = photos
    .filter((photo) => photo.skipped)
    .map(({ file, skipped }) => `${file} ${FAULTS[skipped]}.`);
  const rest = faults.splice(MOST_FAULTS).length;
  return [...faults, ...(rest ? [`${count(rest, "more was", "more were")} left out.`] : [])].join(
    " ",
  );
}

/** The faces that were picked out of groups, and the photos that were left out. */
function provenance({ photos, pooled }, chooseFace) {
  const picked = photos.filter(({ skipped, boxes }) => !skipped && boxes.length > 1);
  const faces = picked.map(({ file, portrait }) =>
    h("span.crop", h("img", { src: portrait, alt: `The face from ${file}`, title: file })),
  );
  const which =
    picked.length === 1
      ? `This face was measured, of the ${picked[0].boxes.length} in ${picked[0].file}.`
      : "These faces were measured, from the photos that show several.";
  const leftOut = `${photos.length - pooled} of ${count(photos.length, "photo")} could not be used. `;
  return [
    picked.length > 0 && h("div.measured.row", faces, h("p.small", which)),
    chooseFace &&
      h("div.row", button("Choose another face", { symbol: "people", action: chooseFace })),
    pooled < photos.length && notice("yellow", leftOut, faultsOf(photos)),
  ];
}

export function resemblance({ result, cast, card, again, chooseFace, signal }) {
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
      provenance(result, chooseFace),
      result.mixed && notice("yellow", "These photos seem to show different people."),
      h("ol.matches", result.matches.map(row)),
      h("div.row.apart", h("p.muted.small", result.caveat), button("Try again", { action: again })),
    ),
    share,
  );
}
