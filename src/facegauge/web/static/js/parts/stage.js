// The window that shows the camera or a photo, and hands a view their frames and files.

import * as camera from "../camera.js";
import { fill, h, latestOnly } from "../dom.js";
import { feed } from "../feed.js";
import { count } from "../words.js";
import { button } from "./button.js";
import { acceptDrops, choosePhotos } from "./files.js";
import { empty, errorSlot, notice, working } from "./messages.js";
import { Viewer } from "./viewer.js";

export class Stage {
  viewer = new Viewer();
  errors = errorSlot();
  #video = h("video", { playsinline: true, "aria-label": "The camera's picture" });
  #curtain = h("div.curtain", { "aria-live": "polite" });
  #tools = h("div.tools.row");
  #outage = h("div", { role: "alert" });
  #busy = h("div.busy");
  #nextRun;
  #nextJob;
  #options;

  /** Takes the present frame: { photo, width, height }. */
  grab = camera.grabberFor(this.#video);

  /**
   * The options are:
   * - `signal`, which aborts when the stage is no longer shown.
   * - `invitation`, a title and a line of text for when there is no picture.
   * - `ask(frame)` and `show(answer, frame)` for the camera; see `feed`.
   * - `onPhotos(files, signal)` for chosen or dropped files; see `work`.
   * - `multiple`, whether that takes several.
   * - `clear(why)`, which must take down all that was said of the picture. It is given a reason if
   *   the camera is still on.
   */
  constructor(options) {
    this.#options = options;
    this.#nextRun = latestOnly(options.signal);
    this.#nextJob = latestOnly(options.signal);
    const messages = h("div.messages", this.#outage, this.errors.element);
    const layers = [this.viewer.element, this.#curtain, this.#busy, this.#tools, messages];
    this.element = acceptDrops(h("div.stage", { tabindex: -1 }, layers), this.takePhotos);
    this.#video.muted = true;
    this.#video.onresize = () => this.viewer.source === this.#video && this.#showVideo();
    this.stop();
  }

  takePhotos = (files) => {
    const what = files.length > 1 && this.#options.multiple ? count(files.length, "photo") : null;
    return this.work(`Looking at ${what ?? files[0].name}…`, (signal) =>
      this.#options.onPhotos(files, signal),
    );
  };

  /**
   * Shows `text` while `job(signal)` runs, and its error if it fails. The signal aborts as soon as
   * the user asks for something else, and the job must then show nothing.
   */
  async work(text, job) {
    const signal = this.#dropJob();
    fill(this.#busy, working(text));
    try {
      await job(signal);
    } catch (error) {
      if (!signal.aborted) this.errors.show(error);
    }
    if (!signal.aborted) fill(this.#busy);
  }

  async start() {
    if (!camera.cameraIsOffered()) return this.stop();
    this.#dropJob();
    const signal = this.#reset();
    const advice = "If the browser asks, choose Allow.";
    this.#draw(empty("camera", "Waiting for the camera", advice, this.#choose()));
    try {
      const stream = await camera.openCamera();
      const [track] = stream.getVideoTracks();
      if (signal.aborted) return track.stop();
      signal.addEventListener("abort", () => track.stop());
      track.onended = () => this.#fail("ended");
      const several = (await camera.listCameras()).length > 1;
      if (signal.aborted) return;
      this.#video.srcObject = stream;
      this.#showVideo();
      await this.#video.play();
      if (signal.aborted) return;
      this.#showVideo();
      const swap = () => camera.chooseNextCamera(track).then(() => this.start());
      this.#reveal([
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
    this.#dropJob();
    if (!camera.cameraIsOffered()) return this.#fail("insecure");
    this.#reset();
    this.#draw(empty("camera", ...this.#options.invitation, this.#ways("Start camera")));
  }

  /** Stops the camera, and makes way for a photo in the viewer. */
  makeWayForPhoto() {
    this.#reset();
    const action = () => this.start();
    const start = button("Start camera", { kind: "round", symbol: "camera", action });
    this.#reveal([this.#choose("round"), camera.cameraIsOffered() && start]);
  }

  #showVideo() {
    const { videoWidth, videoHeight, srcObject } = this.#video;
    const mirrored = srcObject.getVideoTracks()[0].getSettings().facingMode !== "environment";
    this.viewer.show(this.#video, { width: videoWidth || 4, height: videoHeight || 3, mirrored });
  }

  #feed(signal) {
    const { ask, show, clear } = this.#options;
    feed(this.#video, signal, {
      ask,
      show: (answer, frame) => {
        if (this.#outage.firstChild) fill(this.#outage);
        show(answer, frame);
      },
      expire: (why) => {
        clear(why);
        if (this.#outage.textContent !== why) fill(this.#outage, notice("yellow", why));
      },
    });
  }

  #dropJob() {
    fill(this.#busy);
    this.errors.clear();
    return this.#nextJob();
  }

  #reset() {
    const signal = this.#nextRun();
    fill(this.#outage);
    if (this.viewer.source) this.#options.clear();
    return signal;
  }

  #fail(trouble) {
    this.#reset();
    const ways = trouble === "insecure" ? this.#choose("primary") : this.#ways("Try again");
    this.#draw(empty("camera-off", ...camera.explainTrouble(trouble), ways));
  }

  #draw(message) {
    this.#keepFocus();
    this.viewer.element.hidden = this.#tools.hidden = true;
    fill(this.#curtain, message).hidden = false;
  }

  #reveal(tools) {
    this.#keepFocus();
    fill(this.#curtain).hidden = true;
    this.viewer.element.hidden = fill(this.#tools, tools).hidden = false;
  }

  /** The button that was pressed is about to go; the keyboard must not lose its place. */
  #keepFocus() {
    if (this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
  }

  #ways(label) {
    const start = button(label, { kind: "primary", symbol: "camera", action: () => this.start() });
    return h("div.row.centred", start, this.#choose());
  }

  #choose(kind) {
    const { multiple = false } = this.#options;
    const action = () => choosePhotos(this.takePhotos, { multiple });
    return button(multiple ? "Choose photos" : "Choose a photo", { kind, symbol: "photo", action });
  }
}
