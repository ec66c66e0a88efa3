// Animal: which of the cast a face resembles.

import { api } from "../api.js";
import { fill, h, pause, say, set } from "../dom.js";
import { button } from "../parts/button.js";
import { FacePicker } from "../parts/faces.js";
import { acceptDrops } from "../parts/files.js";
import { icon } from "../parts/icon.js";
import { heading } from "../parts/messages.js";
import { Stage } from "../parts/stage.js";
import { count } from "../words.js";
import { faultsOf, resemblance } from "./resemblance.js";

const BURST = 7;
const BURST_EVERY_MS = 250;
const MOST_PORTRAITS = 24;

export async function animalView({ signal }) {
  const cast = await api.animals();
  const guidance = guidanceCard(cast.gate);
  const content = h("div");
  const go = button("Find my animal", { kind: "primary", symbol: "paw", action: () => measure() });
  let measure = null; // what that button does now

  function offer(action) {
    measure = action;
    go.disabled = !action;
  }

  function showStudio() {
    if (studio.isConnected) return;
    fill(content, studio);
    stage.element.focus();
  }

  function showResult(result, photos, { face, again, chooseFace } = {}) {
    stage.stop();
    const card = api.animalCard(photos, face);
    again ??= showStudio;
    fill(content, resemblance({ result, cast, card, again, chooseFace, signal }));
    content.querySelector("h2").focus();
  }

  /** `face` is the one to measure in a group photo, counted from 1. */
  async function fromPhotos(photos, job, face) {
    showStudio();
    const result = await api.animal(photos, face, job);
    if (job.aborted) return;
    const [report] = result.photos;
    const isGroup = photos.length === 1 && report.boxes.length > 1;
    const chooseFace = () =>
      stage.work("Opening the photo…", (job) => pick(photos[0], report, job));
    if (!result.error) showResult(result, photos, { face, chooseFace: isGroup && chooseFace });
    else if (face) throw new Error("That face is turned away or covered. Choose another.");
    else if (isGroup) await pick(photos[0], report, job);
    else throw new Error(`${faultsOf(result.photos)} Use a photo of one face, from the front.`);
  }

  async function pick(photo, report, job) {
    showStudio();
    const preview = await api.preview(photo, job);
    if (job.aborted) return;
    const faces = report.boxes.map((box, index) => ({ box, number: index + 1 }));
    stage.makeWayForPhoto();
    picker.showPhoto(preview, faces, faces[(report.face ?? 1) - 1]);
    guidance.tell(`This photo shows ${faces.length} faces. Select the one to measure.`);
    offer(() =>
      stage.work("Measuring the face…", (job) => fromPhotos([photo], job, picker.selected.number)),
    );
  }

  async function fromCamera(job) {
    const photos = [];
    while (photos.length < BURST) {
      if (job.aborted || !measure) return;
      photos.push(new File([stage.grab().photo], `Picture ${photos.length + 1}`));
      await pause(BURST_EVERY_MS);
    }
    const result = await api.animal(photos, null, job);
    if (job.aborted) return;
    if (result.error) {
      const sight = { faces: result.photos.at(-1).boxes.length, turn: result.turn };
      throw new Error(`The face could not be measured. ${adviceFor(sight)}`);
    }
    const again = () => {
      showStudio();
      stage.start();
    };
    showResult(result, photos, { again });
  }

  const stage = new Stage({
    signal,
    invitation: ["Face the camera", "Or drop a few photos of one person here. Nothing is stored."],
    multiple: true,
    onPhotos: fromPhotos,
    ask: (frame) => api.pose(frame.photo),
    show(sight) {
      offer(() => stage.work("Hold still…", fromCamera));
      guidance.show(sight, stage.viewer.mirrored);
    },
    clear(why) {
      offer(null);
      picker.show([]);
      guidance.tell(why ? "Waiting for a fresh picture." : undefined);
    },
  });
  const describe = (_, index) => ({ title: `Face ${index + 1}` });
  const picker = new FacePicker(stage.viewer, { describe });
  offer(null);
  guidance.tell();

  const portraits = cast.animals
    .slice(0, MOST_PORTRAITS)
    .map(({ name, portrait }) => h("li", h("img", { src: portrait, alt: "" }), name));
  const studio = h(
    "div.split",
    h("div.stack.tight", stage.element, picker.strip),
    h(
      "div.stack",
      h("section.card.stack.tight", guidance.parts, go),
      h("section.card", { "aria-label": "The animals" }, h("ul.cast", portraits)),
    ),
  );
  const animals = count(cast.animals.length, "animal");
  const lead = `Six proportions of your face, set beside those of ${animals}. Just for fun.`;
  const view = h("div", heading("Which animal are you?", lead), fill(content, studio));
  return acceptDrops(view, stage.takePhotos);
}

/** `turn` is the person's own side, so it is right whether or not the picture is mirrored. */
function adviceFor({ faces, turn }) {
  if (turn) return `Turn your head to your ${turn}.`;
  return faces ? "One person at a time, please." : "No face in the picture.";
}

/** How squarely the face looks at the camera, and what to do next. */
function guidanceCard(gate) {
  const [arrow, hint] = [h("span.row"), h("span")];
  const range = {
    role: "meter",
    "aria-label": "Facing the camera",
    "aria-valuemin": 0,
    "aria-valuemax": 1,
  };
  const meter = h("div.marked", { ...range, "--mark": gate }, h("span.bar"));
  const gauge = h("div", h("h2.eyebrow", "Facing the camera"), meter);

  /** `side` is the side of the screen to point at. */
  function advise(text, side) {
    say(hint, text);
    if (arrow.dataset.side !== side) fill(arrow, side && icon(`arrow-${side}`));
    set(arrow, { "data-side": side, hidden: !side });
  }

  function show({ faces, pose }, mirrored) {
    const value = pose?.frontality.score ?? 0;
    const band = pose && (value >= gate ? "green" : "red");
    gauge.hidden = false;
    set(meter, { "aria-valuenow": value.toFixed(2), "data-band": band, "--value": value });
    if (value >= gate) return advise("Good. Keep a relaxed face for two seconds.");
    const turn = pose?.frontality.turn;
    advise(adviceFor({ faces, turn }), mirrored ? turn : { left: "right", right: "left" }[turn]);
  }

  function tell(text = "Start the camera, or choose photos.") {
    gauge.hidden = true;
    advise(text);
  }
  return { parts: [gauge, h("p.row.small", { "aria-live": "polite" }, arrow, hint)], show, tell };
}
