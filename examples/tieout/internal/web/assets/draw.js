// Stored samples: the list on the overview, and one draw.
/** @import {Draw, DrawReply, Route, Session} from "./types.js" */
import { get } from "./api.js";
import { h } from "./dom.js";
import { count, moment, money, t, term } from "./language.js";
import { aside, card, facts, heading, pager, quoted, source, table, verdict } from "./parts.js";
import { caseHref, caseName, href, refresh } from "./route.js";

/** @param {Draw} draw */
const method = (draw) => term("method", draw.method) + (draw.currency ? ` (${draw.currency})` : "");

/** @param {Draw} draw */
const drawn = (draw) => [moment(draw.drawn_at), " · ", quoted(draw.drawn_by) || t("draw.unnamed")];

/** @param {Draw[]} draws */
export function drawsCard(draws) {
  if (draws.length === 0) {
    return card("draws", t("draw.list"), h("p.soft", null, t("draw.none")), h("code.command", null, 'tieout sample draw DIR --size 25 --seed "TEXT"'));
  }
  return card("draws", t("draw.list"), aside(t("draw.every")), table([
    [t("draw.title"), (draw) => h("a", { href: href("draw", { id: draw.draw_id }) }, draw.draw_id)],
    [t("draw.method"), method],
    [t("draw.seed"), (draw) => quoted(draw.seed)],
    [t("draw.drawn"), drawn],
    [t("draw.selected"), (draw) => `${count(draw.row_count)} / ${count(draw.population_size)}`, "number"],
    [t("status.review"), (draw) => count(draw.review_count), "number"],
  ], draws));
}

/**
 * @param {Route} route
 * @param {Session} _session
 * @param {AbortSignal} signal
 */
export async function drawView(route, _session, signal) {
  const query = Object.fromEntries(route.params);
  /** @type {DrawReply} */
  const { draw, evaluation, rows, excluded } = await get("draw", query, signal);
  const go = (/** @type {string} */ list) => (/** @type {number} */ page) => {
    history.replaceState(null, "", href("draw", { ...query, [list]: page }));
    refresh();
  };
  const link = (/** @type {{change_id: string}} */ row) => h("a", { href: caseHref(row.change_id) }, quoted(caseName(row.change_id)));
  // Rounding down would claim more than the sample shows.
  const limit = `${Math.ceil(Math.min(1, evaluation.upper_limit) * 10_000 - 1e-8) / 100}%`;
  /** @type {import("./parts.js").Column<DrawReply["rows"]["items"][0]>[]} */
  const amounts = [[t("field.amount"), (row) => money(row.amount ?? ""), "number"], [t("draw.hits"), (row) => count(row.hits ?? 0), "number"]];
  return h("div.stack", { "data-view": "draw" },
    h("a.small", { href: href("overview") }, `← ${t("overview.title")}`),
    heading(`${t("draw.title")} ${draw.draw_id}`),
    h("div.halves", null,
      card("draw-facts", t("draw.how"), facts([
        [t("draw.method"), method(draw)],
        [t("draw.seed"), quoted(draw.seed)],
        [t("draw.selected"), `${count(draw.row_count)} / ${count(draw.population_size)}`],
        [t("draw.strata"), draw.strata?.map((s) => `${term("status", s.name)} ${count(s.sample_size)} / ${count(s.population_size)}`).join(" · ")],
        [t("draw.total"), draw.amounts && money(draw.amounts.total, draw.currency)],
        [t("draw.interval"), draw.amounts && money(draw.amounts.interval, draw.currency)],
        [t("draw.drawn"), drawn(draw)],
        [t("draw.hash"), source(draw.population_hash)],
        [t("field.run"), source(draw.test_run_id)],
      ])),
      card("evaluation", t("draw.shows"),
        h("p.figure", null, h("b", null, `≤ ${limit}`)),
        h("p", null, t(draw.amounts ? "draw.limitMoney" : "draw.limit",
          { n: evaluation.deviations, size: evaluation.sample_size, limit, distribution: term("distribution", evaluation.distribution) })),
        aside(t("draw.basis"), draw.method === "systematic" && ` ${t("draw.systematic")}`),
        draw.amounts && draw.amounts.unpaid_changes + draw.amounts.other_currency_payments > 0 && aside(t("draw.uncovered", { changes: draw.amounts.unpaid_changes, payments: draw.amounts.other_currency_payments })))),
    card("drawn", t("draw.rows"), table([
      [t("field.change"), link, "nowrap"],
      [t("field.vendor"), (row) => quoted(row.vendor_name || row.vendor_id)],
      [t("draw.statusThen"), (row) => verdict("status", row.status)],
      [t("field.source"), (row) => source(row.source_id)],
      ...(draw.amounts ? amounts : []),
    ], rows.items), pager("drawn", rows, go("page"))),
    excluded.total > 0 && card("excluded", t("draw.excluded"), aside(t("draw.excludedHelp")), table([
      [t("field.change"), link, "nowrap"],
      [t("field.reason"), (e) => [term("excluded", e.why), " ", quoted(e.payment_id ?? ""), e.amount && ` (${money(e.amount)})`]],
      [t("field.source"), (e) => source(e.source_id)],
    ], excluded.items), pager("excluded", excluded, go("excluded"))));
}
