/** @import {Route} from "./types.js" */

/** @returns {Route} what "#/view?id=...&..." names */
export function currentRoute() {
  const [, view = "", query = ""] = location.hash.match(/^#\/(\w*)\??(.*)$/) ?? [];
  const params = new URLSearchParams(query);
  return { view: view || "overview", id: params.get("id") ?? "", params };
}

/**
 * @param {string} view
 * @param {Record<string, string | number>} params blank ones are left out
 */
export function href(view, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value !== "").map(([key, value]) => [key, String(value)])));
  return `#/${view}${query && "?"}${query}`;
}

/**
 * The filter that a list passes on to its cases, and they back to it.
 * @param {URLSearchParams} params
 */
export const filterOf = (params) => Object.fromEntries(["q", "status", "rule", "result", "signal"].map((key) => [key, params.get(key) ?? ""]));

/**
 * The name under which a change is reviewed.
 * @param {string} changeID
 */
export const caseName = (changeID) => changeID || "(blank)";

/**
 * @param {string} changeID
 * @param {Record<string, string>} filter
 */
export const caseHref = (changeID, filter = {}) => href("case", { id: caseName(changeID), ...filter });

/** Shows the current view again, from the data as it is now. */
export const refresh = () => dispatchEvent(new Event("hashchange"));
