// Sends a camera's frames to a view, and makes sure that no answer outlives its frame.

import { age, pause } from "./dom.js";
import { CameraPulse } from "./pulse.js";

const FRAME_MS = 1000 / 30;
const RETRY_MS = 1000;
const LIFE_MS = 1800; // of an answer, counted from when its picture was taken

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
  const camera = new CameraPulse(video, signal);
  let [timer, scene, due, sent] = [null, null, 0, -Infinity];

  function liveFrom(time) {
    clearTimeout(timer);
    const end = () => signal.aborted || expire(camera.fault ?? SLOW);
    timer = setTimeout(end, LIFE_MS - age(time));
  }

  liveFrom(performance.now());
  while (!signal.aborted) {
    // By the clock, as a busy machine paints the video less often than the camera sends it.
    if (performance.now() < due) await pause(due - performance.now());
    due = performance.now() + FRAME_MS;
    if (signal.aborted || document.hidden) continue;
    try {
      const { taken, ...picture } = camera.grab();
      if (camera.fault) continue;
      if (age(sent) > LIFE_MS) scene = crypto.randomUUID();
      sent = performance.now();
      const frame = { ...picture, time: sent, scene };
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
