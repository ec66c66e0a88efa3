// Notices changes to the gallery, whether this page, another one or the command line made them.

import { api } from "./api.js";
import { pause } from "./dom.js";

const EVERY_MS = 1500;

/**
 * Awaits `onChange(gallery)` after each change, until `signal` aborts; if that fails, it is tried
 * again. Returns a function that looks at once, for after a change of one's own.
 */
export function followGallery({ revision }, signal, onChange) {
  let turn = Promise.resolve();

  async function look() {
    const gallery = await api.gallery();
    if (signal.aborted || gallery.revision === revision) return;
    await onChange(gallery);
    revision = gallery.revision;
  }
  const lookNow = () => (turn = turn.then(look, look));

  (async () => {
    for (await pause(EVERY_MS); !signal.aborted; await pause(EVERY_MS))
      if (!document.hidden) await lookNow().catch(() => {});
  })();
  return lookNow;
}
