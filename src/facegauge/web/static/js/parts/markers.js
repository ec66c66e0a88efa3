// Corners and a name tag over each face in the picture.

import { fill, h, set } from "../dom.js";
import { lamp } from "./semaphore.js";

const share = (part, whole) => `${(100 * part) / whole}%`;

export function markFaces(stage, faces, { width, height }) {
  const markers = faces.map((face, index) => {
    const [x0, y0, x1, y1] = face.box;
    const marker = markerFor(face, stage.overlay.children[index]);
    marker.classList.toggle("low", y1 > 0.86 * height);
    return set(marker, {
      "--left": share(stage.mirrored ? width - x1 : x0, width),
      "--top": share(y0, height),
      "--width": share(x1 - x0, width),
      "--height": share(y1 - y0, height),
    });
  });
  const unchanged = markers.every((marker, index) => marker === stage.overlay.children[index]);
  if (!unchanged || markers.length !== stage.overlay.children.length) fill(stage.overlay, markers);
}

function markerFor({ name, band }, previous) {
  const label = name ?? "Unknown";
  if (previous?.dataset.band === band && previous.textContent === label) return previous;
  return h("div.face", { "data-band": band }, h("span.tag", lamp(band), h("bdi", label)));
}
