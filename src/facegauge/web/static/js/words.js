// How numbers and messages are put to the user.

export const BANDS = {
  red: { icon: "cross", label: "Unknown", verdict: "Red: no match" },
  yellow: { icon: "wave", label: "Weak", verdict: "Yellow: a weak match" },
  green: { icon: "check", label: "Strong", verdict: "Green: a strong match" },
};

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const fileName = (path) => path.split(/[\\/]/).at(-1);

/** Rounded down, so that a red 0.329 never reads as a yellow 0.33. */
export const score = (value) => (Math.floor(value * 100) / 100).toFixed(2);

/** Never 0% or 100%, which no measurement can support. */
export function percent(probability) {
  if (probability > 0.999) return ">99.9%";
  return probability < 0.001 ? "<0.1%" : `${(probability * 100).toFixed(1)}%`;
}

/** One of the server's messages as a sentence; a leading file name keeps its spelling. */
export function sentence(text) {
  const opened = /^\S+\.\w+:|^facegauge/.test(text) ? text : text[0].toUpperCase() + text.slice(1);
  return /[.?!]$/.test(opened) ? opened : `${opened}.`;
}
