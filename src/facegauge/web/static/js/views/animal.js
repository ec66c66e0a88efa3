// Animal: which of the twelve a face resembles.

import { api } from "../api.js";
import { fill, h, pause, say, set } from "../dom.js";
import { button, whileBusy } from "../parts/button.js";
import { errorSlot, heading } from "../parts/messages.js";
import { Stage } from "../parts/stage.js";
import { score, sentence } from "../words.js";
import { resemblance } from "./resemblance.js";

const BURST = 7;
const BURST_EVERY_MS = 250;

export async function animalView({ signal }) {
  const cast = await api.animals();
  const meter = frontalityMeter(cast.gate);
  const errors = errorSlot();
  const content = h("div");
  const go = button("Find my animal", { kind: "primary", symbol: "paw", action: burst, errors });
  let filming = null;

  async function match(photos) {
    const result = await api.animal(photos);
    if (result.error) throw new Error(sentence(result.error));
    const usedCamera = filming !== null;
    const again = () => {
      fill(content, studio);
      stage.element.focus();
      if (usedCamera) stage.start();
    };
    stage.stop();
    fill(content, resemblance({ result, cast, card: api.animalCard(photos), again, signal }));
    content.querySelector("h2").focus();
  }

  async function burst() {
    const [photos, running] = [[], filming];
    while (photos.length < BURST && !running.aborted) {
      photos.push(stage.grab().photo);
      await pause(BURST_EVERY_MS);
    }
    if (!running.aborted) await match(photos);
  }

  async function onFrame(frame, running) {
    const sight = await api.pose(frame.photo);
    if (running.aborted) return;
    filming = running;
    go.disabled = false;
    meter.show(sight);
  }

  function onStop() {
    filming = null;
    go.disabled = true;
    meter.show(null);
  }

  const stage = new Stage({
    signal,
    invitation: ["Face the camera", "Or drop a few photos of one person here. Nothing is stored."],
    multiple: true,
    onFrame,
    onPhotos: (photos) => whileBusy(go, () => match(photos), errors),
    onStop,
  });
  const portraits = cast.animals.map(({ name, portrait }) =>
    h("li", h("img", { src: portrait, alt: "" }), name),
  );
  const studio = h(
    "div.split",
    stage.element,
    h(
      "div.stack",
      h("section.card.stack.tight", meter.parts, go, errors.element),
      h("section.card", { "aria-label": "The animals" }, h("ul.cast", portraits)),
    ),
  );
  const lead = "Six proportions of your face, set beside those of twelve animals. Just for fun.";
  return [heading("Which animal are you?", lead), fill(content, studio)];
}

function frontalityMeter(gate) {
  const [figure, bar, hint] = [h("b"), h("span.bar"), h("p.small", { "aria-live": "polite" })];
  const range = {
    role: "meter",
    "aria-label": "Frontality",
    "aria-valuemin": 0,
    "aria-valuemax": 1,
  };
  const meter = h("div.marked", { ...range, "--mark": gate }, bar);

  function show(sight) {
    const frontality = sight?.pose?.frontality;
    const value = frontality?.score ?? 0;
    const band = frontality && (value >= gate ? "green" : "red");
    set(meter, { "aria-valuenow": score(value), "data-band": band, "--value": value });
    say(figure, frontality ? score(value) : "–");
    if (!sight) say(hint, "Start the camera; the bar must pass the mark.");
    else if (!frontality)
      say(hint, sight.faces ? "One person at a time, please." : "No face in the picture.");
    else
      say(
        hint,
        value >= gate
          ? "Good. Keep a relaxed face for two seconds."
          : `Turn to your ${frontality.turn}.`,
      );
  }
  return {
    parts: [h("div.row.apart", h("h2.eyebrow", "Facing the camera"), figure), meter, hint],
    show,
  };
}
