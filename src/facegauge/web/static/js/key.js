// The server's key. It arrives in the link's fragment, which browsers never send anywhere.

import { api, storedKey } from "./api.js";

// `key` is the key itself; `once` is a token that the server trades for it, one time only.
const IN_LINK = /#((?:key|once)=.*)/;

/** Takes a key, alone or in a link. Only one that fits replaces the key that is kept. */
export async function unlock(text) {
  const link = new URLSearchParams(text.match(IN_LINK)?.[1]);
  try {
    const token = link.get("once")?.trim();
    const key = token ? (await api.unlock(token)).key : (link.get("key") ?? text).trim();
    await api.tryKey(key);
    storedKey.set(key);
    return true;
  } catch (error) {
    if (error.status === 401) return false;
    throw error;
  }
}

/** Moves a key out of the address bar, where it could be seen. False if it did not fit. */
export async function unlockFromLink() {
  if (!IN_LINK.test(location.hash)) return true;
  const fits = await unlock(location.hash);
  history.replaceState(null, "", "/");
  return fits;
}
