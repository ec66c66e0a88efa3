// People: who is enrolled, and what the doctor makes of their photos.

import { api } from "../api.js";
import { followGallery } from "../changes.js";
import { fill, h, latestOnly, rescueFocus } from "../dom.js";
import { button } from "../parts/button.js";
import { acceptDrops } from "../parts/files.js";
import { empty, heading, toast } from "../parts/messages.js";
import { count, searchable } from "../words.js";
import { albumView } from "./album.js";
import { enrol } from "./enrol.js";
import { findingsCard } from "./findings.js";
import { takeDrop } from "./folders.js";
import { personCard } from "./person.js";

const PAGE = 24;
const SEARCH_FROM = 7;

export async function peopleView({ gallery, signal }) {
  const search = h("input", {
    type: "search",
    placeholder: "Find a name",
    "aria-label": "Find a name",
  });
  const checkUp = findingsCard(changed);
  const list = h("div.stack");
  const add = (label) =>
    button(label, { kind: "primary", symbol: "plus", action: () => enrol({ changed }) });
  const addButton = add("Add a person");
  let people = [];
  let limit = PAGE;
  let latest = null; // the name last added or changed here, which is listed first

  function showPeople() {
    const words = searchable(search.value).split(" ");
    const found = people.filter(({ spelling }) => words.every((word) => spelling.includes(word)));
    found.sort((a, b) => (b.name === latest) - (a.name === latest));
    const cards = h(
      "ul.people",
      found.slice(0, limit).map((person) => personCard(person, changed)),
    );
    const rest = found.length - limit;
    const more = button(`Show more (${count(rest, "other")})`, {
      action() {
        limit += PAGE;
        showPeople();
      },
    });
    const nobody = h("p.muted", "Nobody of that name is enrolled.");
    fill(list, found.length ? cards : nobody, rest > 0 && h("div.row.centred", more));
  }

  async function load() {
    people = (await api.people()).map((each) => ({ ...each, spelling: searchable(each.name) }));
    search.hidden = people.length < SEARCH_FROM;
    if (search.hidden) search.value = "";
    checkUp.element.hidden = addButton.hidden = !people.length;
    if (people.length) {
      checkUp.refresh();
      showPeople();
    } else {
      const text = "Adding someone takes half a minute with the camera, or a few dropped photos.";
      fill(
        list,
        h("div.card", empty("people", "Nobody is enrolled yet", text, add("Add the first person"))),
      );
    }
  }

  /** After a change made here; `name` is the person whom it was about, if they are still there. */
  async function changed(message, name) {
    if (message) toast(message);
    if (name) [latest, search.value] = [name, ""];
    await lookForChanges().catch((error) => toast(error.message));
    if (name && people.length) showLatest();
    rescueFocus();
  }

  function showLatest() {
    showPeople();
    list.querySelector(".person").scrollIntoView({ block: "nearest" });
  }

  search.addEventListener("input", () => {
    limit = PAGE;
    showPeople();
  });
  await load();
  const lookForChanges = followGallery(gallery, signal, load);
  const lead = "Only these people are recognised. Enrol only those who have agreed to it.";
  const albumButton = button("Sort an album", { symbol: "photo", action: () => sort(null) });
  const everyone = h(
    "div",
    heading("People", lead, search, albumButton, addButton),
    h("div.stack", checkUp.element, list),
  );
  const view = h("div", everyone);
  const nextAlbum = latestOnly(signal);

  function sort(files) {
    function leave() {
      nextAlbum(); // which makes the server forget this one
      fill(view, everyone);
      albumButton.focus();
    }
    fill(view, albumView({ files, signal: nextAlbum(), leave, changed }));
    rescueFocus();
  }

  acceptDrops(everyone, (photos) => takeDrop(photos, { changed, sort }));
  return view;
}
