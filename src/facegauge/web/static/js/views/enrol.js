// The enrolment dialog: who, then their photos, then what was kept.

import { Batch } from "../batch.js";
import { h, say } from "../dom.js";
import { button, whileBusy } from "../parts/button.js";
import { crops } from "../parts/crop.js";
import { openDialog } from "../parts/dialog.js";
import { acceptDrops, choosePhotos } from "../parts/files.js";
import { errorSlot, notice, working } from "../parts/messages.js";
import { lamp } from "../parts/semaphore.js";
import { count, plainly, withoutCommands } from "../words.js";
import { guide } from "./guide.js";
import { pickAmong, pickInPhoto } from "./which.js";
import { enrolledPerson, newPerson } from "./who.js";

const MOST_REMARKS = 30;

/**
 * Opens the dialog. `changed(message, name)` is called once any photos are saved.
 * - `name` is given for someone already enrolled, and `newName` suggests one for a new person.
 * - `photos` were dropped; `face` is the number of one that was clicked in the first of them.
 * - `album` is { batch, only }: faces that the server holds already.
 * - `sort(photos)` opens photos as an album instead, and `next` is { name, open } for a series.
 */
export function enrol({ name, newName, photos: dropped, face, album, sort, next, changed }) {
  const dialog = openDialog("");
  let who = name ? enrolledPerson(name) : newPerson(newName);
  let batch = album?.batch;
  let choice = album ? { only: album.only } : face ? { person: { photo: 0, face } } : null;

  const instead = (label, action) =>
    button(label, {
      action() {
        dialog.close();
        action();
      },
    });
  const sizeOf = (files) => choice?.only?.length ?? files.length;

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
      ? [`Add ${count(sizeOf(photos), "photo")}`, "plus"]
      : ["Use the camera", "camera"];
    const submit = button(label, { kind: "primary", symbol, type: "submit" });
    const other = !photos && button("Choose photos", { symbol: "photo", action: choose });
    const asAlbum = sort && photos?.length > 1 && instead("Sort by face", () => sort(photos));
    const skip = next && instead("Skip", next.open);
    const actions = h("div.row.end", skip, asAlbum, other, submit);
    const form = h("form.stack", { onsubmit }, errors.element, who.fields, actions);
    dialog.show(acceptDrops(form, (files) => begin(files)));
    if (trouble) errors.show(new Error(trouble));
  }

  /** Nothing is saved until the server has seen every photo, and can tell who is meant. */
  async function save(files) {
    if (files !== batch?.files) [batch, choice] = [new Batch(files, dialog.signal), null];
    const words = h("span", `Looking at ${count(sizeOf(files), "photo")}…`);
    dialog.show(working(words));
    try {
      await batch.send((done) => done && say(words, `Looked at ${done} of ${files.length}…`));
      if (dialog.signal.aborted) return;
      const [first, ...others] = batch.photos.filter(Boolean);
      if (!first) return showOutcome({ name: who.name(), photos: [], advice: [] });
      const usable = first.faces.filter((each) => !each.unusable);
      const isOneGroup = !others.length && first.faces.length > 1 && usable.length > 0;
      if (isOneGroup && !choice && !who.exists()) return await ask([first]);
      const result = await batch.enroll({ name: who.name(), existing: who.exists() }, choice ?? {});
      if (result.choices.length && !choice?.only) return await ask(result.choices);
      showOutcome(result);
      if (!result.total) return;
      who = enrolledPerson(result.name);
      changed(null, result.name);
    } catch (error) {
      await recover(error, files);
    }
  }

  async function ask(choices) {
    function take(person) {
      choice = { person };
      return save(batch.files);
    }
    const { photo } = choices[0];
    dialog.retitle(`Which one is ${who.name()}?`);
    if (choices.every((each) => each.photo === photo))
      await pickInPhoto(dialog, batch.photos[photo], "Click their face.", take);
    else pickAmong(dialog, batch, choices, "These photos show several people.", take);
  }

  /** The photos are kept whatever went wrong, as those from the camera exist nowhere else. */
  async function recover(error, files) {
    if (error.status === 404) {
      who = newPerson(who.name()); // they were forgotten meanwhile, and so was their consent
      return begin(files, `${error.message} To add them again, they must agree again.`);
    }
    if (error.status === 400) return begin(files, error.message);
    if (error.status === 409 && (await who.recheck().catch(() => false))) return begin(files);
    dialog.show(
      h("div", { role: "alert" }, notice("red", error.message)),
      h(
        "p",
        `${count(sizeOf(files), "photo is", "photos are")} not saved yet. Nothing is lost while this stays open.`,
      ),
      h(
        "div.row.end",
        button("Use other photos", { action: () => begin() }),
        button("Try again", { kind: "primary", action: () => save(files), autofocus: true }),
      ),
    );
  }

  function showOutcome(result) {
    const kept = result.photos.some((photo) => photo.kept);
    dialog.retitle(kept ? `${result.name} is enrolled` : "No photo could be used");
    const again = !kept && button("Try again", { action: () => begin() });
    const tryIt = kept && !album && !next && h("a.button", { href: "#live" }, "Try it live");
    const onward = next && instead(`Next: ${next.name}`, next.open);
    const done = button("Done", { kind: "primary", action: dialog.close, autofocus: true });
    const refused = choice?.only ? [] : batch.refused;
    const photos = [...refused, ...result.photos];
    dialog.show(outcome({ ...result, photos }), h("div.row.end", again, tryIt, onward, done));
  }

  if (dropped) batch = new Batch(dropped, dialog.signal);
  begin(batch?.files);
}

function outcome({ photos, total, advice }) {
  const kept = photos.filter((photo) => photo.kept);
  const remarkable = photos.filter((photo) => !photo.kept || photo.advice.length);
  const unlisted = remarkable.length - MOST_REMARKS;
  const remarks = remarkable.slice(0, MOST_REMARKS).map((photo) => {
    const remark = photo.kept ? `kept, but ${photo.advice.join("; ")}` : `skipped: ${photo.reason}`;
    return h(
      "li",
      lamp(photo.kept || photo.code === "duplicate" ? "yellow" : "red"),
      h("span", h("b", photo.file), ` was ${withoutCommands(remark)}.`),
    );
  });
  return [
    kept.length > 0 && crops(kept.map((photo) => photo.id)),
    h(
      "p",
      `Kept ${kept.length} of ${count(photos.length, "photo")}${total ? `; ${total} in all` : ""}.`,
    ),
    remarks.length > 0 && h("ul.outcomes", remarks),
    unlisted > 0 && h("p.muted.small", `And ${count(unlisted, "other")}.`),
    advice.map((each) => notice("yellow", plainly(each))),
  ];
}
