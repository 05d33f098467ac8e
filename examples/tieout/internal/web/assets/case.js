/** @import {Case, Neighbours, Review, Route, Session} from "./types.js" */
import { Failure, get } from "./api.js";
import { conclusionCard, draftCard } from "./conclusion.js";
import { fill, h } from "./dom.js";
import { t, term } from "./language.js";
import { aside, card, chip, define, explanations, heading, mark, quoted, reasons, sentence, toneOf, verdict } from "./parts.js";
import { citations, recordsCard, settleCitations } from "./records.js";
import { caseHref, filterOf, href } from "./route.js";
import { actions, failureNotice } from "./states.js";
import { timelineCard } from "./timeline.js";
import { signInNotice } from "./user.js";

/**
 * @param {Route} route
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export async function caseView({ id, params }, session, signal) {
  const filter = filterOf(params);
  const back = h("a.small", { id: "back", href: href("cases", { ...filter, select: id }), "data-key": "KeyL" }, `← ${t("cases.title")}`);
  const closed = (/** @type {HTMLElement} */ why) => h("div.stack", { "data-view": "case" }, back, heading(quoted(id)), why);
  const nobody = signInNotice(session);
  if (nobody) return closed(nobody);

  const body = h("div.stack");
  /**
   * Full numbers are never in the address, so going back does not show them again.
   * @param {boolean} full
   * @param {HTMLElement} [news] what to tell the reviewer beside the form
   */
  async function open(full, news) {
    /** @type {Review} */
    const review = await get("case", { id, full }, signal);
    const focused = document.activeElement?.id;
    const cards = [findingsCard(review.case, session), draftCard(review.draft)];
    fill(body,
      title(id, review, session),
      timelineCard(review, session, revealButton(review, full, open)),
      h("div.case-body", null,
        h("div.stack", null, review.draft ? cards.toReversed() : cards),
        conclusionCard(id, review, news, (news) => open(full, news))),
      recordsCard(id, review, full));
    settleCitations(body);
    if (focused) document.getElementById(focused)?.focus();
  }
  try {
    const [neighbours] = await Promise.all([get("neighbours", { id, ...filter }, signal).catch(() => null), open(false)]);
    return h("div.stack", { "data-view": "case" }, h("div.row.spread", null, back, neighbours && stepper(neighbours, filter)), body);
  } catch (error) {
    if (error instanceof Failure && ["permission_denied", "not_found"].includes(error.kind)) {
      return closed(failureNotice(error, error.kind === "permission_denied" && h("p", null, t("case.refused"))));
    }
    throw error;
  }
}

/**
 * @param {Neighbours} neighbours
 * @param {Record<string, string>} filter
 */
function stepper({ previous, next, number, total }, filter) {
  const link = (/** @type {string} */ name, /** @type {string} */ id, /** @type {string} */ key) =>
    h("a.button", { id: `${name}-case`, href: id !== "" && caseHref(id, filter), "aria-disabled": id === "", "data-key": key }, t(`case.${name}`));
  return h("nav.row", { "aria-label": t("cases.title") },
    number > 0 && h("span.soft.small", null, t("case.place", { number, total })), link("previous", previous, "KeyK"), link("next", next, "KeyJ"));
}

/**
 * @param {string} id
 * @param {Review} review
 * @param {Session} session
 */
function title(id, { case: { row }, conclusions }, session) {
  const standing = conclusions.at(-1);
  const name = (/** @type {string} */ id) => (id in row.rules ? `${id} ${term("result", row.rules[id])}` : define(session.signals, id).title);
  const points = reasons(row).map(({ id, text }) => [h("dt", null, name(id)), h("dd", null, sentence(text))]);
  return h("div.stack.tight", null,
    h("div.row", { id: "headline" }, heading(quoted(id)), verdict("status", row.status), row.synthetic && chip("info", t("word.synthetic")),
      standing && [h("span.soft.small", null, t("conclusion.title")), standing.stale ? chip("warn", t("review.stale")) : verdict("conclusion", standing.conclusion)]),
    row.vendor_id && h("p.row", { id: "vendor" }, row.vendor_name && h("b", null, quoted(row.vendor_name)), h("span.soft", null, quoted(row.vendor_id)),
      h("a.small", { id: "same-vendor", href: href("cases", { q: row.vendor_id, select: id }) }, t("case.sameVendor"))),
    h(`div.notice.${toneOf(row.status)}`, { id: "reason" }, points.length > 0 ? h("dl.facts", null, points) : row.reason));
}

/**
 * @param {Review} review
 * @param {boolean} full
 * @param {(full: boolean) => Promise<void>} open
 */
function revealButton(review, full, open) {
  const [controls, outlet] = [h("div.row"), h("div.outlet")];
  const onclick = () => actions(controls, outlet)(() => open(!full));
  if (review.bar !== "not_reviewer") {
    fill(controls, full && aside(t("reveal.logged")), h("button", { id: "reveal", onclick }, t(full ? "reveal.hide" : "reveal.show")));
  }
  return { controls, outlet };
}

/**
 * @param {Case} file
 * @param {Session} session
 */
function findingsCard({ rules, signals }, session) {
  /**
   * @param {HTMLElement} symbol
   * @param {import("./dom.js").Content} name
   * @param {{detail: string, source_ids: string[]}} finding
   * @param {string} description
   */
  const item = (symbol, name, { detail, source_ids }, description) => h("li.finding", null, symbol,
    h("div.stack", null, h("div.row", { title: description }, name), h("p.small", null, sentence(detail)), citations(source_ids)));
  return card("findings", t("case.findings"),
    h("ul.divided", null,
      rules.map((finding) => {
        const rule = define(session.rules, finding.rule_id);
        const name = [h("b", null, h("span.soft", null, rule.id), " ", rule.title), finding.result !== "pass" && verdict("result", finding.result)];
        return item(mark(finding.result), name, finding, rule.description);
      }),
      signals.toSorted((a, b) => Number(b.escalates) - Number(a.escalates)).map((raised) => {
        const signal = define(session.signals, raised.name);
        const tone = raised.escalates ? "warn" : "info";
        const name = [h("b", null, signal.title), chip(tone, term("signal", raised.escalates ? "escalates" : "informs"))];
        return item(h(`span.mark.${tone}`, { "aria-hidden": "true" }, raised.escalates ? "!" : "i"), name, raised, signal.description);
      })),
    explanations(t("overview.explainRules"), session.rules));
}
