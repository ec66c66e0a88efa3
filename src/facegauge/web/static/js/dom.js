// Builds elements. Strings only ever become text, so a name can never become markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("p.small.muted", { onclick, "--value": 0.4 }, "text", child)`; the options may be left out. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);
export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), selector, rest);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  if (rest[0]?.constructor === Object) set(element, rest.shift());
  return fill(element, ...rest);
}

/** Sets listeners, CSS variables and attributes; null or false removes an attribute. */
export function set(element, options) {
  for (const [name, value] of Object.entries(options)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** Replaces the children, leaving out null and false. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter((child) => child != null && child !== false));
  return element;
}

/** Changes the text only if it differs, so that a screen reader does not repeat it. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** An address for a blob, which lasts until `signal` aborts. */
export function urlOf(blob, signal) {
  const url = URL.createObjectURL(blob);
  if (signal.aborted) URL.revokeObjectURL(url);
  else signal.addEventListener("abort", () => URL.revokeObjectURL(url));
  return url;
}

/** Gives the keyboard a place again when the control that had the focus has gone. */
export function rescueFocus() {
  if (document.activeElement === document.body)
    document.querySelector("main").focus({ preventScroll: true });
}

/** The milliseconds since a reading of `performance.now()`. */
export const age = (time) => performance.now() - time;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** For work of which only the latest counts: each call aborts the signal that the last one gave. */
export function latestOnly(parent) {
  let current;
  parent?.addEventListener("abort", () => current?.abort());
  return () => {
    current?.abort();
    current = new AbortController();
    if (parent?.aborted) current.abort();
    return current.signal;
  };
}
