// Whom photos are enrolled for: someone who is there already, or a new person who has agreed.
//
// Both give `title` and `fields` for a form, `name()`, and `exists()` for the server's `existing`.
// `checked()` settles once the fields are up to date; `recheck()` says if the name was just taken.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { crops } from "../parts/crop.js";
import { notice } from "../parts/messages.js";

export const enrolledPerson = (name) => ({
  title: `Add photos of ${name}`,
  fields: h("p.muted", "Photos in a different light or place help most."),
  name: () => name,
  exists: () => true,
  checked: async () => {},
  recheck: async () => false,
});

export function newPerson(suggestion) {
  const input = h("input", {
    value: suggestion,
    required: true,
    pattern: ".*\\S.*",
    maxlength: 200,
    autofocus: true,
    dir: "auto",
  });
  const warning = h("div.stack.tight", { role: "alert" });
  const name = () => input.value.trim();
  let holder = null; // the enrolled person who has this name
  let lookup;

  async function recheck() {
    const asked = name();
    const [person] = asked ? await api.people(asked) : [];
    const photos = person && (await api.photos(person.name));
    if (asked !== name() || person?.name === holder?.name) return false;
    holder = person;
    fill(warning, person && taken(person.name, photos));
    return Boolean(person);
  }
  // If this fails, the server still refuses a taken name when the photos are saved.
  input.addEventListener("input", () => (lookup = recheck().catch(() => {})));

  const consent = checkbox(
    "This person has agreed to be recognised.",
    "A small picture of the face is kept until you choose Forget.",
  );
  return {
    title: "Add a person",
    fields: [h("label.field", "Name", input), warning, consent],
    name,
    exists: () => Boolean(warning.querySelector(":checked")),
    checked: () => lookup,
    recheck: async () => (await recheck()) || Boolean(warning.querySelector("input:not(:checked)")),
  };
}

const taken = (name, photos) => [
  notice("yellow", `${name} is already enrolled. For someone else, choose another name.`),
  crops(
    photos.map((photo) => photo.id),
    3,
  ),
  checkbox("It is the same person.", `The new photos are added to those of ${name}.`),
];

function checkbox(claim, detail) {
  const words = h("span", h("b", claim), h("span.muted.small", detail));
  return h("label.check", h("input", { type: "checkbox", required: true }), words);
}
