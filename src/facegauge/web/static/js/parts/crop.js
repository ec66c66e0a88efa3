import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { count } from "../words.js";
import { icon } from "./icon.js";

/** The face that the gallery keeps of a photo. It is fetched, as an <img> cannot send the key. */
export function crop(id, kind, fetchFace = api.face) {
  const frame = h(kind ? `span.crop.${kind}` : "span.crop", icon("ahead"));
  const show = (blob) => {
    const src = URL.createObjectURL(blob);
    fill(frame, h("img", { src, alt: "", onload: () => URL.revokeObjectURL(src) }));
  };
  fetchFace(id).then(show, () => {}); // a bare embedding has no picture, and keeps the icon
  return frame;
}

/** The faces of these photos, as many as fit into a dialog. */
export function crops(ids, most = 12) {
  const rest = ids.length - most;
  return h(
    "div.thumbnails",
    ids.slice(0, most).map((id) => crop(id)),
    rest > 0 && h("span.muted.small", `and ${count(rest, "other")}`),
  );
}
