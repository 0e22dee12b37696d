// The token, and calls to the server.
import { word } from "./words.js";

const PATIENCE_MS = 60_000;
const FAILURES = {
  401: "page.failures.token",
  403: "page.failures.forbidden",
  404: "page.failures.gone",
  409: "page.failures.conflict",
  410: "page.failures.gone",
  429: "page.failures.too_many",
};

// The token arrives in the fragment, which no server or log sees, and then leaves the address bar.
const arrived = new URLSearchParams(location.hash.slice(1)).get("token");
if (arrived) {
  sessionStorage.setItem("token", arrived);
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());
const token = sessionStorage.getItem("token");

/** The token's claims. They only choose the view: the server checks the token on every call. */
export function claims() {
  try {
    const bytes = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (c) => c.charCodeAt(0))));
  } catch {
    return null;
  }
}

/** A call that failed. Unless the server `refused` it, it may have been carried out all the same. */
export class Failure extends Error {
  constructor(status, cause = "") {
    const refused = status >= 400 && status < 500;
    super(word(refused ? (FAILURES[status] ?? "page.failures.refused") : "page.failures.no_reply", { cause }));
    Object.assign(this, { status, refused });
  }
}

export async function post(path, body) {
  let response, reply;
  try {
    response = await fetch(path, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    reply = await response.json();
  } catch {
    throw new Failure(response?.status, response?.statusText);
  }
  if (!response.ok) throw new Failure(response.status, reply.error ?? response.statusText);
  return reply;
}

export function newId() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}
