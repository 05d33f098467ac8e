// The pieces that views are made of.
/** @import {Content} from "./dom.js" */
/** @import {Definition, Paging, Row, Stamp} from "./types.js" */
import { h } from "./dom.js";
import { count, moment, t, term } from "./language.js";

/** @type {Record<string, string>} */
const tones = {
  normal: "good", pass: "good", no_exception: "good",
  review: "warn", undetermined: "warn", follow_up: "warn", not_tested: "warn", partial: "warn",
  error: "bad", fail: "bad", exception: "bad",
};

/** @param {string} word a status, result or conclusion */
export const toneOf = (word) => tones[word] ?? "plain";

/**
 * @param {string} tone
 * @param {string} text
 */
export const chip = (tone, text) => h(`span.chip.${tone}`, null, text);

/**
 * @param {string} group
 * @param {string} word
 */
export const verdict = (group, word) => chip(toneOf(word), term(group, word));

/** @type {Record<string, string>} */
const symbols = { pass: "✓", fail: "✕", undetermined: "?", not_tested: "○", not_applicable: "–" };

/**
 * A rule's result, told by its shape as well as its colour.
 * @param {string} result
 */
export function mark(result) {
  const label = term("result", result);
  return h(`span.mark.${toneOf(result)}`, { role: "img", title: label, "aria-label": label }, symbols[result]);
}

/**
 * @param {Definition[]} definitions
 * @param {string} id
 */
export const define = (definitions, id) => definitions.find((definition) => definition.id === id) ?? { id, title: id, description: "" };

/**
 * @param {string} label
 * @param {Definition[]} definitions
 */
export const explanations = (label, definitions) => h("details", null, h("summary", null, label),
  h("ul.stack.tight.small", null, definitions.map(({ title, description }) => h("li", null, h("b", null, title), h("p.soft", null, description)))));

/**
 * @param {string} id
 * @param {string} title
 * @param {...Content} content
 */
export const card = (id, title, ...content) => h("section.card.stack", { id, "aria-label": title }, h("h2", null, title), ...content);

/** @param {...Content} content */
export const aside = (...content) => h("p.soft.small", null, ...content);

/**
 * @param {string} tone
 * @param {string} title
 * @param {...Content} content
 */
export const notice = (tone, title, ...content) => h(`div.notice.stack.tight.${tone}`, null, h("strong", null, title), ...content);

/** @param {...Content} content */
export const heading = (...content) => h("h1", { tabindex: -1 }, ...content);

/**
 * Text from an export or a person. Its direction marks cannot reorder what surrounds it.
 * @param {string} text
 */
export const quoted = (text) => text && h("bdi", null, text);

/**
 * A finding's sentence, in which a date or an id does not break at its hyphens.
 * @param {string} text
 */
export const sentence = (text) => h("bdi", null, text.split(/(\b\w{1,8}(?:-\w{1,8}){1,3}\b)/).map((part, i) => (i % 2 ? h("span.nowrap", null, part) : part)));

/**
 * Splits a row's reason, "ID: sentence ID: sentence", at the rules and signals that it names.
 * @param {Row} row
 */
export function reasons({ reason, rules, signals }) {
  const starts = [...Object.keys(rules).filter((id) => !["pass", "not_applicable"].includes(rules[id])), ...signals]
    .map((id) => ({ id, at: ` ${reason}`.indexOf(` ${id}: `) })).filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at);
  return starts.map(({ id, at }, i) => ({ id, text: reason.slice(at + `${id}: `.length, starts[i + 1]?.at).trim() }));
}

/** @param {string} id */
export const source = (id) => id && h("span.source", null, id);

/** @param {string} number */
export const account = (number) => number && h("bdi.account", null, number);

/** @param {Stamp} stamp */
export const byline = (stamp) => h("span.soft.small", null, quoted(stamp.by), " · ", moment(stamp.at));

/**
 * @param {string} label
 * @param {Content} control
 */
export const field = (label, control) => h("label.field", null, h("span", null, label), control);

/** @param {[string, Content][]} pairs those with no value are left out */
export const facts = (pairs) => h("dl.facts", null, pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", null, name), h("dd", null, value)]));

/**
 * A bar of parts. What they leave of the total stays empty.
 * @param {[tone: string, size: number][]} parts
 * @param {number} total
 */
export function meter(parts, total) {
  const rest = total - parts.reduce((sum, [, size]) => sum + size, 0);
  return h("span.meter", { "aria-hidden": "true" }, [...parts, /** @type {[string, number]} */ (["rest", rest])].map(([tone, size]) => {
    const part = h(`span.${tone}`);
    part.style.flexGrow = String(size);
    return size > 0 && part;
  }));
}

/**
 * @template T
 * @typedef {[label: string, cell: (item: T) => Content, kind?: string]} Column
 */

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} items
 * @param {(item: T) => import("./dom.js").Attributes} [rowAttributes]
 */
export function table(columns, items, rowAttributes) {
  const row = (/** @type {T} */ item) => h("tr", rowAttributes?.(item), columns.map(([label, cell, kind = ""]) => {
    const content = cell(item);
    return h(`td.${kind}${content ? "" : ".blank"}`, { "data-label": label }, h("div", null, content));
  }));
  return h("div.scroll", null, h("table", null,
    h("thead", null, h("tr", null, columns.map(([label, , kind = ""]) => h(`th.${kind}`, { scope: "col" }, label)))),
    h("tbody", null, items.map(row))));
}

/**
 * @param {string} id
 * @param {Paging} paging
 * @param {(page: number) => void} go
 */
export function pager(id, { page, size, total }, go) {
  const last = Math.ceil(total / size);
  const step = (/** @type {string} */ name, /** @type {number} */ to) => {
    const possible = to >= 1 && to <= last && to !== page;
    return h("button", { id: `${id}-${name}`, type: "button", "aria-disabled": !possible, onclick: () => possible && go(to) }, t(`page.${name}`));
  };
  const number = /** @type {HTMLInputElement} */ (h("input", {
    id: `${id}-number`, type: "number", min: 1, max: last, value: page, "aria-label": t("page.number"), onchange: () => go(Number(number.value)),
  }));
  return last > 1 && h("nav.pager.row.spread", { "aria-label": t("page.pages") },
    aside(t("page.range", { from: (page - 1) * size + 1, to: Math.min(page * size, total), total })),
    h("div.row", null, step("previous", page - 1), number, h("span.soft", null, `/ ${count(last)}`), step("next", page + 1)));
}
