// Asks which of several faces is the person who is being enrolled.

import { api } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/button.js";
import { crop } from "../parts/crop.js";
import { FacePicker } from "../parts/faces.js";
import { Viewer } from "../parts/viewer.js";
import { count } from "../words.js";

/** Shows one photo of the batch, in which the user clicks a face. `take({ photo, face })`. */
export async function pickInPhoto(dialog, { photo, faces, source }, lead, take) {
  const preview = await api.preview(source, dialog.signal);
  const usable = faces.filter((face) => !face.unusable);
  const viewer = new Viewer();
  const picker = new FacePicker(viewer, {
    describe: (face, index) => ({ title: `Face ${index + 1}` }),
    onSelect: () => (enrol.disabled = false),
  });
  const action = () => take({ photo, face: picker.selected.face });
  const main = usable.find((face) => face.main) ?? null;
  const enrol = button("Enrol this face", { kind: "primary", action, disabled: !main });
  dialog.show(h("p", lead), h("div.stage", viewer.element), picker.strip, h("div.row.end", enrol));
  await picker.showPhoto(preview, usable, main);
}

/** Shows a face of each of `choices`, who are in different photos. */
export function pickAmong(dialog, batch, choices, lead, take) {
  const option = ({ photo, face, file, votes }) =>
    h(
      "li",
      h(
        "button",
        { type: "button", onclick: () => take({ photo, face }), title: file },
        crop({ photo, face }, null, batch.picture),
        h("span", `In ${count(votes, "photo")}`),
      ),
    );
  dialog.show(h("p", lead), h("ul.choices", choices.map(option)));
}
