/** @import {Gap, Overview, Page, Route, Session, Summary, Unlogged} from "./types.js" */
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { drawsCard } from "./draw.js";
import { count, t, term } from "./language.js";
import { account, aside, card, chip, define, explanations, heading, meter, notice, pager, quoted, source, table, toneOf, verdict } from "./parts.js";
import { exportCard, progressCard } from "./period.js";
import { href } from "./route.js";
import { region, state } from "./states.js";
import { signInNotice } from "./user.js";

/**
 * @param {Route} _route
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export async function overviewView(_route, session, signal) {
  /** @type {Overview} */
  const overview = await get("overview", {}, signal);
  const period = overview.from && overview.to && `${overview.from} – ${overview.to}`;
  return h("div.stack", { "data-view": "overview" },
    h("div", null, heading(t("overview.heading")), h("p.soft", null, period && `${period} · `, t("overview.folder"), " ", quoted(session.folder))),
    unloggedNotice(overview),
    signInNotice(session),
    counts(overview.summary),
    overview.summary.total === 0
      ? state("empty", t("empty.population"), aside(t("empty.populationHelp")))
      : h("div.halves", null, rulesChart(overview, session), signalsChart(overview, session)),
    h("div.halves", null, progressCard(overview, session), exportCard(session)),
    coverageCard(overview.coverage, session),
    drawsCard(overview.draws),
    inputsCard(overview));
}

/** @param {Overview} overview */
function unloggedNotice({ unlogged, coverage }) {
  const gap = coverage.find(({ subject }) => subject === "completeness");
  if (unlogged.total === 0) {
    const [tone, key] = gap ? ["plain", "unlogged.unknown"] : ["good", "unlogged.none"];
    return h(`p.notice.${tone}`, { id: "unlogged" }, h("strong", null, t(key)), " ", gap ? gap.reason : t("unlogged.noneHelp"));
  }
  const list = h("div.stack.tight");
  const show = region(list);
  /** @returns {import("./dom.js").Content} */
  const rows = (/** @type {Page<Unlogged>} */ page) => [
    table([
      [t("field.vendor"), (u) => [quoted(u.vendor_name), " ", h("span.soft", null, quoted(u.vendor_id))]],
      [t("field.difference"), (u) => term("unlogged", u.kind)],
      [t("field.account"), (u) => account(u.account)],
      [t("field.source"), (u) => source(u.source_id)],
    ], page.items),
    pager("unlogged", page, (number) => show(async (signal) => rows(await get("unlogged", { page: number }, signal)))),
  ];
  return h("section", { id: "unlogged" },
    notice("bad", t("unlogged.title", { n: unlogged.total }), h("p", null, t("unlogged.help")), fill(list, rows(unlogged))));
}

/** @param {Summary} summary */
function counts(summary) {
  return h("div.counts", null, Object.entries(summary).map(([name, n]) => {
    const link = name !== "valid" && href("cases", { status: name === "total" ? "" : name });
    return h(`${link ? "a" : "div"}.card.count.${n > 0 ? toneOf(name) : ""}`, { id: `count-${name}`, href: link },
      h("span", null, t(`status.${name}`)), h("b", null, count(n)), h("span.soft.small", null, t(`count.${name}`)));
  }));
}

/**
 * @param {Overview} overview
 * @param {Session} session
 */
function rulesChart({ tally, summary }, session) {
  const fillOf = (/** @type {string} */ result) => (result === "not_tested" ? "hatched" : toneOf(result));
  return card("rules", t("overview.rules"), session.rules.map((rule) => {
    const tallied = tally.rules[rule.id] ?? {};
    const results = ["pass", "fail", "undetermined", "not_tested", "not_applicable"].filter((result) => tallied[result] > 0);
    return h("div.stack.tight", null,
      h("p", { title: rule.description }, h("span.soft", null, rule.id), " ", rule.title),
      meter(results.map((result) => [fillOf(result), tallied[result]]), summary.total),
      h("div.row", null, results.map((result) =>
        h(`a.key.${fillOf(result)}`, { href: href("cases", { rule: rule.id, result }) }, t(`result.${result}`), " ", h("b", null, count(tallied[result]))))));
  }), explanations(t("overview.explainRules"), session.rules));
}

/**
 * @param {Overview} overview
 * @param {Session} session
 */
function signalsChart({ tally, coverage }, session) {
  const most = Math.max(1, ...Object.values(tally.signals));
  const escalates = (/** @type {{id: string}} */ signal) => session.escalate.includes(signal.id);
  const ordered = [...session.signals.filter(escalates), ...session.signals.filter((signal) => !escalates(signal))];
  return card("signals", t("overview.signals"),
    h("div", null, ordered.map((signal) => {
      const n = tally.signals[signal.id] ?? 0;
      const untested = n === 0 && coverage.some((gap) => gap.subject === signal.id && gap.state === "not_tested");
      return h(n > 0 ? "a.signal-bar" : "div.signal-bar", { href: n > 0 && href("cases", { signal: signal.id }), title: signal.description },
        h(n > 0 ? "span" : "span.soft", null, signal.title),
        meter([[escalates(signal) ? "warn" : "info", n]], most),
        n > 0 ? h("b.number", null, count(n)) : h("span.number.soft.small", null, untested ? t("result.not_tested") : "0"));
    })),
    h("div.row", null, h("span.key.warn", null, t("signal.escalates")), h("span.key.info", null, t("signal.informs"))),
    explanations(t("overview.explainSignals"), ordered));
}

/**
 * @param {Gap[]} coverage
 * @param {Session} session
 */
function coverageCard(coverage, session) {
  const title = (/** @type {string} */ id) => define([...session.rules, ...session.signals], id).title;
  return card("coverage", t("coverage.title"), coverage.length === 0
    ? h("p.soft", null, t("coverage.full"))
    : table([
      [t("coverage.subject"), (gap) => h("b", null, term("subject", title(gap.subject)))],
      [t("field.status"), (gap) => [verdict("gap", gap.state), gap.count && ` ${count(gap.count)}`], "nowrap"],
      [t("field.reason"), (gap) => [gap.reason, gap.source_ids && h("div.row.close", null, gap.source_ids.map(source))]],
      [t("coverage.fix"), (gap) => gap.fix, "soft"],
    ], coverage));
}

/** @param {Overview} overview */
function inputsCard({ sources, test_run_id }) {
  return card("inputs", t("inputs.title"),
    table([
      [t("inputs.file"), (input) => quoted(input.file)],
      ["SHA-256", (input) => h("span.source", { title: input.sha256 }, `${input.sha256.slice(0, 16)}…`)],
      [t("inputs.read"), (input) => count(input.rows_read), "number"],
      [t("inputs.used"), (input) => count(input.rows_used), "number"],
      [t("inputs.skipped"), (input) => count(input.rows_skipped), "number"],
      [t("inputs.unreadable"), (input) => (input.rows_unreadable > 0 ? chip("bad", count(input.rows_unreadable)) : "0"), "number"],
    ], sources),
    aside(t("field.run"), " ", source(test_run_id)));
}
