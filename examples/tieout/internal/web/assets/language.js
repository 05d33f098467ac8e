import { words } from "./words.js";

/** @returns {"en" | "ko"} */
export const language = () => ((localStorage.getItem("language") ?? navigator.language).startsWith("ko") ? "ko" : "en");

export const switchLanguage = () => localStorage.setItem("language", language() === "ko" ? "en" : "ko");

/**
 * Returns a phrase in the reader's language. "{n}" takes a value, and
 * "{n|one|many}" picks a word by it.
 * @param {string} key
 * @param {Record<string, string | number>} values
 */
export function t(key, values = {}) {
  return words[key][language() === "ko" ? 1 : 0].replace(/\{(\w+)(?:\|(.*?)\|(.*?))?\}/g, (_, name, one, many) => {
    const value = values[name];
    if (one !== undefined) return value === 1 ? one : many;
    return typeof value === "number" ? count(value) : value;
  });
}

/**
 * Translates a word of the data if it is a known one, and else keeps it.
 * @param {string} group
 * @param {string} word
 * @param {string} unknown what stands for any other word
 */
export const term = (group, word, unknown = word) => (Object.hasOwn(words, `${group}.${word}`) ? t(`${group}.${word}`) : unknown);

/** @param {number} n */
export const count = (n) => n.toLocaleString("en-US");

/**
 * Groups an exact decimal's digits without making it a float.
 * @param {string} amount
 * @param {string} currency
 */
export function money(amount, currency = "") {
  if (amount === "") return t("word.unreadable");
  return `${amount.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en-US"))} ${currency}`.trim();
}

/**
 * Writes a time of the ledger in the reader's zone, and names the zone.
 * @param {string} instant
 */
export function moment(instant) {
  const date = new Date(instant);
  const zone = new Intl.DateTimeFormat("en-US", { timeZoneName: "short" }).formatToParts(date).at(-1)?.value;
  return `${date.toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" })} ${zone}`;
}
