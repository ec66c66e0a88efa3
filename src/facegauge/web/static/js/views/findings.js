// The doctor's findings, each with a button that mends it.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { button } from "../parts/button.js";
import { crop, crops } from "../parts/crop.js";
import { ask } from "../parts/dialog.js";
import { notice, working } from "../parts/messages.js";
import { lamp } from "../parts/semaphore.js";
import { citesCommand, count, fileName, sentence } from "../words.js";
import { enrol } from "./enrol.js";
import { askToMerge } from "./merge.js";

const FIRST = 3;
const MORE = 20;

/** Call `refresh` to fill it, and again whenever the gallery has changed. */
export function findingsCard(changed) {
  const element = h("div.check-up", h("div.notice", working("Checking the photos…")));
  let [running, outdated, limit] = [false, false, FIRST];

  async function content(findings) {
    if (!findings.length) return notice("green", "The check-up found nothing to mend.");
    const rows = await Promise.all(findings.slice(0, limit).map((each) => row(each, changed)));
    const rest = findings.length - limit;
    async function action() {
      limit += MORE;
      fill(element, await content(findings));
    }
    const more = button(`Show ${Math.min(rest, MORE)} more`, { kind: "quiet", action });
    const title = h("h2.eyebrow", `Check-up: ${count(findings.length, "thing")} to improve`);
    return h("section.card.stack.tight", title, h("ul.findings", rows, rest > 0 && h("li", more)));
  }

  /** The old findings are dimmed and out of reach until the new ones are there. */
  async function refresh() {
    outdated = element.inert = true;
    if (running) return;
    running = true;
    while (outdated) {
      outdated = false;
      const failed = (error) => notice("red", `The check-up failed. ${error.message}`);
      const latest = await api.doctor().then(content).catch(failed);
      if (!outdated) fill(element, latest);
    }
    running = element.inert = false;
  }
  return { element, refresh };
}

async function row(finding, changed) {
  const { serious, message, advice, command, people, photo_ids: ids } = finding;
  const photos = /#\d/.test(message + advice) ? await api.photos(people[0]) : [];
  const step = command ? advice.replace(`: ${command}`, "") : advice; // the button stands for it
  return h(
    "li",
    serious ? lamp("red", "Serious") : lamp("yellow", "Advice"),
    h(
      "div",
      h("b", withPictures(message, photos, people)),
      !citesCommand(step) && h("p.muted.small", withPictures(sentence(step), photos, people)),
    ),
    ids.slice(0, 3).map((id) => crop(id)),
    fixes(finding, changed),
  );
}

/** The doctor cites a photo as "#28 folder/ada.jpg"; the page shows its face and "ada.jpg". */
function withPictures(text, photos, names) {
  const cited = new Map(names.map((name) => [name, null])); // a name may hold "#28" too
  for (const photo of photos) {
    cited.set(`#${photo.id}`, photo);
    if (photo.file) cited.set(`#${photo.id} ${photo.file}`, photo);
  }
  const forms = [...cited.keys()]
    .filter((form) => form.includes("#") && text.includes(form))
    .sort((a, b) => b.length - a.length)
    .map((form) => form.replace(/[^\w\s]/g, "\\$&"));
  if (!forms.length) return text;
  return text.split(new RegExp(`(${forms.join("|")})(?!\\d)`)).map((part) => {
    const photo = cited.get(part);
    return photo ? h("span", crop(photo.id, "cited"), fileName(photo.file ?? "a photo")) : part;
  });
}

function fixes({ code, fix, people, photo_ids: ids }, changed) {
  const [name, other] = people;
  if (fix === "remove") {
    const label = ids.length > 1 ? `Remove these ${ids.length}` : "Remove this photo";
    return button(label, { symbol: "trash", action: () => askToRemove(name, ids, changed) });
  }
  if (fix === "merge")
    return button("Merge", { symbol: "people", action: () => askToMerge(name, other, changed) });
  if (fix === "add-photos")
    return people.map((name) =>
      button(people.length > 1 ? `Add photos of ${name}` : "Add photos", {
        symbol: "plus",
        action: () => enrol({ name, changed }),
      }),
    );
  if (code === "too-loose" && ids.length)
    return button("Start again", { symbol: "swap", action: () => askToStartAgain(name, changed) });
  return null;
}

function askToRemove(name, ids, changed) {
  const photos = count(ids.length, "photo");
  const left = [...ids]; // so that a second try goes on where the first one failed
  ask({
    title: `Remove ${photos} of ${name}?`,
    content: [
      ids.length > 1 ? crops(ids) : crop(ids[0], "large"),
      h("p", "The other photos stay. This cannot be undone."),
    ],
    verb: `Remove ${photos}`,
    danger: true,
    async action() {
      for (; left.length; left.shift()) await api.removePhoto(left[0]);
      await changed(`Removed ${photos}.`);
    },
  });
}

async function askToStartAgain(name, changed) {
  const ids = (await api.photos(name)).map((photo) => photo.id);
  const effect = `All ${ids.length} photos of ${name} are erased, and you then add new ones.`;
  ask({
    title: `Start again with ${name}?`,
    content: [crops(ids), h("p", `${effect} This cannot be undone.`)],
    verb: "Erase and start again",
    danger: true,
    async action() {
      await api.forget(name);
      await changed();
      enrol({ newName: name, changed });
    },
  });
}
