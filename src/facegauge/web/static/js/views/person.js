// One person's card, and what can be done to them.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { button } from "../parts/button.js";
import { crop, crops } from "../parts/crop.js";
import { ask } from "../parts/dialog.js";
import { acceptDrops } from "../parts/files.js";
import { count, fileName } from "../words.js";
import { enrol } from "./enrol.js";
import { askToMerge } from "./merge.js";

const THUMBNAILS = 9;

export function personCard(person, changed) {
  const { name } = person;
  const portrait = h("span.crop.portrait");
  const thumbnails = h("ul.thumbnails");

  function showPhotos(photos, limit) {
    const thumbnail = (photo, index) => {
      const label = `Photo ${index + 1} of ${name}: view or remove`;
      const onclick = () => removePhoto(photo, photos.length, changed);
      return h(
        "li",
        h("button", { type: "button", "aria-label": label, title: label, onclick }, crop(photo.id)),
      );
    };
    const rest = photos.length - limit;
    const more = button(`+${rest}`, {
      kind: "quiet",
      action: () => showPhotos(photos, limit + 50),
    });
    fill(thumbnails, photos.slice(0, limit).map(thumbnail), rest > 0 && h("li", more));
  }

  api.photos(name).then(
    (photos) => {
      portrait.replaceWith(crop(photos[0].id, "portrait"));
      showPhotos(photos, THUMBNAILS);
    },
    (error) => fill(thumbnails, h("li.muted.small", error.message)),
  );

  const act = (label, symbol, action) =>
    button(label, { kind: "quiet", symbol, action, "aria-label": `${label}: ${name}` });
  const card = h(
    "li.card.person",
    h(
      "header",
      portrait,
      h("div", h("h2", h("bdi", name)), h("p.muted.small", count(person.photos, "photo"))),
    ),
    thumbnails,
    h(
      "div.row",
      act("Add photos", "plus", () => enrol({ name, changed })),
      act("Rename", "pencil", () => rename(name, changed)),
      act("Forget", "trash", () => forget(name, changed)),
    ),
  );
  return acceptDrops(card, (photos) => enrol({ name, photos, changed }));
}

function rename(name, changed) {
  const input = h("input", {
    value: name,
    required: true,
    maxlength: 200,
    autofocus: true,
    dir: "auto",
  });
  const offer = h("div.row", { hidden: true });
  input.addEventListener("input", () => (offer.hidden = true));
  function offerMerge(kept) {
    const action = () => askToMerge(kept, name, changed).then(dialog.close);
    fill(offer, button(`Merge with ${kept}`, { symbol: "people", action })).hidden = false;
  }
  const dialog = ask({
    title: `Rename ${name}`,
    content: [h("label.field", "New name", input), offer],
    verb: "Rename",
    async action() {
      try {
        const renamed = await api.rename(name, input.value);
        await changed(`Renamed to ${renamed.name}.`, renamed.name);
      } catch (error) {
        const [holder] = error.status === 409 ? await api.people(input.value) : [];
        if (!holder) throw error;
        offerMerge(holder.name);
        throw new Error(`${holder.name} is already enrolled. Choose another name, or merge them.`);
      }
    },
  });
  input.select();
}

async function forget(name, changed) {
  const photos = await api.photos(name);
  ask({
    title: `Forget ${name}?`,
    content: [
      crops(photos.map((photo) => photo.id)),
      h(
        "p",
        `The name and ${count(photos.length, "photo")} are erased from the gallery. This cannot be undone.`,
      ),
    ],
    verb: "Forget for good",
    danger: true,
    action: () => api.forget(name).then(() => changed(`${name} is forgotten.`)),
  });
}

function removePhoto({ id, name, file }, total, changed) {
  const effect =
    total > 1 ? "The other photos stay." : `It is the only one, so ${name} is forgotten too.`;
  ask({
    title: "Remove this photo?",
    content: [crop(id, "large"), h("p", file && [h("b", fileName(file)), h("br")], effect)],
    verb: "Remove photo",
    danger: true,
    action: () => api.removePhoto(id).then(() => changed("Photo removed.")),
  });
}
