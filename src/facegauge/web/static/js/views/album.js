// An album sorted by face: who is in it, and a way to name those who have agreed.

import { Batch } from "../batch.js";
import { fill, h, latestOnly, say } from "../dom.js";
import { button } from "../parts/button.js";
import { crop } from "../parts/crop.js";
import { acceptDrops, chooseFolder, choosePhotos } from "../parts/files.js";
import { empty, heading, notice, working } from "../parts/messages.js";
import { count } from "../words.js";
import { enrol } from "./enrol.js";

const PAGE = 12; // groups
const THUMBNAILS = 9;
const MOST_NAMED = 5; // files that were left out

/** `files` may be null. `leave()` goes back, and `changed` is as for `enrol`. */
export function albumView({ files, signal, leave, changed }) {
  const body = h("div.stack");
  const nextAlbum = latestOnly(signal);
  const choosers = () => [
    button("Choose a folder", { kind: "primary", action: () => chooseFolder(open) }),
    button("Choose photos", { symbol: "photo", action: () => choosePhotos(open) }),
  ];
  const open = (photos) => sort(new Batch(photos, nextAlbum()));

  async function sort(batch) {
    const words = h("span");
    fill(body, h("div.card", working(words)));
    try {
      const total = count(batch.files.length, "photo");
      await batch.send((done) => say(words, `Looking at ${done + 1} of ${total}…`));
      if (batch.signal.aborted) return;
      say(words, "Sorting the faces…");
      const album = await batch.groups();
      if (!batch.signal.aborted) showGroups(batch, album);
    } catch (error) {
      if (batch.signal.aborted) return;
      const again = button("Try again", { kind: "primary", action: () => sort(batch) });
      const message = empty("alert", "That did not finish", error.message, again);
      fill(body, h("div.card", { role: "alert" }, message));
    }
  }

  function showGroups(batch, { groups, errors }) {
    const left = [...errors.map(([file, reason]) => ({ file, reason })), ...batch.refused];
    const cards = h("ul.people");
    const more = button("", { action: showMore });
    function showMore() {
      const next = groups.slice(cards.children.length, cards.children.length + PAGE);
      cards.append(...next.map((group) => groupCard(group, batch, changed)));
      const rest = groups.length - cards.children.length;
      fill(more, `Show more (${count(rest, "other")})`).hidden = !rest;
    }
    showMore();
    const found = `${count(groups.length, "person", "people")} in ${count(batch.photos.length, "photo")}.`;
    const nobody = empty("photo", "No faces found", "Try other photos.", choosers());
    fill(
      body,
      left.length > 0 && leftOut(left),
      groups.length ? h("p", { role: "status" }, found) : h("div.card", nobody),
      cards,
      h("div.row.centred", more),
    );
  }

  const text = "Its faces are sorted by person, the commonest first.";
  fill(body, h("div.card", empty("photo", "Drop an album here", text, choosers())));
  if (files) open(files);
  const lead = "Name only those who have agreed. Nothing is kept of anyone else.";
  const back = button("Back to people", { symbol: "arrow-left", action: leave });
  return acceptDrops(h("div.album", heading("Who is in this album?", lead, back), body), open);
}

function leftOut(files) {
  const named = files.slice(0, MOST_NAMED).map(({ file, reason }) => `${file} (${reason})`);
  const rest = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  return notice("yellow", `Left out: ${named.join(", ")}${rest}.`);
}

/** A click on a face leaves it out, in case it is someone else's. */
function groupCard({ group, name, faces }, batch, changed) {
  const [title, thumbnails, actions] = [h("h2"), h("ul.thumbnails"), h("div.row")];
  const summary = h("p.muted.small");
  const wanted = new Set(faces);
  const picture = (face, kind) => crop(face, kind, batch.picture);

  function thumbnail(face) {
    const label = `Use the face in ${face.file}`;
    function onclick() {
      if (!wanted.delete(face)) wanted.add(face);
      toggle.setAttribute("aria-pressed", wanted.has(face));
      update();
    }
    const options = { type: "button", "aria-pressed": "true", "aria-label": label, title: label };
    const toggle = h("button", { ...options, onclick }, picture(face));
    return h("li", toggle);
  }

  function showFaces(from, most) {
    const rest = faces.length - from - most;
    function action() {
      more.remove();
      showFaces(from + most, 50);
    }
    const more = h("li", button(`+${rest}`, { kind: "quiet", action }));
    thumbnails.append(
      ...faces.slice(from, from + most).map(thumbnail),
      ...(rest > 0 ? [more] : []),
    );
  }

  function named(message, newName) {
    name = newName;
    update();
    changed(message, newName);
  }

  function update() {
    fill(title, h("bdi", name ?? `Person ${group}`));
    const leftOut = faces.length - wanted.size;
    const notes = [count(faces.length, "photo"), leftOut && `${leftOut} left out`];
    say(summary, [...notes, name && "enrolled"].filter(Boolean).join(" · "));
    const only = [...wanted].map(({ photo, face }) => ({ photo, face }));
    const action = () => enrol({ name, album: { batch, only }, changed: named });
    const [label, symbol] = name ? ["Add these photos", "plus"] : ["Name this person", "pencil"];
    const about = { "aria-label": `${label}: ${title.textContent}`, disabled: !only.length };
    fill(actions, button(label, { kind: "quiet", symbol, action, ...about }));
  }

  update();
  showFaces(0, THUMBNAILS);
  const header = h("header", picture(faces[0], "portrait"), h("div", title, summary));
  return h("li.card.person", header, thumbnails, actions);
}
