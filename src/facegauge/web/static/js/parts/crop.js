import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "./icon.js";

/** The face that the gallery keeps of a photo. It is fetched, as an <img> cannot send the key. */
export function crop(id, kind) {
  const frame = h(kind ? `span.crop.${kind}` : "span.crop", icon("ahead"));
  const show = (blob) => {
    const src = URL.createObjectURL(blob);
    fill(frame, h("img", { src, alt: "", onload: () => URL.revokeObjectURL(src) }));
  };
  api.face(id).then(show, () => {}); // a bare embedding has no picture, and keeps the icon
  return frame;
}
