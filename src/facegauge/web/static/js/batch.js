// Sends any number of photos to the server, which holds their faces until one decision is made.

import { api } from "./api.js";

const REQUEST = { bytes: 20e6, files: 12 }; // small enough for the progress to move
const LARGEST = 50e6; // bytes that the server takes at once
const VIDEO = /\.(mp4|m4v|mov|mkv|webm|avi|wmv|mpe?g|m?ts|m2ts|3gp)$/i;

export const isVideo = (file) => VIDEO.test(file.name);

export class Batch {
  /** What the server saw in each photo, by its place in the batch; `source` is the File. */
  photos = [];
  /** The files that were not sent: { file, reason }. */
  refused = [];
  #id = null;
  #waiting;

  /** The server forgets the faces when `signal` aborts. */
  constructor(files, signal) {
    Object.assign(this, { files, signal });
    this.#restart();
    signal.addEventListener("abort", () => this.drop());
    addEventListener("pagehide", () => this.drop(), { signal });
  }

  /** Sends what is not there yet, so after a failure it carries on. Calls `progress(done)`. */
  async send(progress = () => {}) {
    this.#id ??= (await api.batch.start()).id;
    while (this.#waiting.length && !this.signal.aborted) {
      progress(this.files.length - this.#waiting.flat().length);
      const part = this.#waiting[0];
      try {
        const seen = await this.#ask(api.batch.add, part);
        seen.forEach((each, at) => (this.photos[each.photo] = { ...each, source: part[at] }));
      } catch (error) {
        if (error.status !== 413) throw error;
        if (part.length > 1) this.#waiting.push(...part.map((file) => [file]));
        else this.refused.push({ file: part[0].name, reason: "it is too large to send" });
      }
      this.#waiting.shift();
    }
    if (this.signal.aborted) this.drop();
  }

  /** `choice` is {}, { person } or { only }; see POST /api/batches/ID/enroll. */
  enroll = (query, choice) => this.#ask(api.batch.enroll, query, choice);
  groups = () => this.#ask(api.batch.groups);
  picture = ({ photo, face }) => api.batch.face(this.#id, photo, face);

  drop() {
    if (this.#id) api.batch.drop(this.#id).catch(() => {}); // it also expires by itself
    this.#restart();
  }

  async #ask(route, ...rest) {
    try {
      return await route(this.#id, ...rest);
    } catch (error) {
      if (error.status === 410) this.#restart(); // the next `send` starts afresh
      throw error;
    }
  }

  #restart() {
    [this.#id, this.photos, this.refused, this.#waiting] = [null, [], [], []];
    let bytes = Infinity;
    for (const file of this.files) {
      const reason = whyNot(file);
      if (reason) this.refused.push({ file: file.name, reason });
      else if (bytes + file.size > REQUEST.bytes || this.#waiting.at(-1).length === REQUEST.files) {
        this.#waiting.push([file]);
        bytes = file.size;
      } else {
        this.#waiting.at(-1).push(file);
        bytes += file.size;
      }
    }
  }
}

function whyNot(file) {
  if (isVideo(file)) return "it is a video, which only the command line can enrol";
  return file.size > LARGEST && `it is larger than the limit of ${LARGEST / 1e6} MB`;
}
