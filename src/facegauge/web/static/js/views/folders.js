// What a drop on the People view means: one person, a folder for each, or an album.

import { h } from "../dom.js";
import { button } from "../parts/button.js";
import { openDialog } from "../parts/dialog.js";
import { foldersOf } from "../parts/files.js";
import { count } from "../words.js";
import { enrol } from "./enrol.js";

/** `sort(photos)` opens them as an album. */
export function takeDrop(photos, { changed, sort }) {
  const { outer, inner } = layoutOf(photos);
  const asOne = () => enrol({ newName: outer, photos, changed, sort });
  if (inner.size < 2) return asOne();

  const dialog = openDialog(`What is in these ${inner.size} folders?`);
  const option = (label, action) =>
    button(label, {
      action() {
        dialog.close();
        action();
      },
    });
  const names = [...inner.keys()];
  dialog.show(
    h(
      "p.muted",
      `${count(photos.length, "file")} in ${names.slice(0, 4).join(", ")}`,
      names[4] ? "…" : ".",
    ),
    h(
      "div.stack.tight",
      option("A folder for each person", () => inTurn([...inner], changed)),
      option("They all show one person", asOne),
      option("An album: sort it by face", () => sort(photos)),
    ),
  );
}

/** Each person gets a dialog of their own, as each must have agreed. */
function inTurn([[newName, photos], ...rest], changed) {
  const next = rest[0] && { name: rest[0][0], open: () => inTurn(rest, changed) };
  enrol({ newName, photos, changed, next });
}

/** The innermost folder that holds everything, and the photos of each folder directly in it. */
function layoutOf(photos) {
  const [first] = photos.map(foldersOf);
  let depth = 0;
  while (depth < first.length && photos.every((each) => foldersOf(each)[depth] === first[depth]))
    depth++;
  const inner = new Map();
  for (const photo of photos) {
    const folder = foldersOf(photo)[depth];
    if (folder)
      inner
        .set(folder, inner.get(folder) ?? [])
        .get(folder)
        .push(photo);
  }
  return { outer: first[depth - 1], inner };
}
