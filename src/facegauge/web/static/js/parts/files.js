// Photos from the user's disk, chosen or dropped.

import { h } from "../dom.js";

let input;

export function choosePhotos(take, { multiple = true } = {}) {
  const onchange = ({ target }) => target.files.length && take([...target.files]);
  const accept = "image/*,.heic,.heif,.avif";
  input?.remove();
  input = h("input", { type: "file", accept, multiple, hidden: true, onchange });
  // Safari on iOS may discard an input that is not in the page, and the choice with it.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(input);
  input.click();
}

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
    if (drop.dataTransfer.files.length) take([...drop.dataTransfer.files]);
  });
  return target;
}
