/** @import {Cases, ReviewState, Route, Session} from "./types.js" */
import { get } from "./api.js";
import { createControls } from "./create.js";
import { all, announce, h } from "./dom.js";
import { t, term } from "./language.js";
import { aside, chip, define, field, heading, mark, pager, quoted, reasons, sentence, table, verdict } from "./parts.js";
import { caseHref, caseName, filterOf, href } from "./route.js";
import { region, state } from "./states.js";

const typingPauseMillis = 250;

/**
 * The filters stay in place while the list loads, so that typing is never interrupted.
 * @param {Route} route
 * @param {Session} session
 */
export async function casesView(route, session) {
  const results = h("div.stack", { id: "results" });
  const show = region(results);
  const filters = filterForm(session, filterOf(route.params));

  /** @param {{page?: string | number, select?: string}} place */
  const list = ({ page = "", select = "" }) => show(async (signal) => {
    const filter = filterOf(new URLSearchParams(/** @type {string[][]} */ ([...new FormData(filters)])));
    if (results.isConnected) history.replaceState(null, "", href("cases", { ...filter, page, select }));
    /** @type {Cases} */
    const cases = await get("cases", { ...filter, page, select }, signal);
    const counted = t(cases.total === cases.summary.total ? "cases.all" : "cases.matching", { n: cases.total, total: cases.summary.total });
    announce(counted);
    if (cases.summary.total === 0) return state("empty", t("empty.population"), aside(t("empty.populationHelp")));
    if (cases.total === 0) return state("empty", t("cases.none"), h("button", { id: "clear", onclick: () => showAll("") }, t("cases.clear")));
    return h("div.card.stack.cases", null,
      h("div.row.spread.small", null, h("b", { id: "counted" }, counted), legend()),
      caseTable(cases, session, filter, select),
      pager("cases", cases, (page) => list({ page }).then(() => results.scrollIntoView())));
  });

  /** @param {string} select */
  async function showAll(select) {
    for (const control of /** @type {HTMLInputElement[]} */ (all("[name]", filters))) control.value = "";
    await list({ select });
    all(".selected a", results)[0]?.focus();
  }

  let pause = 0;
  filters.addEventListener("input", (event) => {
    clearTimeout(pause);
    results.ariaBusy = "true";
    pause = setTimeout(() => results.isConnected && list({}), event.target instanceof HTMLSelectElement ? 0 : typingPauseMillis);
  });
  filters.addEventListener("submit", async (event) => {
    event.preventDefault();
    clearTimeout(pause);
    if (await list({})) all("tbody a", results)[0]?.focus();
  });

  await list({ page: route.params.get("page") ?? "", select: route.params.get("select") ?? "" });
  const create = session.training ? createControls(showAll) : undefined;
  return h("div.stack", { "data-view": "cases" },
    h("div.row.spread", null, heading(t("cases.title")), create?.button), filters, results, create?.outlet);
}

/**
 * @param {Session} session
 * @param {Record<string, string>} filter
 */
function filterForm(session, filter) {
  const choice = (/** @type {string} */ name, /** @type {string[][]} */ options) => field(t(`filter.${name}`),
    h("select", { id: `filter-${name}`, name }, [["", t("filter.any")], ...options].map(([value, label]) => h("option", { value, selected: value === filter[name] }, label))));
  const named = (/** @type {string} */ group, /** @type {string[]} */ values) => values.map((value) => [value, t(`${group}.${value}`)]);
  const form = h("form.filters", { role: "search" },
    field(t("filter.search"), h("input", { id: "search", name: "q", type: "search", value: filter.q, placeholder: t("filter.hint"), maxlength: 200, autocomplete: "off", "data-key": "Slash" })),
    choice("status", named("status", ["review", "error", "normal"])),
    choice("rule", session.rules.map(({ id, title }) => [id, `${id} ${title}`])),
    choice("result", named("result", ["fail", "undetermined", "not_tested", "not_applicable", "pass"])),
    choice("signal", session.signals.map(({ id, title }) => [id, title])));
  const [rule, result] = /** @type {HTMLSelectElement[]} */ (all("[name=rule], [name=result]", form));
  // A result belongs to a rule, and a rule alone picks the cases that did not pass it.
  const link = () => {
    result.disabled = rule.value === "";
    result.options[0].text = t(result.disabled ? "filter.any" : "filter.notPassed");
  };
  form.addEventListener("input", link);
  link();
  return /** @type {HTMLFormElement} */ (form);
}

const legend = () => h("div.row.soft.legend", { "aria-hidden": "true" },
  ["pass", "fail", "undetermined", "not_tested", "not_applicable"].map((result) => h("span.nowrap", null, mark(result), " ", t(`result.${result}`))));

/** @param {ReviewState} review */
function reviewChip({ conclusion, stale, drafted, required }) {
  if (stale) return chip("warn", t("review.stale"));
  if (conclusion) return verdict("conclusion", conclusion);
  if (drafted) return chip("info", t("review.drafted"));
  return required && h("span.soft.small", null, t("review.open"));
}

/**
 * @param {Cases} cases
 * @param {Session} session
 * @param {Record<string, string>} filter
 * @param {string} selected
 */
function caseTable(cases, session, filter, selected) {
  /** @typedef {Cases["items"][0]} Item */
  /** @type {import("./parts.js").Column<Item>[]} */
  const rules = session.rules.map(({ id }) => [id, (row) => mark(row.rules[id]), "rule"]);
  const escalates = (/** @type {string} */ id) => session.escalate.includes(id);
  const signalChip = (/** @type {string} */ id) => chip(escalates(id) ? "warn" : "plain", define(session.signals, id).title);
  const element = table([
    [t("field.change"), (row) => [
      h("a", { href: caseHref(row.change_id, filter) }, h("b", null, sentence(caseName(row.change_id)))),
      h("div.soft.small", null, term("word", row.changed_at.slice(0, 10)), row.synthetic && h("div", null, chip("info", t("word.synthetic"))))], "id"],
    [t("field.verdict"), (row) => verdict("status", row.status), "nowrap"],
    [t("field.vendor"), (row) => [h("span.vendor", null, quoted(row.vendor_name)), h("div.soft.small", null, quoted(row.vendor_id))], "wide"],
    ...rules,
    [t("field.finding"), (row) => (row.status !== "normal" || row.signals.length > 0) && h("div.stack.tight", null,
      [...new Set(reasons(row).filter(({ id }) => id in row.rules).map(({ text }) => text))].map((text) => h("p.small", null, sentence(text))),
      row.signals.length > 0 && h("div.row.close", null, row.signals.toSorted((a, b) => Number(escalates(b)) - Number(escalates(a))).map(signalChip))), "wide"],
    [t("conclusion.title"), (row) => reviewChip(row.review), "nowrap"],
  ], cases.items, (row) => ({
    class: caseName(row.change_id) === selected && "selected",
    onclick: (/** @type {MouseEvent} */ event) => {
      const onLink = /** @type {Element} */ (event.target).closest("a");
      if (!onLink && getSelection()?.isCollapsed) location.hash = caseHref(row.change_id, filter);
    },
  }));
  all("th.rule", element).forEach((cell, i) => (cell.title = session.rules[i].title));
  return element;
}
