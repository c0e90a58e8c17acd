// Calls to the server.
import { parameters } from "./route.js";

export class ApiError extends Error {
  constructor(message, status = 0, span = null) {
    super(message);
    Object.assign(this, { status, span });
  }
}

export const songPath = (id) => `songs/${encodeURIComponent(id)}`;

export const apiUrl = (path, values = {}) => `/api/${path}?${parameters(values)}`;

/** Get an answer, or post a file for one. */
export async function api(path, values = {}, { signal, file } = {}) {
  const options = file ? { method: "POST", body: file, headers: { "Content-Type": "application/octet-stream" } } : {};
  const response = await fetch(apiUrl(path, values), { signal, ...options }).catch(() => {
    throw new ApiError("The server did not answer. Is “modulo7 serve” still running?");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.error ?? `The server answered with status ${response.status}.`, response.status, body.span);
}

let known;

/** What the database holds and offers. Asked once, unless that fails. */
export function about() {
  known ??= api("about").catch((error) => {
    known = null;
    throw error;
  });
  return known;
}
