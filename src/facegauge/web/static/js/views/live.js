// Live: who is in front of the camera, or in a photo.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../parts/icon.js";
import { instrument, readingRow } from "../parts/instrument.js";
import { markFaces } from "../parts/markers.js";
import { heading, notice } from "../parts/messages.js";
import { Stage } from "../parts/stage.js";
import { score } from "../words.js";

const WAITING = ["Ready", "Waiting for a picture"];
const NO_FACE = ["No face", "Nobody is in the picture"];
const MOST_LISTED = 50;

export function liveView({ gallery, signal }) {
  const reading = instrument(gallery);
  const others = h("ul.readings");
  const othersCard = h("section.card.stack.tight", h("h2.eyebrow", "Also in the picture"), others);
  const everyone = distancesPanel(gallery);
  let stream = null;

  function show(faces, idle) {
    reading.show(faces[0], idle);
    othersCard.hidden = faces.length < 2;
    fill(
      others,
      faces.slice(1).map((face) => readingRow(face, score(face.confidence))),
    );
  }

  async function onFrame(frame, running) {
    stream ??= crypto.randomUUID();
    const options = { time: performance.now() / 1000, everyone: everyone.element.open };
    const { faces } = await api.watch(stream, frame.photo, options);
    if (running.aborted) return;
    show(faces, NO_FACE);
    markFaces(stage, faces, frame);
    everyone.show(faces[0]?.distances);
  }

  async function onPhotos([photo]) {
    try {
      const preview = await api.preview(photo);
      const [{ faces }, measured] = await Promise.all([api.identify(photo), api.distances(photo)]);
      stage.showPhoto(preview);
      show(faces, NO_FACE);
      markFaces(stage, faces, preview);
      everyone.show(measured[0]?.distances);
    } catch (error) {
      stage.errors.show(error);
    }
  }

  function onStop(overlay) {
    stream = null;
    show([], WAITING);
    everyone.show(null);
    fill(overlay);
  }

  const invitation = [
    "See who is there",
    "Start the camera, or drop a photo here. Nothing is recorded.",
  ];
  const stage = new Stage({ signal, invitation, onFrame, onPhotos, onStop });
  const nobody = notice(
    "yellow",
    "Nobody is enrolled yet, so every face is unknown. ",
    h("a", { href: "#people" }, "Add someone"),
  );
  const panel = [reading.element, othersCard, gallery.people ? everyone.element : nobody];
  return [
    heading(
      "Who is this?",
      "A name only when the match is close enough, and a gauge for how close.",
    ),
    h("div.split", stage.element, h("div.stack", panel)),
  ];
}

/** The distance from the largest face to each person, with a mark where naming begins. */
function distancesPanel({ threshold }) {
  const list = h("ul.distances");
  const note = h(
    "p.muted.small",
    `A bar past the mark is close enough for a name: ${threshold.toFixed(2)} or less.`,
  );
  const summary = h("summary", "Distance to everyone", icon("down"));
  const element = h("details.card", summary, h("div.stack.tight", list, note));
  const row = ([name, distance]) =>
    h(
      "li",
      h("bdi", name),
      h("span.marked", h("span.bar", { "--value": Math.max(0, 1 - distance / threshold / 2) })),
      h("data", { value: distance }, distance.toFixed(2)),
    );

  function show(distances) {
    const nearest = Object.entries(distances ?? {}).sort((a, b) => a[1] - b[1]);
    fill(
      list,
      distances ? nearest.slice(0, MOST_LISTED).map(row) : h("li.muted", "No face to measure."),
    );
  }
  return { element, show };
}
