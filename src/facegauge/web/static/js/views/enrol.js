// The enrolment dialog: who, then their photos, then what was kept.

import { api } from "../api.js";
import { h } from "../dom.js";
import { button, whileBusy } from "../parts/button.js";
import { crops } from "../parts/crop.js";
import { openDialog } from "../parts/dialog.js";
import { acceptDrops, choosePhotos } from "../parts/files.js";
import { errorSlot, notice, working } from "../parts/messages.js";
import { lamp } from "../parts/semaphore.js";
import { count, plainly, withoutCommands } from "../words.js";
import { guide } from "./guide.js";
import { enrolledPerson, newPerson } from "./who.js";

const BATCH = { bytes: 40e6, files: 50 }; // within the server's limits on one request

/**
 * `name` is given for someone already enrolled, `newName` to suggest one for a new person, and
 * `photos` if some were dropped. `changed(message, name)` is called once any are saved.
 */
export function enrol({ name, newName, photos: dropped, changed }) {
  const dialog = openDialog("");
  let who = name ? enrolledPerson(name) : newPerson(newName);

  function begin(photos, trouble) {
    dialog.retitle(who.title);
    const errors = errorSlot();
    async function proceed() {
      await who.checked();
      if (!form.reportValidity()) return;
      if (photos) return save(photos);
      dialog.retitle(`Photos of ${who.name()}`);
      dialog.show(guide({ signal: dialog.signal, done: save }));
    }
    const onsubmit = (event) => {
      event.preventDefault();
      whileBusy(submit, proceed, errors);
    };
    const choose = () => form.reportValidity() && choosePhotos(save);
    const [label, symbol] = photos
      ? [`Add ${count(photos.length, "photo")}`, "plus"]
      : ["Use the camera", "camera"];
    const submit = button(label, { kind: "primary", symbol, type: "submit" });
    const other = !photos && button("Choose photos", { symbol: "photo", action: choose });
    const actions = h("div.row.end", other, submit);
    const form = h("form.stack", { onsubmit }, errors.element, who.fields, actions);
    dialog.show(acceptDrops(form, (files) => begin(files)));
    if (trouble) errors.show(new Error(trouble));
  }

  /** `results` are those of an earlier attempt that saved some of the photos. */
  async function save(files, results = []) {
    dialog.show(working(`Looking at ${count(files.length, "photo")}…`));
    let unsaved = files;
    try {
      for (const batch of batches(files)) {
        const result = await api.enroll({ name: who.name(), existing: who.exists() }, batch);
        if (result.total) who = enrolledPerson(result.name);
        results.push(result);
        unsaved = unsaved.slice(batch.length);
      }
      showOutcome({ ...results.at(-1), photos: results.flatMap((each) => each.photos) });
    } catch (error) {
      await recover(error, unsaved, results);
    }
    if (results.length) changed(null, results.at(-1).name);
  }

  /** The photos are kept whatever went wrong, as those from the camera exist nowhere else. */
  async function recover(error, unsaved, results) {
    if (error.status === 404) {
      who = newPerson(who.name()); // they were forgotten meanwhile, and so was their consent
      return begin(unsaved, `${error.message} To add them again, they must agree again.`);
    }
    if (error.status === 400) return begin(unsaved, error.message);
    if (error.status === 409 && (await who.recheck().catch(() => false))) return begin(unsaved);
    const action = () => save(unsaved, results);
    dialog.show(
      h("div", { role: "alert" }, notice("red", error.message)),
      h(
        "p",
        `${count(unsaved.length, "photo is", "photos are")} not saved yet. Nothing is lost while this stays open.`,
      ),
      h(
        "div.row.end",
        button("Use other photos", { action: () => begin() }),
        button("Try again", { kind: "primary", action, autofocus: true }),
      ),
    );
  }

  function showOutcome(result) {
    const kept = result.photos.some((photo) => photo.kept);
    dialog.retitle(kept ? `${result.name} is enrolled` : "No photo could be used");
    const next = kept
      ? h("a.button", { href: "#live" }, "Try it live")
      : button("Try again", { action: () => begin() });
    const done = button("Done", { kind: "primary", action: dialog.close, autofocus: true });
    dialog.show(outcome(result), h("div.row.end", next, done));
  }

  begin(dropped);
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
        h("span", h("b", photo.file), ` was ${withoutCommands(remark)}.`),
      );
    });
  return [
    kept.length > 0 && crops(kept.map((photo) => photo.id)),
    h("p", `Kept ${kept.length} of ${count(photos.length, "photo")}; ${total} in all.`),
    remarks.length > 0 && h("ul.outcomes", remarks),
    advice.map((each) => notice("yellow", plainly(each))),
  ];
}
