// The server's key. It arrives in the link's fragment, which browsers never send anywhere.

const ITEM = "facegauge-key";
let key = null;

export const currentKey = () => key ?? localStorage.getItem(ITEM);

/** Keeps a key, given alone or as the whole link. */
export function keepKey(text) {
  const inLink = text.split("#key=")[1];
  key = inLink ? new URLSearchParams(`key=${inLink}`).get("key").trim() : text.trim();
  localStorage.setItem(ITEM, key);
}

/** Moves a key out of the address bar, where it could be seen or bookmarked. */
export function takeKeyFromLink() {
  if (!location.hash.startsWith("#key=")) return;
  keepKey(location.hash);
  history.replaceState(null, "", "/");
}
