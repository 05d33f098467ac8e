import { language } from "./language.js";

const token = new URLSearchParams(location.search).get("token");

/** A refusal by the server, or the lack of an answer. */
export class Failure extends Error {
  /**
   * @param {string} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** The user whom a learner chose on training data. */
export const declaredUser = () => sessionStorage.getItem("user") ?? "";

/** @param {string} user */
export const declareUser = (user) => sessionStorage.setItem("user", user);

/** @typedef {Record<string, string | number | boolean>} Query */

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 */
async function request(path, query, options) {
  const entries = Object.entries({ ...query, lang: language(), as: declaredUser() }).filter(([, value]) => value !== "");
  const params = new URLSearchParams(entries.map(([key, value]) => [key, String(value)]));
  const response = await fetch(`api/${path}?${params}`, { ...options, headers: { Authorization: `Bearer ${token}` } }).catch(offline);
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({ kind: "unavailable", message: response.statusText }));
  throw new Failure(failure.kind, failure.message);
}

/** @returns {never} */
function offline() {
  throw new Failure("offline", "");
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export const get = async (path, query = {}, signal) => (await request(path, query, { signal })).json().catch(offline);

/**
 * @param {string} path
 * @param {object} body
 */
export const post = async (path, body) => (await request(path, {}, { method: "POST", body: JSON.stringify(body) })).json().catch(offline);

/**
 * Saves a reply as a file, once all of it has arrived.
 * @param {string} path
 * @param {Query} query
 * @param {string} name
 */
export async function download(path, query, name) {
  const file = await (await request(path, query, {})).blob().catch(() => {
    throw new Failure("interrupted", "");
  });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
