// One visit's card, and the ways to correct it.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { button } from "../parts/button.js";
import { crop, crops } from "../parts/crop.js";
import { ask } from "../parts/dialog.js";
import { lamp } from "../parts/semaphore.js";
import { answerFor, count, score } from "../words.js";
import { newPerson } from "./who.js";

const DAY = { weekday: "short", day: "numeric", month: "short" };
const when = new Intl.DateTimeFormat([], { ...DAY, hour: "numeric", minute: "2-digit" });
const face = (id, kind) => crop(id, kind, api.visitFace);

/** `changed(message)` is awaited after each correction. */
export function visitCard(visit, changed) {
  const { id, name, nearest, verdict, corrected } = visit;
  const { tone, title, detail } = corrected ? afterCorrection(visit) : answerFor(visit);
  const act = (label, action) => button(label, { kind: "quiet", action });
  const likely = verdict === "stranger" ? null : nearest;
  const notes = [
    name != null && !corrected ? `${detail} (${score(visit.confidence)})` : detail,
    visit.repeats > 1 && `Seen ${visit.repeats} times`,
  ];
  const actions = corrected
    ? [act("Undo", () => undo(id, changed))]
    : [
        likely != null && act(`That was ${likely}`, () => label(id, likely, changed)),
        likely != null && act(`Not ${likely}`, () => label(id, null, changed)),
        act(likely == null ? "Who was it?" : "Someone else", () => chooseWho(visit, changed)),
      ];
  const erase = button("Erase this visit", {
    kind: "quiet round",
    symbol: "trash",
    action: () => askToErase(id, changed),
  });
  return h(
    "li.card.visit",
    face(id),
    h(
      "div",
      h("h3", lamp(tone), h("bdi", title)),
      h("p.small", timeOf(visit), ` · ${lengthOf(visit)} · `, h("bdi", visit.camera)),
      h("p.muted.small", notes.filter(Boolean).join(". ")),
    ),
    erase,
    h("div.row", actions),
  );
}

export const lookalikeCard = ({ visit, name }, changed) =>
  h(
    "li.card.visit",
    face(visit),
    h("div", h("h3", h("bdi", `Not ${name}`)), h("p.muted.small", "Kept until you undo this")),
    h("div.row", button("Undo", { kind: "quiet", action: () => undo(visit, changed) })),
  );

function afterCorrection({ name, learnt, first_name }) {
  if (name == null) {
    const detail = `You said: ${first_name == null ? "nobody who is enrolled" : `not ${first_name}`}`;
    return { tone: "red", title: "Stranger", detail };
  }
  const gain = learnt ? `${count(learnt, "photo")} added` : "No picture was good enough to add";
  return { tone: "green", title: name, detail: `You said so. ${gain}` };
}

function timeOf({ start, time_zone }) {
  const title = `${start.slice(0, 19).replace("T", " ")} ${time_zone}, at the camera`;
  return h("time", { datetime: start, title }, when.format(new Date(start)));
}

function lengthOf({ start, end }) {
  const seconds = Math.max(1, Math.round((new Date(end) - new Date(start)) / 1000));
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

async function label(id, name, changed) {
  const visit = await api.labelVisit(id, name);
  const gain = visit.learnt ? ` ${count(visit.learnt, "photo")} added.` : "";
  await changed(name == null ? "That face will not be named." : `That was ${visit.name}.${gain}`);
}

async function undo(id, changed) {
  await api.undoLabel(id);
  await changed("The correction is undone.");
}

async function chooseWho(visit, changed) {
  const people = await api.people();
  const newcomer = newPerson();
  const select = h(
    "select",
    { required: true },
    h("option", { value: "" }, "Choose…"),
    people.map(({ name }, index) => h("option", { value: index }, name)),
    h("option", { value: "new" }, "A new person"),
    h("option", { value: "none" }, "None of them"),
  );
  const details = h("div.stack");
  select.addEventListener("change", async () => {
    const chosen = select.value;
    fill(details, chosen === "new" ? newcomer.fields : null);
    const photos = people[chosen] && (await api.photos(people[chosen].name));
    if (photos && chosen === select.value)
      fill(
        details,
        crops(
          photos.map(({ id }) => id),
          4,
        ),
      );
  });
  ask({
    title: "Who was it?",
    content: [face(visit.id, "large"), h("label.field", "This was", select), details],
    verb: "Save",
    async action() {
      if (select.value === "new" && (await newcomer.recheck()))
        throw new Error(
          "That name is taken. Choose another, or confirm that it is the same person.",
        );
      const name = select.value === "new" ? newcomer.name() : people[select.value]?.name;
      await label(visit.id, name ?? null, changed);
    },
  });
}

function askToErase(id, changed) {
  ask({
    title: "Erase this visit?",
    content: [face(id, "large"), h("p", "Its record and pictures go for good.")],
    verb: "Erase",
    danger: true,
    action: () => api.eraseVisit(id).then(() => changed("The visit is erased.")),
  });
}
