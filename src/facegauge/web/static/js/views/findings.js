// The doctor's findings, each with a button that mends it.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { button } from "../parts/button.js";
import { crop } from "../parts/crop.js";
import { ask } from "../parts/dialog.js";
import { notice } from "../parts/messages.js";
import { lamp } from "../parts/semaphore.js";
import { count, fileName, sentence } from "../words.js";
import { enrol } from "./enrol.js";

const SHOWN = 3;

export function findingsCard(changed) {
  const slot = h("div", h("p.notice", h("span.spinner"), "Checking the photos…"));

  function show(findings, limit = SHOWN) {
    if (!findings.length) return fill(slot, notice("green", "The check-up found nothing to mend."));
    const rows = findings.slice(0, limit).map((finding) => row(finding, changed));
    const rest = findings.length - limit;
    const more = button(`Show ${rest} more`, {
      kind: "quiet",
      action: () => show(findings, Infinity),
    });
    const title = h("h2.eyebrow", `Check-up: ${count(findings.length, "thing")} to improve`);
    fill(
      slot,
      h("section.card.stack.tight", title, h("ul.findings", rows, rest > 0 && h("li", more))),
    );
  }
  api
    .doctor()
    .then(show, (error) => fill(slot, notice("red", `The check-up failed. ${error.message}`)));
  return slot;
}

function row(finding, changed) {
  const { serious, advice, command, photos, photo_ids: ids } = finding;
  // The picture stands beside it, so a file needs neither its folder nor its id.
  const shorten = (text, file, at) => text.replace(`#${ids[at]} ${file}`, () => fileName(file));
  const message = photos.reduce(shorten, finding.message);
  const step = command ? advice.replace(`: ${command}`, "") : advice; // the button stands for the command
  return h(
    "li",
    serious ? lamp("red", "Serious") : lamp("yellow", "Advice"),
    h("div", h("b", message), h("p.muted.small", sentence(step))),
    ids.slice(0, 3).map((id) => crop(id)),
    fixes(finding, changed),
  );
}

function fixes({ fix, people, photo_ids: ids }, changed) {
  if (fix === "remove") {
    const action = async () => {
      for (const id of ids) await api.removePhoto(id);
      await changed(`Removed ${count(ids.length, "photo")}.`);
    };
    return button(ids.length > 1 ? `Remove these ${ids.length}` : "Remove this photo", {
      symbol: "trash",
      action,
    });
  }
  if (fix === "merge") {
    const [kept, other] = people;
    // Twins look like one person too, and a merge cannot be taken apart again.
    const action = () =>
      ask({
        title: "Are they one person?",
        content: h("p", `The photos of ${other} move to ${kept}. This cannot be undone.`),
        verb: "Yes, merge",
        action: () => api.rename(other, kept, true).then(() => changed(`Merged into ${kept}.`)),
      });
    return button("Merge", { symbol: "people", action });
  }
  if (fix !== "add-photos") return null;
  return people.map((name) =>
    button(people.length > 1 ? `Add photos of ${name}` : "Add photos", {
      symbol: "plus",
      action: () => enrol({ name, changed }),
    }),
  );
}
