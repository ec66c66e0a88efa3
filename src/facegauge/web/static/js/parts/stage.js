// The window that shows the camera or a photo, and feeds the camera's frames to a view.

import * as camera from "../camera.js";
import { fill, h, pause, set } from "../dom.js";
import { button } from "./button.js";
import { acceptDrops, choosePhotos } from "./files.js";
import { empty, errorSlot } from "./messages.js";

const FRAME_MS = 1000 / 30;
const RETRY_MS = 1000;

export class Stage {
  overlay = h("div.overlay");
  errors = errorSlot();
  #video = h("video", { playsinline: true, "aria-label": "The camera's picture" });
  #still = h("img", { alt: "Your photo" });
  #picture = h("div.picture", this.#video, this.#still, this.overlay);
  #curtain = h("div.curtain", { "aria-live": "polite" });
  #tools = h("div.tools.row");
  #run = new AbortController();
  #options;

  /** Takes the present frame: { photo, width, height }. */
  grab = camera.grabberFor(this.#video);

  /**
   * `onFrame(frame, signal)` is awaited before the next frame is taken, so results never queue.
   * Its signal aborts, and `onStop(overlay)` is called, when the camera stops. `invitation` is a title and
   * a line of text; `multiple` lets `onPhotos` have several files.
   */
  constructor(options) {
    this.#options = options;
    const layers = [
      h("div.screen", this.#picture),
      this.#curtain,
      this.#tools,
      this.errors.element,
    ];
    this.element = acceptDrops(h("div.stage", { tabindex: -1 }, layers), options.onPhotos);
    this.#video.muted = true;
    this.#video.onresize = () => this.#shape(this.#video.videoWidth, this.#video.videoHeight);
    options.signal.addEventListener("abort", () => this.#run.abort());
    this.stop();
  }

  get mirrored() {
    return this.#picture.classList.contains("mirrored");
  }

  async start() {
    if (!camera.cameraIsOffered()) return this.stop();
    const signal = this.#reset();
    this.#draw(
      empty(
        "camera",
        "Waiting for the camera",
        "If the browser asks, choose Allow.",
        this.#choose(),
      ),
    );
    try {
      const stream = await camera.openCamera();
      const [track] = stream.getVideoTracks();
      if (signal.aborted || this.#options.signal.aborted) return track.stop();
      signal.addEventListener("abort", () => track.stop());
      track.onended = () => this.#fail("ended");
      this.#video.srcObject = stream;
      await this.#video.play();
      const several = (await camera.listCameras()).length > 1;
      if (signal.aborted) return;
      this.#picture.classList.toggle("mirrored", track.getSettings().facingMode !== "environment");
      const swap = () => camera.chooseNextCamera(track).then(() => this.start());
      this.#reveal(this.#video, [
        several && button("Switch camera", { kind: "round", symbol: "swap", action: swap }),
        this.#choose("round"),
        button("Stop camera", { kind: "round", symbol: "camera-off", action: () => this.stop() }),
      ]);
      this.#feed(signal);
    } catch (error) {
      if (!signal.aborted) this.#fail(error.name);
    }
  }

  stop() {
    if (!camera.cameraIsOffered()) return this.#fail("insecure");
    this.#reset();
    this.#draw(empty("camera", ...this.#options.invitation, this.#ways("Start camera")));
  }

  showPhoto({ picture, width, height }) {
    this.#reset();
    this.#still.src = picture;
    this.#shape(width, height);
    const start = button("Start camera", {
      kind: "round",
      symbol: "camera",
      action: () => this.start(),
    });
    this.#reveal(this.#still, [this.#choose("round"), camera.cameraIsOffered() && start]);
  }

  async #feed(signal) {
    let due = 0;
    let failed = false;
    while (!signal.aborted) {
      // By the clock, as a busy machine paints the video less often than the camera sends it.
      if (performance.now() < due) await pause(due - performance.now());
      due = performance.now() + FRAME_MS;
      if (signal.aborted || document.hidden) continue;
      try {
        await this.#options.onFrame(this.grab(), signal);
        if (failed) this.errors.clear();
        failed = false;
      } catch (error) {
        if (signal.aborted) return;
        this.#options.onStop?.(this.overlay); // an old answer must not stand over a moving picture
        this.errors.show(error);
        failed = true;
        await pause(RETRY_MS);
      }
    }
  }

  #reset() {
    this.#run.abort();
    this.#run = new AbortController();
    this.#picture.classList.remove("mirrored");
    this.errors.clear();
    this.#options.onStop?.(this.overlay);
    return this.#run.signal;
  }

  #fail(trouble) {
    this.#reset();
    const ways = trouble === "insecure" ? this.#choose("primary") : this.#ways("Try again");
    this.#draw(empty("camera-off", ...camera.explainTrouble(trouble), ways));
  }

  #draw(message) {
    this.#keepFocus();
    this.#picture.hidden = this.#tools.hidden = true;
    fill(this.#curtain, message).hidden = false;
  }

  #reveal(source, tools) {
    this.#keepFocus();
    for (const each of [this.#video, this.#still]) each.hidden = each !== source;
    fill(this.#curtain).hidden = true;
    this.#picture.hidden = fill(this.#tools, tools).hidden = false;
  }

  /** The button that was pressed is about to go; the keyboard must not lose its place. */
  #keepFocus() {
    if (this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
  }

  #shape(width, height) {
    if (width) set(this.#picture, { "--aspect": width / height });
  }

  #ways(label) {
    const start = button(label, { kind: "primary", symbol: "camera", action: () => this.start() });
    return h("div.row.centred", start, this.#choose());
  }

  #choose(kind) {
    const { onPhotos, multiple = false } = this.#options;
    const action = () => choosePhotos(onPhotos, { multiple });
    return button(multiple ? "Choose photos" : "Choose a photo", { kind, symbol: "photo", action });
  }
}
