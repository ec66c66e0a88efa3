// Sends a camera's frames to a view, and makes sure that no answer outlives its frame.

import { grabberFor } from "./camera.js";
import { pause } from "./dom.js";

const FRAME_MS = 1000 / 30;
const RETRY_MS = 1000;
const FROZEN_MS = 1000; // without a new picture
const LIFE_MS = 1800; // of an answer, counted from when its picture was taken

const MUTED = "The camera is muted or in use elsewhere, so there is no reading.";
const FROZEN = "The camera’s picture has frozen, so there is no reading.";
const SLOW = "facegauge is not answering in time, so there is no reading.";

/**
 * Until `signal` aborts, awaits `ask(frame)` for one frame at a time, so that answers never queue.
 * An answer that is still fresh goes to `show(answer, frame)`. When the last one has grown old, or
 * asking fails, `expire(why)` is called.
 *
 * A frame is { photo, width, height, time, scene }: `time` is in milliseconds, and `scene` is a
 * name that changes after a gap in which one person could have taken another's place.
 */
export async function feed(video, signal, { ask, show, expire }) {
  const grab = grabberFor(video);
  const [track] = video.srcObject.getVideoTracks();
  let pictured = performance.now();
  let [timer, scene, due, last] = [null, null, 0, -Infinity];

  const onPicture = () => {
    if (!track.muted) pictured = performance.now();
    if (!signal.aborted) video.requestVideoFrameCallback(onPicture);
  };
  const cameraFault = () => (track.muted ? MUTED : age(pictured) > FROZEN_MS ? FROZEN : null);
  function liveFrom(time) {
    clearTimeout(timer);
    const end = () => signal.aborted || expire(cameraFault() ?? SLOW);
    timer = setTimeout(end, LIFE_MS - age(time));
  }

  onPicture();
  liveFrom(pictured);
  while (!signal.aborted) {
    // By the clock, as a busy machine paints the video less often than the camera sends it.
    if (performance.now() < due) await pause(due - performance.now());
    due = performance.now() + FRAME_MS;
    if (signal.aborted || document.hidden || cameraFault()) continue;
    const taken = pictured;
    if (age(last) > LIFE_MS) scene = crypto.randomUUID();
    last = performance.now();
    try {
      const frame = { ...grab(), time: last, scene };
      const answer = await ask(frame);
      if (signal.aborted || age(taken) >= LIFE_MS) continue;
      liveFrom(taken);
      show(answer, frame);
    } catch (error) {
      clearTimeout(timer);
      if (!signal.aborted) expire(error.message);
      due = performance.now() + RETRY_MS;
    }
  }
}

const age = (time) => performance.now() - time;
