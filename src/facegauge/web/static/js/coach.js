// Decides, frame by frame, what to tell someone who is being enrolled and when to take a photo.

const HOLD_MS = 500; // a pose is held this long, so that the photo is not taken in mid-turn
const PATIENCE_MS = 6000; // after this much good picture, any pose will do
const TURNED = 0.13;
const TOO_TURNED = 0.45;
const SMILING = 1.05; // times as wide as the same mouth at rest

// `turn` is positive towards the picture's right, which is the person's own left.
export const STEPS = [
  {
    icon: "ahead",
    label: "Ahead",
    ask: "Look straight ahead",
    met: (pose) => Math.abs(pose.turn) < TURNED,
  },
  {
    icon: "smile",
    label: "Smile",
    ask: "Now smile",
    met: (pose, rest) => pose.mouth > SMILING * rest.mouth,
  },
  {
    icon: "left",
    label: "Left",
    ask: "Turn a little to your left",
    met: (pose, rest) => pose.turn > rest.turn + TURNED,
  },
  {
    icon: "right",
    label: "Right",
    ask: "Turn a little to your right",
    met: (pose, rest) => pose.turn < rest.turn - TURNED,
  },
];

const FAULTS = {
  "small-face": "Come a little closer.",
  dark: "It is too dark. Face a window or a lamp.",
  blurry: "The picture is blurred. Hold still, or wipe the lens.",
};

/** What stands in the way of a good photo, if anything. */
export function obstacle({ faces, pose }, { width, height }) {
  if (!pose) return faces ? "One person at a time, please." : "Bring your face into the oval.";
  const [x0, y0, x1, y1] = pose.box;
  const size = (y1 - y0) / Math.min(width, height);
  if (size < 0.2) return FAULTS["small-face"];
  if (size > 0.85) return "Move back a little.";
  if (x0 <= 0 || y0 <= 0 || x1 >= width || y1 >= height) return "Move towards the middle.";
  if (pose.is_side_view || Math.abs(pose.turn) > TOO_TURNED)
    return "Not so far: keep both eyes in view.";
  return FAULTS[Object.keys(FAULTS).find((fault) => pose.faults.includes(fault))];
}

export class Coach {
  step = 0;
  #rest = null; // the pose in the first photo
  #last = null;
  #good = 0;
  #held = 0;

  /** Returns { hint, ready, take } for a frame seen at `now` milliseconds. */
  see(sight, frame, now) {
    const elapsed = Math.min(now - (this.#last ?? now), 1000);
    this.#last = now;
    const hint = obstacle(sight, frame);
    if (!hint) this.#good += elapsed;
    const met = !hint && STEPS[this.step].met(sight.pose, this.#rest ?? sight.pose);
    this.#held = met ? this.#held + elapsed : 0;
    if (hint) return { hint, ready: false, take: false };
    const waiting = this.#good > PATIENCE_MS / 2 ? "Or stay as you are; that works too." : "";
    const take = this.#held >= HOLD_MS || this.#good >= PATIENCE_MS;
    return { hint: met ? "Good. Hold it…" : waiting, ready: met, take };
  }

  advance(pose) {
    this.#rest ??= pose;
    this.step++;
    this.#good = this.#held = 0;
  }
}
