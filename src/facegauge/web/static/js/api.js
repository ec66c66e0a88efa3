// The HTTP API, as the page uses it. See docs/reference/http-api.md.

import { currentKey } from "./key.js";
import { sentence } from "./words.js";

const UNREACHABLE = "facegauge is not answering. Check that it is still running on the computer.";

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(method, path, query = {}, body = undefined) {
  const headers = { "x-api-key": (currentKey() ?? "").replace(/[^ -~]/g, "?") };
  if (Array.isArray(body)) {
    const form = new FormData();
    for (const file of body) form.append("file", file, file.name ?? "camera");
    body = form;
  } else if (body?.constructor === Object) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(body);
  }
  const address = `/api/${path}?${new URLSearchParams(query)}`;
  const response = await fetch(address, { method, headers, body }).catch(() => {
    throw new ApiError(UNREACHABLE, 0);
  });
  const isJson = response.headers.get("content-type") === "application/json";
  if (response.ok) return isJson ? response.json() : response.blob();
  if (response.status === 401) dispatchEvent(new Event("locked"));
  const cause = isJson ? (await response.json()).error : UNREACHABLE;
  throw new ApiError(sentence(cause), response.status);
}

export const api = {
  gallery: () => request("GET", "gallery"),
  people: () => request("GET", "people"),
  photos: (name) => request("GET", "photos", { name }),
  face: (id) => request("GET", `photos/${id}/face`),
  removePhoto: (id) => request("DELETE", `photos/${id}`),
  enroll: (name, photos) => request("POST", "enroll", { name }, photos),
  rename: (old, name, merge = false) => request("POST", "rename", {}, { old, new: name, merge }),
  forget: (name) => request("POST", "forget", {}, { name }),
  doctor: () => request("GET", "doctor"),
  identify: (photo) => request("POST", "identify", {}, [photo]),
  distances: (photo) => request("POST", "distances", {}, photo),
  preview: (photo) => request("POST", "preview", {}, [photo]),
  watch: (stream, frame, options) => request("POST", `watch/${stream}`, options, frame),
  pose: (frame) => request("POST", "pose", {}, frame),
  animals: () => request("GET", "animals"),
  animal: (photos) => request("POST", "animal", {}, photos),
  animalCard: (photos) => request("POST", "animal/card", {}, photos),
  spread: () => request("GET", "spread"),
  report: (name) => request("GET", `reports/${name}`),
};
