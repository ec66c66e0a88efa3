// Photos from the user's disk, chosen or dropped.

import { h } from "../dom.js";

export function choosePhotos(take, { multiple = true } = {}) {
  const input = h("input", { type: "file", accept: "image/*,.heic,.heif,.avif", multiple });
  input.addEventListener("change", () => input.files.length && take([...input.files]));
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
