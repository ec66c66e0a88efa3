// The faces in a picture: a box and a tag on each, a strip of their portraits, and one selected.

import { fill, h, say, set } from "../dom.js";
import { answerFor } from "../words.js";
import { lamp } from "./semaphore.js";
import { placeTags } from "./tags.js";

const SMALL = 48; // pixels; such a face gets a plain box, and a tag only if named or selected
const REACH = 32; // pixels by which a finger may miss a face's box
const PORTRAIT = 96; // pixels
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/**
 * Marks faces on a Viewer, and lets the user select one by click, tap or keyboard. A face needs a
 * `box`. One with a `track` stays selected from frame to frame, however it moves or grows.
 */
export class FacePicker {
  /** Portraits that are large enough to tap; put it below the picture. */
  strip = h("div.strip", { hidden: true, role: "group", "aria-label": "Faces in the picture" });
  #entries = new Map(); // by key, from left to right: { face, marker, chip }
  #key = null;
  #viewer;
  #options;

  /**
   * `onSelect(face)` is called when the user selects one. `describe(face)` gives its
   * { tone, title, detail }, by default who it is.
   */
  constructor(viewer, { onSelect, describe = answerFor } = {}) {
    this.#viewer = viewer;
    this.#options = { onSelect, describe };
    const onkeydown = (event) => this.#onKey(event);
    set(viewer.overlay, { onkeydown, onclick: (event) => this.#onMiss(event) });
    set(this.strip, { onkeydown });
    set(viewer.screen, { onscroll: () => this.#layOut() });
    const resizes = new ResizeObserver(() => this.#layOut());
    for (const each of [viewer.screen, viewer.overlay]) resizes.observe(each);
  }

  get selected() {
    return this.#entries.get(this.#key)?.face;
  }

  /** Shows these faces. If the selected one is not among them, `first` is selected. */
  show(faces, first = faces[0]) {
    const side = this.#viewer.mirrored ? -1 : 1;
    const before = this.#entries;
    this.#entries = new Map(
      faces
        .toSorted((a, b) => side * (a.box[0] - b.box[0]))
        .map((face) => [keyOf(face), { ...(before.get(keyOf(face)) ?? this.#create(face)), face }]),
    );
    if (!this.#entries.has(this.#key)) this.#key = first && keyOf(first);
    const entries = [...this.#entries.values()];
    entries.forEach((entry, index) => this.#update(entry, index));
    for (const [key, { marker, chip }] of before)
      if (!this.#entries.has(key)) for (const each of [marker, chip]) each.remove();
    // Those that stay are not moved, which would lose the focus or a click under way.
    for (const { marker, chip } of entries.filter((entry) => !entry.marker.parentNode)) {
      this.#viewer.overlay.append(marker);
      this.strip.append(chip);
    }
    this.strip.hidden = faces.length < 2;
    this.#layOut();
  }

  /** Shows a photo from `api.preview`, zoomed to its faces. */
  async showPhoto(preview, faces, first) {
    this.show([]);
    const decoded = this.#viewer.showPhoto(preview);
    this.#viewer.frame(faces.map((face) => face.box));
    this.show(faces, first);
    this.#revealChip();
    await decoded;
    for (const entry of this.#entries.values()) this.#drawPortrait(entry);
  }

  #create(face) {
    const options = { type: "button", onclick: () => this.#select(keyOf(face)) };
    const portrait = h("canvas", { width: PORTRAIT, height: PORTRAIT });
    return {
      marker: h("button.face", options, h("span.tag", h("span"), h("bdi"))),
      chip: h("button.chip", { ...options, tabindex: -1 }, portrait, h("span"), h("bdi")),
    };
  }

  #update(entry, index) {
    const { face, marker, chip } = entry;
    const { width, height, mirrored } = this.#viewer;
    const [x0, y0, x1, y1] = face.box;
    set(marker, {
      "--left": share(mirrored ? width - x1 : x0, width),
      "--top": share(y0, height),
      "--width": share(x1 - x0, width),
      "--height": share(y1 - y0, height),
    }).classList.toggle("named", face.name != null);
    const { tone, title, detail } = this.#options.describe(face, index);
    const label = [`Face ${index + 1} of ${this.#entries.size}`, title, detail].filter(Boolean);
    for (const each of [marker, chip]) {
      const name = each.querySelector("bdi");
      if (each.dataset.band !== tone) fill(name.previousSibling, tone && lamp(tone));
      say(name, title);
      set(each, { "data-band": tone, "aria-label": label.join(". "), title: detail });
    }
    if (this.#entries.size > 1) this.#drawPortrait(entry);
  }

  #drawPortrait({ face, chip }) {
    const { source, width, mirrored } = this.#viewer;
    const scale = (source.naturalWidth ?? source.videoWidth ?? source.width) / width;
    if (!scale) return; // not decoded yet
    const [x0, y0, x1, y1] = face.box.map((edge) => edge * scale);
    const side = 1.15 * Math.max(x1 - x0, y1 - y0);
    const from = [(x0 + x1 - side) / 2, (y0 + y1 - side) / 2, side, side];
    chip.firstChild.getContext("2d").drawImage(source, ...from, 0, 0, PORTRAIT, PORTRAIT);
    chip.classList.toggle("mirrored", mirrored);
  }

  #layOut() {
    const { overlay, screen } = this.#viewer;
    const chosen = this.#entries.get(this.#key);
    const markers = [...this.#entries.values()].map(({ marker }) => marker);
    const isSmall = markers.map((marker) => marker.offsetWidth < SMALL);
    markers.forEach((marker, index) => marker.classList.toggle("tiny", isSmall[index]));
    for (const entry of this.#entries.values())
      for (const each of [entry.marker, entry.chip])
        set(each, { "aria-pressed": String(entry === chosen) });
    overlay.classList.toggle("several", markers.length > 1);
    if (chosen) this.#viewer.aim(chosen.face.box);
    const rank = (marker) => 2 * (marker === chosen?.marker) + marker.matches(".named");
    placeTags(
      markers.toSorted((a, b) => rank(b) - rank(a)),
      {
        screen,
        tools: screen.closest(".stage")?.querySelectorAll(".tools") ?? [],
        wanted: (marker) => rank(marker) || !marker.matches(".tiny"),
      },
    );
  }

  #select(key) {
    this.#key = key;
    const { face, marker } = this.#entries.get(key);
    scrollInside(this.#viewer.screen, marker);
    this.#revealChip();
    this.#layOut();
    this.#options.onSelect?.(face);
  }

  #revealChip() {
    if (this.selected) scrollInside(this.strip, this.#entries.get(this.#key).chip);
  }

  #onKey(event) {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const entries = [...this.#entries];
    const from = entries.findIndex(([, { marker, chip }]) => [marker, chip].includes(event.target));
    const [key, { marker }] = entries.at((from + ARROWS[event.key]) % entries.length);
    marker.focus({ preventScroll: true });
    this.#select(key);
  }

  /** A tap beside a small face selects it all the same. */
  #onMiss({ target, clientX: x, clientY: y }) {
    if (target !== this.#viewer.overlay) return;
    const [nearest] = [...this.#entries]
      .map(([key, { marker }]) => {
        const { left, top, right, bottom } = marker.getBoundingClientRect();
        const by = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
        return { key, by };
      })
      .sort((a, b) => a.by - b.by);
    if (nearest?.by <= REACH) this.#select(nearest.key);
  }
}

const keyOf = (face) => face.track ?? face.box.join();
const share = (part, whole) => `${(100 * part) / whole}%`;

/** Centres a child that is out of sight. Unlike `scrollIntoView`, it leaves the page still. */
function scrollInside(parent, child) {
  const [outer, inner] = [parent, child].map((each) => each.getBoundingClientRect());
  const shift = (start, end) =>
    inner[start] < outer[start] || inner[end] > outer[end]
      ? (inner[start] + inner[end] - outer[start] - outer[end]) / 2
      : 0;
  parent.scrollBy(shift("left", "right"), shift("top", "bottom"));
}
