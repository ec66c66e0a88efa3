// Cameras: what each camera of `serve --config` sees now, and who is there.

import { api } from "../api.js";
import { fill, h, pause, say, set } from "../dom.js";
import { FacePicker } from "../parts/faces.js";
import { empty, heading } from "../parts/messages.js";
import { lamp } from "../parts/semaphore.js";
import { Viewer } from "../parts/viewer.js";
import { answerFor, plainly } from "../words.js";

const FRAMES_A_SECOND = 12; // shared by the cameras on the screen, so that watching stays cheap
const LEAST_PAUSE_MS = 150;
const RETRY_MS = 1000;
const FRESH_MS = 2000; // an older picture is taken down, so that it cannot pass for the present

export async function camerasView({ signal }) {
  const cameras = await api.cameras();
  const title = heading("Cameras", "What each camera sees now.");
  if (!cameras.length) {
    const text = "They are set in a file, which is given to facegauge when it starts.";
    return h("div", title, h("div.card", empty("camera-off", "No cameras are set", text)));
  }
  const onScreen = new Set();
  const observer = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes)
      isIntersecting ? onScreen.add(target) : onScreen.delete(target);
  });
  signal.addEventListener("abort", () => observer.disconnect());
  const cards = cameras.map((camera) => cameraCard(camera, onScreen, signal));
  for (const card of cards) observer.observe(card);
  return h("div", title, h("ul.cameras", cards));
}

function cameraCard({ name, zone: [left, top, right, bottom] }, onScreen, signal) {
  const viewer = new Viewer();
  const picker = new FacePicker(viewer);
  const canvas = h("canvas", { role: "img", "aria-label": `The picture from ${name}` });
  const curtain = h("div.curtain");
  const state = h("span.state");
  const present = h("ul.present", { "aria-label": `In view of ${name}` });
  const card = h(
    "li.card.camera",
    h("div.row.apart", h("h2", h("bdi", name)), state),
    h("div.stage", viewer.element, curtain),
    present,
  );
  if (right - left < 1 || bottom - top < 1) {
    const edges = { "--left": left, "--top": top, "--right": right, "--bottom": bottom };
    viewer.overlay.prepend(h("div.zone", edges));
  }
  let expiry;

  function cover(word, detail = "") {
    clearTimeout(expiry);
    say(state, word);
    set(state, { "data-band": word === "Offline" && "red" });
    if (curtain.textContent !== word + detail) fill(curtain, empty("camera-off", word, detail));
    [curtain.hidden, viewer.element.hidden] = [false, true];
    fill(present);
  }

  async function show({ picture, size: [width, height], faces }) {
    const image = h("img", { src: picture });
    await image.decode();
    set(canvas, { width: image.naturalWidth, height: image.naturalHeight });
    canvas.getContext("2d").drawImage(image, 0, 0);
    [curtain.hidden, viewer.element.hidden] = [true, false];
    viewer.show(canvas, { width, height });
    picker.show(faces);
    say(state, "Online");
    set(state, { "data-band": "green" });
    fill(present, faces.length ? faces.map(line) : h("li.muted", "Nobody in view"));
    clearTimeout(expiry);
    expiry = setTimeout(() => cover("Waiting"), FRESH_MS);
  }

  async function follow() {
    while (!signal.aborted) {
      let wait = Math.max(LEAST_PAUSE_MS, (1000 * onScreen.size) / FRAMES_A_SECOND);
      if (onScreen.has(card) && !document.hidden)
        try {
          await show(await api.cameraFrame(name));
        } catch (error) {
          cover("Offline", plainly(error.message));
          wait = RETRY_MS;
        }
      await pause(Math.min(wait, RETRY_MS));
    }
  }

  cover("Waiting");
  follow();
  return card;
}

function line(face) {
  const { tone, title, detail } = answerFor(face);
  return h("li", lamp(tone), h("b", h("bdi", title)), h("span.muted.small", detail));
}
