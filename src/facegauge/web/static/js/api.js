// The HTTP API, as the page uses it. See docs/reference/http-api.md.

import { stored } from "./storage.js";
import { plainly } from "./words.js";

const UNREACHABLE = "facegauge is not answering. Check that it is still running on the computer.";
const PATIENCE_MS = 10_000; // for a request that is repeated anyway, so that none hangs for good

export const storedKey = stored("key");

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** `body` is a list of files, one blob, or an object for JSON. `key` replaces the stored one. */
async function request(method, path, { query = {}, body, signal, key, keepalive } = {}) {
  const headers = { "x-api-key": (key ?? storedKey.get() ?? "").replace(/[^ -~]/g, "?") };
  const onlyFile = body?.length === 1 && body[0].name;
  if (Array.isArray(body)) {
    const form = new FormData();
    for (const file of body) form.append("file", file, file.name ?? "camera");
    body = form;
  } else if (body?.constructor === Object) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(body);
  }
  const given = Object.entries(query).filter(([, value]) => value != null);
  const address = `/api/${path}?${new URLSearchParams(given)}`;
  const unreachable = () => Promise.reject(new ApiError(UNREACHABLE, 0));
  const response = await fetch(address, { method, headers, body, signal, keepalive }).catch(
    unreachable,
  );
  const isJson = response.headers.get("content-type") === "application/json";
  const answer = await (isJson ? response.json() : response.blob()).catch(unreachable);
  if (response.ok) return answer;
  if (response.status === 401 && key === undefined) dispatchEvent(new Event("locked"));
  const about = response.status === 413 && onlyFile ? `${onlyFile}: ` : "";
  throw new ApiError(isJson ? plainly(about + answer.error) : UNREACHABLE, response.status);
}

const get = (path, options) => request("GET", path, options);
const post = (path, body, options) => request("POST", path, { body, ...options });
const unlessGone = (error) => error.status === 404 || Promise.reject(error);
const soon = () => AbortSignal.timeout(PATIENCE_MS);

export const api = {
  unlock: (token) => post("unlock", { token }, { key: "" }),
  tryKey: (key) => get("gallery", { key }),
  gallery: () => get("gallery", { signal: soon() }),
  people: (name) => get("people", { query: { name } }),
  photos: (name) => get("photos", { query: { name } }),
  face: (id) => get(`photos/${id}/face`),
  removePhoto: (id) => request("DELETE", `photos/${id}`).catch(unlessGone),
  batch: {
    start: () => post("batches"),
    add: (id, photos) => post(`batches/${id}/photos`, photos),
    face: (id, photo, face) => get(`batches/${id}/photos/${photo}/faces/${face}`),
    groups: (id) => get(`batches/${id}/groups`),
    enroll: (id, query, choice) => post(`batches/${id}/enroll`, choice, { query }),
    drop: (id) => request("DELETE", `batches/${id}`, { keepalive: true }),
  },
  rename: (old, name, merge = false) => post("rename", { old, new: name, merge }),
  forget: (name) => post("forget", { name }),
  doctor: () => get("doctor"),
  identify: (photo, signal) => post("identify", [photo], { signal }),
  distances: (photo, signal) => post("distances", [photo], { signal }),
  preview: (photo, signal) => post("preview", [photo], { signal }),
  watch: (stream, frame, query) => post(`watch/${stream}`, frame, { query, signal: soon() }),
  pose: (frame) => post("pose", frame, { signal: soon() }),
  cameras: () => get("cameras", { signal: soon() }),
  cameraFrame: (name) => get(`cameras/${encodeURIComponent(name)}/frame`, { signal: soon() }),
  visits: (query) => get("visits", { query, signal: soon() }),
  visitFace: (id) => get(`visits/${id}/face`),
  labelVisit: (id, name) => post(`visits/${id}/label`, { name }),
  undoLabel: (id) => request("DELETE", `visits/${id}/label`),
  eraseVisit: (id) => request("DELETE", `visits/${id}`),
  lookalikes: () => get("lookalikes", { signal: soon() }),
  animals: () => get("animals"),
  animal: (photos, face, signal) => post("animal", photos, { query: { face }, signal }),
  animalCard: (photos, face) => post("animal/card", photos, { query: { face } }),
  spread: () => get("spread"),
  report: (name) => get(`reports/${name}`),
};
