// Live: who is in front of the camera, or in a photo.

import { api } from "../api.js";
import { followGallery } from "../changes.js";
import { fill, h, say } from "../dom.js";
import { button } from "../parts/button.js";
import { FacePicker } from "../parts/faces.js";
import { acceptDrops } from "../parts/files.js";
import { icon } from "../parts/icon.js";
import { instrument } from "../parts/instrument.js";
import { heading, notice, toast } from "../parts/messages.js";
import { Stage } from "../parts/stage.js";
import { enrol } from "./enrol.js";

const WAITING = ["Ready", "Waiting for a picture"];
const NO_FACE = ["No face", "Nobody is in the picture"];
const EXPIRED = ["No reading", "Waiting for a fresh one"];
const MOST_LISTED = 50;

export function liveView({ gallery, signal }) {
  const reading = instrument(gallery);
  const everyone = distancesPanel();
  const nobody = notice(
    "yellow",
    "Nobody is enrolled yet, so no face gets a name. ",
    h("a", { href: "#people" }, "Add someone"),
  );
  let photo = null; // the file on show, if it is not the camera
  const enrolFace = button("Enrol this face", {
    symbol: "plus",
    action: () => enrol({ photos: [photo], face: picker.selected.number, changed: () => {} }),
  });

  function show(faces, idle = NO_FACE) {
    if (faces.some((face) => face.name)) nobody.hidden = true; // sooner than the gallery says so
    picker.show(faces);
    read(picker.selected, idle);
  }

  function read(face, idle = NO_FACE) {
    reading.show(face, idle);
    enrolFace.hidden = !(photo && face) || face.name != null;
    everyone.show(face?.distances, gallery.threshold, Boolean(photo));
  }

  async function facesIn(file, job) {
    const asked = [api.identify(file, job), api.distances(file, job)];
    const [{ faces }, measured] = await Promise.all(asked);
    return faces.map((face, index) => ({
      ...face,
      number: index + 1,
      distances: measured[index]?.distances,
    }));
  }

  async function onPhotos([file, ...others], job) {
    const { revision } = gallery;
    const preview = await api.preview(file, job);
    const faces = await facesIn(file, job);
    if (job.aborted) return;
    stage.makeWayForPhoto();
    photo = file;
    picker.showPhoto(preview, faces);
    read(picker.selected);
    if (others.length) toast(`Live takes one photo at a time. This is ${file.name}.`);
    if (revision !== gallery.revision) await readAgain();
  }

  /** The names on a photo are only as true as the gallery that gave them. */
  async function readAgain() {
    const [file, { revision }] = [photo, gallery];
    const isCurrent = () => photo === file && gallery.revision === revision;
    try {
      const faces = await facesIn(file, signal);
      if (isCurrent()) show(faces);
    } catch (error) {
      if (isCurrent()) show([], EXPIRED);
      throw error;
    }
  }

  const stage = new Stage({
    signal,
    invitation: [
      "See who is there",
      "Start the camera, or drop a photo here. Nothing is recorded.",
    ],
    onPhotos,
    ask: ({ scene, photo, time }) =>
      api.watch(scene, photo, { time: time / 1000, everyone: everyone.element.open }),
    show: ({ faces }) => show(faces),
    clear(why) {
      photo = null;
      show([], why ? EXPIRED : WAITING);
    },
  });
  const picker = new FacePicker(stage.viewer, { onSelect: read });

  async function showGallery(latest) {
    gallery = latest;
    nobody.hidden = gallery.people > 0;
    everyone.element.hidden = !gallery.people;
    if (photo) await readAgain();
  }
  showGallery(gallery);
  followGallery(gallery, signal, showGallery);
  read(null, WAITING);

  const lead = "A name only when the match is close enough, and a gauge for how close.";
  const split = h(
    "div.split",
    h("div.stack.tight", stage.element, picker.strip),
    h("div.stack", reading.element, enrolFace, everyone.element),
  );
  const view = h("div", heading("Who is this?", lead), h("div.stack.tight", nobody, split));
  return acceptDrops(view, stage.takePhotos);
}

/** The distance from the selected face to each person. */
function distancesPanel() {
  const [list, note] = [h("ul.distances"), h("p.muted.small")];
  const summary = h("summary", "Distance to everyone", icon("down"));
  const element = h("details.card", summary, h("div.stack.tight", list, note));

  /** Only a photo has one distance at which naming begins, so only its bars have a mark. */
  function show(distances, threshold, isPhoto) {
    const row = ([name, distance]) => {
      const bar = h("span.bar", { "--value": Math.max(0, 1 - distance / threshold / 2) });
      const figure = h("data", { value: distance }, distance.toFixed(2));
      return h("li", h("bdi", name), isPhoto ? h("span.marked", bar) : bar, figure);
    };
    const nearest = Object.entries(distances ?? {}).sort((a, b) => a[1] - b[1]);
    const rows = nearest.slice(0, MOST_LISTED).map(row);
    fill(list, distances ? rows : h("li.muted", "No face to measure."));
    note.hidden = !distances;
    say(
      note,
      isPhoto
        ? `A bar past the mark is close enough for a name: ${threshold.toFixed(2)} or less.`
        : "A longer bar is a closer match. On camera no single distance decides: a name needs a " +
            "closer match than in a photo, held over several frames.",
    );
  }
  return { element, show };
}
