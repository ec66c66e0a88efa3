// Finds each name tag a place beside its face, where it covers no face, tool or other tag.

import { set } from "../dom.js";

const GAP = 7; // pixels
const ROOMY = 5; // a face this many tags high has room for one inside it, over the chin

const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const within = (a, b) =>
  a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const rectOf = (element) => element.getBoundingClientRect();

/**
 * `markers` each hold a tag, and the first choose first. A tag that finds no place is hidden, as
 * is one for which `wanted(marker)` is false.
 */
export function placeTags(markers, { screen, tools, wanted }) {
  const bounds = rectOf(screen);
  const faces = markers.map(rectOf);
  const sizes = markers.map((marker) => rectOf(marker.firstChild));
  const taken = [...faces, ...[...tools].map(rectOf)];
  markers.forEach((marker, index) => {
    const face = faces[index];
    const isFree = (place) =>
      within(place, bounds) && !taken.some((other) => other !== face && overlap(place, other));
    const shown = overlap(face, bounds) && wanted(marker);
    const place = shown && placesBeside(face, sizes[index], bounds).find(isFree);
    marker.firstChild.classList.toggle("placed", Boolean(place));
    if (!place) return;
    taken.push(place);
    set(marker.firstChild, {
      "--x": `${place.left - face.left}px`,
      "--y": `${place.top - face.top}px`,
      "--pin-x": `${clamp(face.left + face.width / 2, place.left, place.right) - place.left}px`,
      "--pin-y": `${clamp(face.top + face.height / 2, place.top, place.bottom) - place.top}px`,
    });
  });
}

/** The best first: below, above, to either side. */
function placesBeside(face, { width, height }, bounds) {
  const centred = face.left + (face.width - width) / 2;
  const middle = clamp(centred, bounds.left + GAP, bounds.right - GAP - width);
  const row = (top) => [middle, face.left, face.right - width].map((left) => [left, top]);
  const level = face.top + (face.height - height) / 2;
  const chin = Math.min(face.bottom, bounds.bottom) - height - GAP;
  return [
    ...row(face.bottom + GAP),
    ...row(face.top - GAP - height),
    [face.right + GAP, level],
    [face.left - GAP - width, level],
    ...(face.height > ROOMY * height ? row(chin) : []),
  ].map(([left, top]) => new DOMRect(left, top, width, height));
}
