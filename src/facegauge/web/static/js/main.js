// Starts the page, and shows the view that the address names.

import { api, storedKey } from "./api.js";
import { fill, h, latestOnly, set } from "./dom.js";
import { unlockFromLink } from "./key.js";
import { button } from "./parts/button.js";
import { icon } from "./parts/icon.js";
import { empty, toast, working } from "./parts/messages.js";
import { offerThemes } from "./parts/theme.js";
import { animalView } from "./views/animal.js";
import { camerasView } from "./views/cameras.js";
import { liveView } from "./views/live.js";
import { lockedView } from "./views/locked.js";
import { measureView } from "./views/measure.js";
import { peopleView } from "./views/people.js";
import { visitsView } from "./views/visits.js";

// A view takes { gallery, signal }, where the signal aborts when the user leaves it.
// One with `offered` is in the menu only if that says so.
const hasCameras = (gallery) => gallery.cameras > 0;
const hasLog = (gallery) => hasCameras(gallery) || gallery.has_visits;
const VIEWS = [
  { id: "live", title: "Live", icon: "camera", build: liveView },
  { id: "cameras", title: "Cameras", icon: "video", build: camerasView, offered: hasCameras },
  { id: "visits", title: "Visits", icon: "clock", build: visitsView, offered: hasLog },
  { id: "people", title: "People", icon: "people", build: peopleView },
  { id: "animal", title: "Animal", icon: "paw", build: animalView },
  { id: "measure", title: "Measure", icon: "gauge", build: measureView },
];

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const nextVisit = latestOnly();

function leave() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  return nextVisit();
}

function lock(refusal) {
  leave();
  nav.hidden = true;
  fill(main, lockedView({ refusal, unlocked: show }));
}

async function show() {
  const signal = leave();
  fill(main, h("div.loading", working("Loading…")));
  const content = await build(signal).catch(failure);
  if (!signal.aborted) fill(main, content);
}

async function build(signal) {
  const linkFits = await unlockFromLink();
  if (!storedKey.get()) return lock(!linkFits && "That link is out of date, or was used already.");
  const view = VIEWS.find(({ id }) => location.hash === `#${id}`) ?? VIEWS[0];
  document.title = `${view.title} · facegauge`;
  nav.hidden = false;
  for (const link of nav.children)
    set(link, { "aria-current": link.hash === `#${view.id}` && "page" });
  const gallery = await api.gallery();
  VIEWS.forEach((each, index) => {
    nav.children[index].hidden = each !== view && each.offered?.(gallery) === false;
  });
  if (!linkFits) toast("That link is out of date, but this browser’s own key still works.");
  return view.build({ gallery, signal });
}

function failure(error) {
  const again = button("Try again", { kind: "primary", action: show });
  return h(
    "div.card.locked",
    { role: "alert" },
    empty("alert", "That did not load", error.message, again),
  );
}

fill(
  nav,
  VIEWS.map((view) =>
    h("a", { href: `#${view.id}`, hidden: "offered" in view }, icon(view.icon), view.title),
  ),
);
offerThemes(document.querySelector("#theme"));
addEventListener("locked", () => lock("The key that this browser kept does not fit any more."));
addEventListener("hashchange", show);
// A photo dropped beside its target must not replace the page.
for (const event of ["dragover", "drop"]) addEventListener(event, (drag) => drag.preventDefault());
show();
