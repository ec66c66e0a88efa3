// Visits: who came by, with those that need a person's word first.

import { api } from "../api.js";
import { fill, h, latestOnly, pause, rescueFocus } from "../dom.js";
import { button } from "../parts/button.js";
import { empty, heading, toast } from "../parts/messages.js";
import { count } from "../words.js";
import { lookalikeCard, visitCard } from "./visit.js";

const PAGE = 24;
const REFRESH_MS = 3000;
const ANSWERS = [
  ["verdict=known", "Known"],
  ["verdict=unclear", "Unclear"],
  ["verdict=stranger", "Strangers"],
];

export async function visitsView({ gallery, signal }) {
  const [camera, who] = ["Camera", "Who"].map((label) => h("select", { "aria-label": label }));
  const day = h("input", { type: "date", "aria-label": "Day" });
  const sections = [
    section("To check", "Unclear visits, and strangers who came more than once.", true),
    section("All others", "", false),
  ];
  const lookalikes = h("ul.visits");
  const lookalikesPart = h(
    "section.stack",
    h("div", h("h2", "Look-alikes"), h("p.muted", "These faces are kept so as not to be named.")),
    lookalikes,
  );
  const nothing = h("div.card");
  const nextLoad = latestOnly(signal);
  const cameras = new Set((await api.cameras()).map(({ name }) => name));

  function section(title, lead, review) {
    const part = { review, limit: PAGE, list: h("ul.visits") };
    part.more = button("Show more", { action: () => ((part.limit += PAGE), load()) });
    part.title = h("div", h("h2", title), lead && h("p.muted", lead));
    part.element = h("section.stack", part.title, part.list, h("div.row.centred", part.more));
    return part;
  }

  function filters() {
    const query = Object.fromEntries(new URLSearchParams(who.value));
    if (camera.value) query.camera = camera.value;
    const midnight = new Date(`${day.value}T00:00`);
    if (!isNaN(midnight)) {
      query.since = midnight.toISOString();
      midnight.setDate(midnight.getDate() + 1);
      query.until = midnight.toISOString();
    }
    return query;
  }

  async function load() {
    const mine = nextLoad();
    const people = await api.people();
    const names = people.map(({ name }) => [`${new URLSearchParams({ name })}`, name]);
    offer(who, [["", "Everyone"], ...ANSWERS, ...names]);
    const query = filters();
    const [rejected, ...lists] = await Promise.all([
      api.lookalikes(),
      ...sections.map(({ review, limit }) => api.visits({ ...query, review, limit: limit + 1 })),
    ]);
    if (mine.aborted) return;
    sections.forEach((part, index) => {
      const visits = lists[index];
      [part.element.hidden, part.more.hidden] = [!visits.length, visits.length <= part.limit];
      showCards(part.list, visits.slice(0, part.limit), (visit) => visitCard(visit, changed));
      for (const visit of visits) cameras.add(visit.camera);
    });
    sections[1].title.hidden = !lists[0].length;
    offer(camera, [["", "All cameras"], ...[...cameras].map((name) => [name, name])]);
    showCards(lookalikes, rejected, (each) => lookalikeCard(each, changed));
    const filtered = Object.keys(query).length > 0;
    lookalikesPart.hidden = filtered || !rejected.length;
    nothing.hidden = lists.flat().length > 0;
    fill(nothing, whyEmpty(filtered, gallery.keep_days));
  }

  async function changed(message) {
    toast(message);
    await load().catch((error) => toast(error.message));
    rescueFocus();
  }

  for (const control of [camera, who, day])
    control.addEventListener("change", () => load().catch((error) => toast(error.message)));
  await load();
  (async () => {
    for (await pause(REFRESH_MS); !signal.aborted; await pause(REFRESH_MS))
      if (!document.hidden) await load().catch(() => {});
  })();
  const kept = gallery.keep_days ? `Kept for ${count(gallery.keep_days, "day")}. ` : "";
  return h(
    "div",
    heading("Visits", `${kept}Nothing is learnt until you say who it was.`, camera, who, day),
    h("div.stack.log", nothing, ...sections.map((part) => part.element), lookalikesPart),
  );
}

function whyEmpty(filtered, keepDays) {
  if (filtered) return empty("clock", "No visit matches", "Try another camera, person or day.");
  if (keepDays) return empty("clock", "No visits yet", "Each shows here once the person has left.");
  const text = "To keep them, set keep_days under [visits] in the file that lists the cameras.";
  return empty("clock", "Visits are not kept", text);
}

/** Gives a <select> these [value, label] pairs, and keeps its choice if that is among them. */
function offer(select, options) {
  if (select.dataset.options === JSON.stringify(options)) return;
  const chosen = select.value;
  select.dataset.options = JSON.stringify(options);
  fill(
    select,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** Cards that have not changed stay in place, with their picture and the keyboard's focus. */
function showCards(list, items, build) {
  const before = new Map([...list.children].map((card) => [card.shows, card]));
  const cards = items.map((item) => {
    const shows = JSON.stringify(item);
    return before.get(shows) ?? Object.assign(build(item), { shows });
  });
  for (const card of before.values()) if (!cards.includes(card)) card.remove();
  cards.forEach((card, index) => {
    if (list.children[index] !== card) list.insertBefore(card, list.children[index] ?? null);
  });
}
