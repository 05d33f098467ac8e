// The rows of the exports behind a case, and links to them.
/** @import {Content} from "./dom.js" */
/** @import {Change, Review, Sourced, Vendor} from "./types.js" */
import { get } from "./api.js";
import { all, fill, h } from "./dom.js";
import { money, t, term } from "./language.js";
import { account, aside, card, pager, quoted, source, table } from "./parts.js";
import { caseHref } from "./route.js";
import { region } from "./states.js";

/**
 * A source id that leads to its row below. A row that the case does not hold,
 * such as one of the user list, is only named.
 * @param {string} id
 */
export function citation(id) {
  const onclick = () => {
    const rows = all("[data-sources]");
    const row = rows.find((candidate) => candidate.dataset.sources?.split("\n").includes(id));
    for (const other of rows) other.classList.toggle("cited", other === row);
    row?.scrollIntoView({ block: "center" });
    row?.focus({ preventScroll: true });
  };
  return h("button.source", { type: "button", "data-cites": id, onclick }, id);
}

/** @param {string[]} ids */
export const citations = (ids) => ids?.length > 0 && h("div.row.close", null, ids.map(citation));

/**
 * Turns citations of rows that are not on the page into plain text.
 * @param {HTMLElement} view
 */
export function settleCitations(view) {
  const held = new Set(all("[data-sources]", view).flatMap((row) => row.dataset.sources?.split("\n")));
  for (const button of all("[data-cites]", view)) {
    if (!held.has(button.dataset.cites)) button.replaceWith(source(button.dataset.cites ?? ""));
  }
}

/**
 * @template {Sourced} T
 * @param {string} title
 * @param {import("./parts.js").Column<T>[]} columns
 * @param {T[]} records
 */
function section(title, columns, records) {
  const sources = (/** @type {T} */ record) => [record.source_id, ...(record.more_source_ids ?? [])];
  const faults = (/** @type {T} */ record) => record.faults?.map(({ column, value, problem }) =>
    h("p.small.toned.bad", null, quoted([column, value && `“${value}”`, problem].filter(Boolean).join(": "))));
  /** @type {typeof columns} */
  const shown = [...columns.filter(([, cell]) => records.some(cell)), [t("field.source"), (record) => [sources(record).map((id) => h("div", null, source(id))), faults(record)], "origin"]];
  return h("div.stack.tight", null, h("h3", null, title),
    records.length === 0 ? aside(t("records.none")) : table(shown, records, (record) => ({ "data-sources": sources(record).join("\n"), tabindex: -1 })));
}

/**
 * @param {string} user
 * @param {string} at
 * @returns {Content}
 */
const act = (user, at) => (user || at) && [quoted(user), h("div.soft.small.nowrap", null, term("word", at))];

/**
 * @param {string} number
 * @param {string} bank
 * @returns {Content}
 */
const held = (number, bank) => (number || bank) && [account(number), bank && h("div.soft.small", null, t("field.bank"), " ", quoted(bank))];

/** @param {{linked_by?: string}} record */
const linkNote = (record) => record.linked_by === "vendor_and_account" && aside(t("records.inferred"));

/**
 * @param {string} title
 * @param {Change[]} changes
 * @param {boolean} linked
 */
const changeSection = (title, changes, linked) => section(title, [
  [t("field.id"), (c) => (linked ? [h("a", { href: caseHref(c.change_id) }, quoted(c.change_id)), aside(quoted(c.vendor_id))] : quoted(c.change_id))],
  [t("field.requested"), (c) => act(c.requested_by, c.requested_at)],
  [t("field.keyed"), (c) => act(c.changed_by, c.changed_at)],
  [t("field.oldAccount"), (c) => account(c.old_account)],
  [t("field.newAccount"), (c) => held(c.new_account, c.new_bank)],
  [t("field.reason"), (c) => quoted(c.reason)],
], changes);

/** @param {Vendor[]} rows */
const masterSection = (rows) => section(t("records.master"), [
  [t("field.id"), (v) => quoted(v.vendor_id)],
  [t("field.vendor"), (v) => quoted(v.vendor_name)],
  [t("field.status"), (v) => quoted(term("vendor", v.status))],
  [t("field.account"), (v) => held(v.account, v.bank)],
  [t("field.holder"), (v) => quoted(v.account_holder)],
], rows.filter((row) => row.source_id));

/**
 * @param {string} id
 * @param {Review} first
 * @param {boolean} full
 */
function paymentSection(id, first, full) {
  const element = h("div.stack.tight");
  const show = region(element);
  /** @returns {Content} */
  const payments = (/** @type {Review} */ review) => [
    section(t("records.payments"), [
      [t("field.id"), (p) => quoted(p.payment_id)],
      [t("field.paidAt"), (p) => term("word", p.paid_at), "nowrap"],
      [t("field.status"), (p) => quoted(term("payment", p.status))],
      [t("field.account"), (p) => account(p.account)],
      [t("field.amount"), (p) => quoted(money(p.amount, p.currency)), "number"],
    ], review.case.payments),
    pager("payments", review.payments, (page) => show(async (signal) => payments(await get("case", { id, full, payments: page }, signal)))),
  ];
  return fill(element, payments(first));
}

/**
 * @param {string} id
 * @param {Review} review
 * @param {boolean} full
 */
export function recordsCard(id, review, full) {
  const file = review.case;
  return card("records", t("records.title"),
    changeSection(t("records.change"), [file.change], false),
    section(t("records.approvals"), [
      [t("field.id"), (a) => [quoted(a.approval_id), linkNote(a)]],
      [t("field.decided"), (a) => act(a.decided_by, a.decided_at)],
      [t("field.stage"), (a) => quoted(a.stage)],
      [t("field.decision"), (a) => quoted(term("decision", a.decision))],
      [t("field.account"), (a) => held(a.account, a.bank)],
      [t("field.note"), (a) => quoted(a.note)],
    ], file.approvals),
    section(t("records.checks"), [
      [t("field.id"), (e) => [quoted(e.evidence_id), linkNote(e)]],
      [t("field.verified"), (e) => act(e.verified_by, e.verified_at)],
      [t("field.kind"), (e) => quoted(e.kind)],
      [t("field.status"), (e) => quoted(term("check", e.status))],
      [t("field.account"), (e) => account(e.account)],
      [t("field.location"), (e) => quoted(e.location)],
    ], file.evidence),
    paymentSection(id, review, full),
    masterSection([file.vendor, ...file.vendor.other_accounts]),
    file.related_changes.length > 0 && changeSection(t("records.related"), file.related_changes, true));
}
