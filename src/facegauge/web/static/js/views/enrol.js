// The enrolment dialog: who, then their photos, then what was kept.

import { api } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/button.js";
import { crop } from "../parts/crop.js";
import { openDialog } from "../parts/dialog.js";
import { acceptDrops, choosePhotos } from "../parts/files.js";
import { notice } from "../parts/messages.js";
import { lamp } from "../parts/semaphore.js";
import { count, sentence } from "../words.js";
import { guide } from "./guide.js";

const BATCH = { bytes: 40e6, files: 50 }; // within the server's limits on one request

/** `name` is given for someone already enrolled, and `photos` if some were dropped. */
export function enrol({ name, photos: dropped, changed }) {
  const dialog = openDialog(name ? `Add photos of ${name}` : "Add a person");
  const input = h("input", {
    required: true,
    pattern: ".*\\S.*",
    maxlength: 200,
    autofocus: true,
    dir: "auto",
  });
  const agreed = consent();
  const who = () => name ?? input.value.trim();

  function begin(photos) {
    const useCamera = () => {
      dialog.retitle(`Photos of ${who()}`);
      dialog.show(guide({ signal: dialog.signal, done: save }));
    };
    const onsubmit = (event) => {
      event.preventDefault();
      if (photos) save(photos);
      else useCamera();
    };
    const choose = () => form.reportValidity() && choosePhotos(save);
    const [label, symbol] = photos
      ? [`Add ${count(photos.length, "photo")}`, "plus"]
      : ["Use the camera", "camera"];
    const form = h(
      "form.stack",
      { onsubmit },
      name
        ? h("p.muted", "Photos in a different light or place help most.")
        : [h("label.field", "Name", input), agreed],
      h(
        "div.row.end",
        !photos && button("Choose photos", { symbol: "photo", action: choose }),
        button(label, { kind: "primary", symbol, type: "submit" }),
      ),
    );
    dialog.show(acceptDrops(form, begin));
  }

  async function save(files) {
    dialog.show(
      h(
        "p.row",
        { role: "status" },
        h("span.spinner"),
        `Looking at ${count(files.length, "photo")}…`,
      ),
    );
    const again = button("Try again", { action: () => begin() });
    const results = [];
    try {
      for (const batch of batches(files)) results.push(await api.enroll(who(), batch));
      const result = { ...results.at(-1), photos: results.flatMap((each) => each.photos) };
      const kept = result.photos.some((photo) => photo.kept);
      dialog.retitle(kept ? `${result.name} is enrolled` : "No photo could be used");
      const done = button("Done", { kind: "primary", action: dialog.close, autofocus: true });
      const live = h("a.button", { href: "#live" }, "Try it live");
      dialog.show(outcome(result), h("div.row.end", kept ? live : again, done));
    } catch (error) {
      dialog.show(
        h("div", { role: "alert" }, notice("red", error.message)),
        h("div.row.end", again),
      );
    }
    if (results.length) changed();
  }

  begin(dropped);
}

function consent() {
  const detail = h(
    "span.muted.small",
    "A small picture of the face is kept until you choose Forget.",
  );
  const words = h("span", h("b", "This person has agreed to be recognised."), detail);
  return h("label.check", h("input", { type: "checkbox", required: true }), words);
}

function* batches(files) {
  let [batch, bytes] = [[], 0];
  for (const file of files) {
    if (batch.length && (bytes + file.size > BATCH.bytes || batch.length === BATCH.files)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(file);
    bytes += file.size;
  }
  yield batch;
}

function outcome({ photos, total, advice }) {
  const kept = photos.filter((photo) => photo.kept);
  const remarks = photos
    .filter((photo) => !photo.kept || photo.advice.length)
    .map((photo) => {
      const remark = photo.kept
        ? `kept, but ${photo.advice.join("; ")}`
        : `skipped: ${photo.reason}`;
      return h(
        "li",
        lamp(photo.kept || photo.code === "duplicate" ? "yellow" : "red"),
        h("span", h("b", photo.file), ` was ${remark}.`),
      );
    });
  return [
    kept.length > 0 &&
      h(
        "div.thumbnails",
        kept.slice(0, 12).map((photo) => crop(photo.id)),
      ),
    h("p", `Kept ${kept.length} of ${count(photos.length, "photo")}; ${total} in all.`),
    remarks.length > 0 && h("ul.outcomes", remarks),
    advice.map((each) => notice("yellow", sentence(each))),
  ];
}
