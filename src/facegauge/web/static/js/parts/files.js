// Photos from the user's disk, chosen or dropped, also as whole folders.

import { h } from "../dom.js";
import { toast } from "./messages.js";

const MEDIA =
  /\.(jpe?g|jfif|mpo|png|hei[cf]|avif|webp|tiff?|bmp|gif|p[gp]m|mp4|m4v|mov|mkv|webm|avi|3gp)$/i;
// Hidden files, and the bins and thumbnails that systems keep among a user's files.
const SYSTEM = /^(\..*|@eaDir|@Recycle.*|\$RECYCLE\.BIN|#recycle|#snapshots?|__MACOSX)$/i;

const folders = new WeakMap();
let input;

/** The folders that a file came in, the outermost first; [] for one that came by itself. */
export const foldersOf = (file) => folders.get(file) ?? [];

export function choosePhotos(take, { multiple = true } = {}) {
  const onchange = ({ target }) => target.files.length && take([...target.files]);
  openChooser({ accept: "image/*,.heic,.heif,.avif", multiple, onchange });
}

export function chooseFolder(take) {
  function onchange({ target }) {
    for (const file of target.files)
      folders.set(file, file.webkitRelativePath.split("/").slice(0, -1));
    const isWanted = (file) =>
      MEDIA.test(file.name) &&
      ![...foldersOf(file).slice(1), file.name].some((name) => SYSTEM.test(name));
    handOver([...target.files].filter(isWanted), take);
  }
  openChooser({ webkitdirectory: true, onchange });
}

function openChooser(options) {
  input?.remove();
  input = h("input", { type: "file", hidden: true, ...options });
  // Safari on iOS may discard an input that is not in the page, and the choice with it.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(input);
  input.click();
}

/** Calls `take(files)` for a drop. A folder gives the photos and videos at any depth in it. */
export function acceptDrops(target, take) {
  const mark = (on) => target.classList.toggle("dropping", on);
  target.addEventListener("dragover", (drag) => {
    drag.stopPropagation();
    drag.preventDefault();
    mark(true);
  });
  target.addEventListener("dragleave", () => mark(false));
  target.addEventListener("drop", (drop) => {
    drop.stopPropagation();
    drop.preventDefault();
    mark(false);
    // The browser empties `dataTransfer` after this event, so everything is taken out at once.
    const { files, items } = drop.dataTransfer;
    const entries = [...items].map((item) => item.webkitGetAsEntry?.()).filter(Boolean);
    if (entries.some((entry) => entry.isDirectory))
      Promise.all(entries.map((entry) => filesIn(entry, []))).then(
        (found) => handOver(found.flat(), take),
        () => toast("That folder could not be read."),
      );
    else if (files.length) take([...files]);
  });
  return target;
}

function handOver(files, take) {
  const path = (file) => [...foldersOf(file), file.name].join("/");
  if (files.length) take(files.sort((a, b) => (path(a) < path(b) ? -1 : 1)));
  else toast("There are no photos in that folder.");
}

async function filesIn(entry, above) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    folders.set(file, above);
    return [file];
  }
  const [reader, children] = [entry.createReader(), []];
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  // Each call gives at most a hundred.
  for (let some = await next(); some.length; some = await next()) children.push(...some);
  const wanted = children.filter(
    (each) => !SYSTEM.test(each.name) && (each.isDirectory || MEDIA.test(each.name)),
  );
  return (await Promise.all(wanted.map((each) => filesIn(each, [...above, entry.name])))).flat();
}
