// How numbers and messages are put to the user.

export const BANDS = {
  red: { icon: "cross", label: "No name" },
  yellow: { icon: "wave", label: "Weak" },
  green: { icon: "check", label: "Strong" },
};

const MATCHES = { yellow: "Yellow: a weak match", green: "Green: a strong match" };
const REASONS = {
  small: "The face is too small to tell",
  dark: "It is too dark to tell",
  new: "Still looking",
  blurred: "The face is too blurred to tell",
  turned: "The face is turned too far to tell",
  covered: "Too much of the face is covered to tell",
  borderline: "Too close to call either way",
};

/**
 * What the page says of a face: { tone, title, detail }. An unclear face is red on the gauge, but
 * has a tone of its own, so that it never looks like a stranger.
 */
export function answerFor({ name, verdict, reason, band }) {
  if (name != null) return { tone: band ?? "green", title: name, detail: MATCHES[band] ?? "Known" };
  if (verdict === "stranger")
    return { tone: "red", title: "Stranger", detail: "Red: nobody who is enrolled" };
  return { tone: "unclear", title: "Unclear", detail: REASONS[reason] ?? "Not enough to tell yet" };
}

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const fileName = (path) => path.split(/[\\/]/).at(-1);

/** Rounded down, so that a red 0.329 never reads as a yellow 0.33. */
export const score = (value) => (Math.floor(value * 100 + 1e-9) / 100).toFixed(2);

/** Never 0% or 100%, which no measurement can support. */
export function percent(probability) {
  if (probability > 0.999) return ">99.9%";
  return probability < 0.001 ? "<0.1%" : `${(probability * 100).toFixed(1)}%`;
}

/** Text as a sentence; a leading file name keeps its spelling. */
export function sentence(text) {
  const opened = /^[^:;]+\.\w+:|^facegauge/.test(text)
    ? text
    : text.charAt(0).toUpperCase() + text.slice(1);
  return /[.?!]$|^$/.test(opened) ? opened : `${opened}.`;
}

export const citesCommand = (text) => /`facegauge |\s--[a-z]/.test(text);

/** A message of the form "cause; way out", less any way out that needs a terminal. */
export function withoutCommands(message) {
  const [cause, ...ways] = message.split("; ");
  return [cause, ...ways.filter((way) => !citesCommand(way))].join("; ");
}

/** One of the server's messages, fit for the page. */
export const plainly = (message) => sentence(withoutCommands(message));

const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };

/** A name as people type it into a search: without case, accents or punctuation. */
export const searchable = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, "")
    .replace(/\p{L}/gu, (letter) => LETTERS[letter] ?? letter)
    .replace(/[\p{P}\s]+/gu, " ");
