// A picture that fits its window. A photo with small faces can be zoomed, and is then scrolled.

import { fill, h, set } from "../dom.js";
import { button } from "./button.js";

const LARGE = 0.2; // a face that is this share of the window's height needs no more zoom
const MARGIN = { x: 24, y: 60 }; // pixels around the faces, for their tags and the tools

/** Put `element` into a `.stage`. Boxes are [left, top, right, bottom] in the picture's pixels. */
export class Viewer {
  /** Lies exactly over the picture. */
  overlay = h("div.overlay");
  #picture = h("div.picture", this.overlay);
  screen = h("div.screen", this.#picture);
  #zoomIn = button("Zoom in", { kind: "round", symbol: "zoom-in", action: () => this.#step() });
  #zoomOut = button("Show the whole photo", {
    kind: "round",
    symbol: "zoom-out",
    action: () => this.#step(),
  });
  #tools = h("div.tools.zoom", { hidden: true }, this.#zoomIn, this.#zoomOut);
  element = h("div.viewer", this.screen, this.#tools);
  #zoom = 1;
  #centre = null; // the box that zooming closes in on

  /** Shows an <img>, <video> or <canvas>, whole. The size is the one that boxes refer to. */
  show(source, { width, height, mirrored = false }) {
    Object.assign(this, { source, width, height, mirrored });
    if (source.parentNode !== this.#picture) fill(this.#picture, source, this.overlay);
    set(this.#picture, { "--aspect": width / height }).classList.toggle("mirrored", mirrored);
    this.#centre = null;
    this.#zoomTo(1);
  }

  /** Shows what `api.preview` gave. Once that resolves, `source` can be drawn. */
  showPhoto({ picture, width, height }) {
    const image = h("img", { src: picture, alt: "Your photo" });
    this.show(image, { width, height });
    return image.decode();
  }

  /** Zooms in as far as keeps all these boxes in view, and offers the button for more. */
  frame(boxes) {
    if (!boxes.length) return;
    const edge = (side, outermost) => outermost(...boxes.map((box) => box[side]));
    const all = [edge(0, Math.min), edge(1, Math.min), edge(2, Math.max), edge(3, Math.max)];
    const { offsetWidth: width, offsetHeight: height } = this.screen;
    const scale = Math.min(
      (width - 2 * MARGIN.x) / (all[2] - all[0]),
      (height - 2 * MARGIN.y) / (all[3] - all[1]),
      ...boxes.map((box) => (LARGE * height) / (box[3] - box[1])),
    );
    const zoom = (this.#zoom * scale) / this.#scale;
    this.#centre = boxes[0];
    this.#zoomTo(zoom > 1.1 ? zoom : 1, all);
  }

  /** Makes this the box that the button zooms in on. */
  aim(box) {
    if (!this.#centre) return;
    this.#centre = box;
    this.#offerZoom();
  }

  /** Pixels on the screen for each of the picture's. */
  get #scale() {
    return this.#picture.offsetWidth / this.width;
  }

  #step() {
    const hadFocus = this.#tools.contains(document.activeElement);
    this.#zoomTo(this.#zoomIn.hidden ? 1 : 2 * this.#zoom, this.#centre);
    if (hadFocus) this.#tools.querySelector("button:not([hidden])")?.focus();
  }

  #zoomTo(zoom, box) {
    this.#zoom = zoom;
    set(this.screen, { "--zoom": zoom }).classList.toggle("zoomed", zoom > 1);
    this.#offerZoom();
    if (!box) return;
    this.screen.scrollTo(
      (this.#scale * (box[0] + box[2]) - this.screen.clientWidth) / 2,
      (this.#scale * (box[1] + box[3]) - this.screen.clientHeight) / 2,
    );
  }

  #offerZoom() {
    const box = this.#centre;
    const small = box && this.#scale * (box[3] - box[1]) < 0.75 * LARGE * this.screen.offsetHeight;
    this.#zoomIn.hidden = !small;
    this.#zoomOut.hidden = small || this.#zoom === 1;
    this.#tools.hidden = !box;
  }
}
