// Tells whether a camera is still alive. A frozen one sends nothing, or repeats its last picture.

import { grabberFor } from "./camera.js";
import { age } from "./dom.js";

const FROZEN_MS = 1000; // without a new picture
// A sensor's noise makes every picture differ. A virtual camera may show one picture on purpose,
// so repeats count as freezing only after this many changes in quick succession.
const NOISY_AFTER = 10;
const QUICK_MS = 400;

const MUTED = "The camera is muted or in use elsewhere, so there is no reading.";
const FROZEN = "The camera’s picture has frozen, so there is no reading.";

export class CameraPulse {
  #grab;
  #muted;
  #arrived = performance.now(); // when the video last got a picture
  #changed; // when a grabbed picture last differed from the one before
  #repeated = 0; // for how long it has been the same since
  #changes = 0;
  #content;

  constructor(video, signal) {
    this.#grab = grabberFor(video);
    const [track] = video.srcObject.getVideoTracks();
    this.#muted = track.muted;
    track.onmute = track.onunmute = ({ type }) => (this.#muted = type === "mute");
    const onPicture = () => {
      if (!this.#muted) this.#arrived = performance.now();
      if (!signal.aborted) video.requestVideoFrameCallback(onPicture);
    };
    onPicture();
  }

  /** Why the camera's picture cannot be trusted now, or null. */
  get fault() {
    if (this.#muted) return MUTED;
    const repeats = this.#isNoisy && this.#repeated > FROZEN_MS;
    return repeats || age(this.#arrived) > FROZEN_MS ? FROZEN : null;
  }

  /** The present picture, and when it was `taken`. */
  grab() {
    const { content, ...picture } = this.#grab();
    if (content !== this.#content) {
      this.#changes = this.#isNoisy || this.#repeated < QUICK_MS ? this.#changes + 1 : 0;
      [this.#content, this.#changed] = [content, performance.now()];
    }
    this.#repeated = age(this.#changed);
    return { ...picture, taken: Math.min(this.#arrived, this.#isNoisy ? this.#changed : Infinity) };
  }

  get #isNoisy() {
    return this.#changes >= NOISY_AFTER;
  }
}
