/** @import {Content} from "./dom.js" */
/** @import {Case, Change, Flag, Review, Session, Step} from "./types.js" */
import { h } from "./dom.js";
import { money, t, term } from "./language.js";
import { account, aside, define, quoted } from "./parts.js";
import { citation } from "./records.js";
import { caseHref } from "./route.js";

// Up to this many steps stand side by side on a wide screen.
const stepsAcross = 7;

/** @type {Record<string, string>} */
const icons = {
  request: "M4 2.5h5l3 3v8H4zM6.5 8h3M6.5 10.5h3",
  approval: "M8 7.5a2.3 2.3 0 1 0 0-4.6 2.3 2.3 0 0 0 0 4.6zM3.3 13.2c.5-4.4 8.9-4.4 9.4 0",
  no_approval: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  check: "M7 11a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM10 10l3.3 3.3",
  change: "M3 5.5h9.5L10 3M13 10.5H3.5L6 13",
  other_change: "M5.5 3 3 5.5 5.5 8M3 5.5h6.5a3.5 3.5 0 0 1 0 7H6",
  payment: "M2 4.5h12v7H2zM8 7a1 1 0 1 0 0 2 1 1 0 0 0 0-2z",
  more_payments: "M3.5 8h.1M8 8h.1M12.4 8h.1",
  master: "M3 3.5h10v9H3zM3 6.5h10M6.5 6.5v6",
};

/** @param {string} kind */
function icon(kind) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  path.setAttribute("d", icons[kind]);
  svg.append(path);
  return h("span.node", { "aria-hidden": "true" }, svg);
}

/**
 * @param {Review} review
 * @param {Session} session
 * @param {{controls: HTMLElement, outlet: HTMLElement}} reveal
 */
export function timelineCard({ timeline, case: file }, session, reveal) {
  const offsets = new Set(timeline.flatMap((step) => step.at.match(/(?<=\d:\d\d|\.\d{3}| \d\d)(Z|[+-]\d\d:\d\d)$/)?.[0] ?? []));
  const [shared = ""] = offsets.size === 1 ? offsets : [];
  const when = (/** @type {Step} */ { at, kind }) => {
    if (at) return term("word", shared && at.endsWith(shared) ? at.slice(0, -shared.length) : at);
    return term("untimed", kind, t("untimed.other"));
  };
  return h("section.card.stack", { id: "timeline", "aria-label": t("timeline.title") },
    h("div.row.spread", null, h("div.row", null, h("h2", null, t("timeline.title")), shared && aside(`UTC${shared.replace("Z", "")}`)), reveal.controls),
    reveal.outlet,
    h(`ol.timeline${timeline.length <= stepsAcross ? ".across" : ""}`, null, timeline.map((step) => {
      const [name, ...lines] = describe(step, file);
      return h(`li.step.${tone(step)}${step.exposed ? ".exposed" : ""}${step.kind === "no_approval" ? ".missing" : ""}`, { "data-step": step.kind },
        icon(step.kind),
        h("span.when", null, when(step)),
        h("div.what", null,
          h("h3", null, name),
          step.flags.length > 0 && h("ul.flags", null, step.flags.map((flag) => h("li", null, flagText(flag, file, session)))),
          step.order && !step.flags.some(({ id, fault }) => id === "R-02" && fault) && h("p.order", null, t(`order.${step.order}`)),
          lines.filter(Boolean).map((line) => h("p", null, line)),
          step.source_id && citation(step.source_id)),
        step.gap && h("span.gap", null, duration(step.gap)));
    })));
}

/** @param {Step} step */
function tone({ flags, kind }) {
  if (flags.some((flag) => flag.result !== "undetermined")) return "bad";
  if (flags.length > 0) return "warn";
  return kind === "change" ? "info.pivot" : "plain";
}

/**
 * @param {Flag} flag
 * @param {Case} file
 * @param {Session} session
 * @returns {Content}
 */
function flagText({ id, result, fault }, file, session) {
  if (id === "shared_account") {
    const cited = file.signals.find(({ name }) => name === id)?.source_ids ?? [];
    return t(cited.some((source) => source.startsWith(`${session.user_list}:`)) ? "fault.employee" : "fault.other_vendor");
  }
  if (!result) return term("fault", id, define(session.signals, id).title);
  const general = `${term("result", result)}: ${define(session.rules, id).title}`;
  return [term(fault || result === "fail" ? "fault" : "doubt", fault ?? id, general), " ", h("span.rule-id", null, id)];
}

/** @param {number} seconds */
function duration(seconds) {
  const [unit, size] = /** @type {const} */ ([["days", 86_400], ["hours", 3600], ["minutes", 60]]).find(([, size]) => seconds >= size) ?? ["seconds", 1];
  return t(`duration.${unit}`, { n: Math.round(seconds / size) });
}

/**
 * @param {boolean | undefined} clashes
 * @param {HTMLElement | ""} value
 */
const marked = (clashes, value) => (clashes && value ? h("mark", null, value) : value);

/** @param {string} text */
const remark = (text) => text && h("span.soft.remark", null, "“", quoted(text), "”");

/**
 * Returns a step's name, then its lines.
 * @param {Step} step
 * @param {Case} file
 * @returns {Content[]}
 */
function describe({ kind, index, flags, person_clash, account_clash }, file) {
  const by = (/** @type {string} */ role, /** @type {string} */ user) => user && [h("span.soft", null, t(`by.${role}`)), " ", marked(person_clash, quoted(user))];
  // Two accounts may differ in their bank alone.
  const number = (/** @type {string} */ text, /** @type {string} */ bank) =>
    text && h("span", null, marked(account_clash, account(text)), account_clash && bank && [" ", h("span.soft.bank", null, t("field.bank"), " ", quoted(bank))]);
  const accounts = (/** @type {Change} */ change) => [account(change.old_account) || t("word.none"), " → ", number(change.new_account, change.new_bank) || t("word.none")];
  switch (kind) {
    case "request":
      return [t("step.request"), by("requester", file.change.requested_by), remark(file.change.reason)];
    case "approval": {
      const approval = file.approvals[index];
      const name = [quoted(term("decision", approval.decision)) || t("field.decision"), approval.stage && h("span.stage", null, " · ", quoted(approval.stage))];
      return [name, by("approver", approval.decided_by), number(approval.account, approval.bank), remark(approval.note)];
    }
    case "check": {
      const check = file.evidence[index];
      const status = check.status === "verified" ? "" : quoted(term("check", check.status));
      return [t(check.status === "verified" ? "step.verified" : "step.check"), status && h("b.toned.warn", null, status), by("checker", check.verified_by), account(check.account)];
    }
    case "change":
      return [t("step.change"), by("keyer", file.change.changed_by), accounts(file.change)];
    case "other_change": {
      const other = file.related_changes[index];
      const restores = flags.some((flag) => flag.id === "reverted");
      return [t(restores ? "step.changedBack" : "step.otherChange"), by("keyer", other.changed_by), accounts(other), h("a", { href: caseHref(other.change_id) }, quoted(other.change_id))];
    }
    case "payment": {
      const payment = file.payments[index];
      const stopped = ["cancelled", "proposed"].includes(payment.status) && term("payment", payment.status);
      return [t("step.payment"), h("span.amount", null, money(payment.amount, payment.currency)), payment.account && ["→ ", account(payment.account)], stopped];
    }
    case "more_payments":
      return [t("step.morePayments", { n: index }), t("step.seeBelow")];
    case "master":
      return [t("step.master"), number(file.vendor.account, file.vendor.bank)];
    default:
      return [t("step.noApproval")];
  }
}
