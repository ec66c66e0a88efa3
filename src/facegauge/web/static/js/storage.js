// What the browser remembers between visits.

/** One remembered text. Where site storage is blocked, it lasts as long as the page. */
export function stored(name) {
  const item = `facegauge-${name}`;
  let unsaved;
  return {
    get() {
      try {
        return unsaved === undefined ? localStorage.getItem(item) : unsaved;
      } catch {
        return null;
      }
    },
    /** Null removes it. */
    set(text) {
      try {
        if (text === null) localStorage.removeItem(item);
        else localStorage.setItem(item, text);
      } catch {
        unsaved = text;
      }
    },
  };
}
