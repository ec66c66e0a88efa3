// People: who is enrolled, and what the doctor makes of their photos.

import { api } from "../api.js";
import { fill, h, rescueFocus } from "../dom.js";
import { button } from "../parts/button.js";
import { acceptDrops } from "../parts/files.js";
import { empty, heading, toast } from "../parts/messages.js";
import { count } from "../words.js";
import { enrol } from "./enrol.js";
import { findingsCard } from "./findings.js";
import { personCard } from "./person.js";

const PAGE = 24;
const SEARCH_FROM = 7;

export async function peopleView() {
  const search = h("input", {
    type: "search",
    placeholder: "Find a name",
    "aria-label": "Find a name",
  });
  const checkUp = h("div");
  const list = h("div.stack");
  const add = (label) =>
    button(label, { kind: "primary", symbol: "plus", action: () => enrol({ changed }) });
  const addButton = add("Add a person");
  let people = [];

  function showPeople(limit = PAGE) {
    const wanted = search.value.trim().toLowerCase();
    const found = people.filter(({ name }) => name.toLowerCase().includes(wanted));
    const cards = h(
      "ul.people",
      found.slice(0, limit).map((person) => personCard(person, changed)),
    );
    const rest = found.length - limit;
    const more = button(`Show more (${count(rest, "other")})`, {
      action: () => showPeople(limit + PAGE),
    });
    const nobody = h("p.muted", "Nobody of that name is enrolled.");
    fill(list, found.length ? cards : nobody, rest > 0 && h("div.row.centred", more));
  }

  async function load() {
    people = await api.people();
    search.hidden = people.length < SEARCH_FROM;
    if (search.hidden) search.value = "";
    checkUp.hidden = addButton.hidden = !people.length;
    if (people.length) {
      fill(checkUp, findingsCard(changed));
      showPeople();
    } else {
      const text = "Adding someone takes half a minute with the camera, or a few dropped photos.";
      fill(
        list,
        h("div.card", empty("people", "Nobody is enrolled yet", text, add("Add the first person"))),
      );
    }
  }

  async function changed(message) {
    if (message) toast(message);
    await load().catch((error) => toast(error.message));
    rescueFocus();
  }

  search.addEventListener("input", () => showPeople());
  await load();
  const lead = "Only these people are recognised. Enrol only those who have agreed to it.";
  const view = h("div", heading("People", lead, search, addButton), h("div.stack", checkUp, list));
  return acceptDrops(view, (photos) => enrol({ photos, changed }));
}
