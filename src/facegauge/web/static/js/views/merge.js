// Asks before two people become one. Twins look like one person too, so it shows both.

import { api } from "../api.js";
import { h } from "../dom.js";
import { crops } from "../parts/crop.js";
import { ask } from "../parts/dialog.js";

export async function askToMerge(kept, other, changed) {
  async function facesOf(name) {
    const ids = (await api.photos(name)).map((photo) => photo.id);
    return h("div.stack.tight", h("b", h("bdi", name)), crops(ids, 4));
  }
  ask({
    title: "Are they one person?",
    content: [
      ...(await Promise.all([kept, other].map(facesOf))),
      h("p", `The photos of ${other} move to ${kept}. This cannot be undone.`),
    ],
    verb: "Yes, merge",
    danger: true,
    action: () => api.rename(other, kept, true).then(() => changed(`Merged into ${kept}.`, kept)),
  });
}
