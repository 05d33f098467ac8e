/** @import {Content} from "./dom.js" */
/** @import {Case, Change, Flag, Review, Session, Step} from "./types.js" */
import { h } from "./dom.js";
import { money, t, term } from "./language.js";
import { account, aside, define, quoted } from "./parts.js";
import { citation } from "./records.js";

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
    return term("untimed", kind) === kind ? t("untimed.other") : term("untimed", kind);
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
          lines.filter(Boolean).map((line) => h("p", null, line)),
          step.order && h("p.order", null, t(`order.${step.order}`)),
          h("ul.flags", null, step.flags.map((flag) => h("li", null, flagText(flag, session)))),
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
 * @param {Session} session
 */
function flagText({ id, result }, session) {
  if (!result) return term("fault", define(session.signals, id).title);
  const fault = result === "fail" ? term("fault", id) : id;
  return fault === id ? `${id} ${term("result", result)}: ${define(session.rules, id).title}` : `${id} ${fault}`;
}

/** @param {number} seconds */
function duration(seconds) {
  const [unit, size] = /** @type {const} */ ([["days", 86_400], ["hours", 3600], ["minutes", 60]]).find(([, size]) => seconds >= size) ?? ["seconds", 1];
  return t(`duration.${unit}`, { n: Math.round(seconds / size) });
}

/** @param {string} user */
const by = (user) => user && [h("span.soft", null, t("timeline.by")), " ", quoted(user)];

/** @param {Change} change */
const accounts = (change) => [account(change.old_account) || t("word.none"), " → ", account(change.new_account) || t("word.none")];

/**
 * Returns a step's name, then its lines.
 * @param {Step} step
 * @param {Case} file
 * @returns {Content[]}
 */
function describe({ kind, index, flags }, file) {
  switch (kind) {
    case "request":
      return [t("step.request"), by(file.change.requested_by), quoted(file.change.reason)];
    case "approval": {
      const approval = file.approvals[index];
      return [quoted(term("decision", approval.decision)) || t("field.decision"), by(approval.decided_by), quoted(approval.stage), account(approval.account)];
    }
    case "check": {
      const check = file.evidence[index];
      return [t("step.check"), quoted(term("check", check.status)), by(check.verified_by), account(check.account)];
    }
    case "change":
      return [t("step.change"), by(file.change.changed_by), accounts(file.change)];
    case "other_change": {
      const other = file.related_changes[index];
      const restores = flags.some((flag) => flag.id === "reverted");
      return [t(restores ? "step.changedBack" : "step.otherChange"), by(other.changed_by), accounts(other), quoted(other.change_id)];
    }
    case "payment": {
      const payment = file.payments[index];
      const stopped = ["cancelled", "proposed"].includes(payment.status) && term("payment", payment.status);
      return [t("step.payment"), h("span.amount", null, money(payment.amount, payment.currency)), payment.account && ["→ ", account(payment.account)], stopped];
    }
    case "more_payments":
      return [t("step.morePayments", { n: index }), t("step.seeBelow")];
    case "master":
      return [t("step.master"), account(file.vendor.account)];
    default:
      return [t("step.noApproval")];
  }
}
