// Guided enrolment: four poses, photographed as the coach sees fit. Nothing is saved until the end.

import { api } from "../api.js";
import { Coach, STEPS } from "../coach.js";
import { fill, h, say, set, urlOf } from "../dom.js";
import { button } from "../parts/button.js";
import { icon } from "../parts/icon.js";
import { Stage } from "../parts/stage.js";

export function guide({ signal, done }) {
  const coach = new Coach();
  const finished = new AbortController();
  const photos = [];
  const [ask, hint, oval] = [h("h3"), h("p"), h("div.oval")];
  const steps = STEPS.map((step) => h("li", h("span.crop", icon(step.icon)), step.label));
  const takeNow = button("Take it now", {
    kind: "quiet",
    symbol: "camera",
    action: () => take(latest),
  });
  const coaching = h("div.coach", { "aria-live": "polite" }, ask, hint);
  let latest = null;

  function finish(files) {
    finished.abort();
    done(files);
  }

  function showStep() {
    say(ask, STEPS[coach.step].ask);
    steps.forEach((step, index) => set(step, { "aria-current": index === coach.step && "step" }));
  }

  function take({ photo, pose }) {
    photos.push(new File([photo], `camera-${STEPS[coach.step].label.toLowerCase()}.jpg`));
    fill(steps[coach.step].firstChild, h("img", { src: urlOf(photo, signal), alt: "Taken:" }));
    fill(stage.viewer.overlay, oval, h("div.flash"));
    coach.advance(pose);
    if (coach.step < STEPS.length) showStep();
    else finish(photos);
  }

  function show(sight, frame) {
    const advice = coach.see(sight, frame, performance.now());
    latest = { photo: frame.photo, pose: sight.pose };
    coaching.hidden = takeNow.hidden = false;
    say(hint, advice.hint);
    oval.classList.toggle("ready", advice.ready);
    if (advice.take) take(latest);
  }

  const clear = () => (coaching.hidden = takeNow.hidden = true);
  const stage = new Stage({
    signal: AbortSignal.any([signal, finished.signal]),
    invitation: ["The camera is off", "Start it to carry on, or use photos instead."],
    multiple: true,
    ask: (frame) => api.pose(frame.photo),
    show,
    onPhotos: finish,
    clear,
  });
  stage.viewer.overlay.append(oval);
  clear();
  stage.start();
  showStep();
  return [
    stage.element,
    coaching,
    h("div.stack.tight", h("ol.steps", steps), h("div.row.centred", takeNow)),
  ];
}
