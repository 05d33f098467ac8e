// The review of the whole period: progress, sign-off, addenda and the working paper.
/** @import {Addendum, Overview, Progress, Session, SignOff} from "./types.js" */
import { download, post } from "./api.js";
import { announce, fill, h } from "./dom.js";
import { commentField, form, submitButton } from "./form.js";
import { count, t, term } from "./language.js";
import { aside, byline, card, chip, meter, notice, quoted, toneOf } from "./parts.js";
import { caseHref, refresh } from "./route.js";
import { actions } from "./states.js";
import { currentUser } from "./user.js";

/**
 * @param {Overview} overview
 * @param {Session} session
 */
export function progressCard({ review, unlogged }, session) {
  const judgements = /** @type {const} */ (["no_exception", "follow_up", "exception"]);
  const tally = (/** @type {string} */ tone, /** @type {string} */ label, /** @type {number} */ n) => chip(n > 0 ? tone : "plain", `${label} ${count(n)}`);
  const finished = review.open === 0 && review.stale === 0;
  return card("progress", t("progress.title"),
    h("p", null, review.required > 0 ? t("progress.concluded", { n: review.concluded, total: review.required }) : t("progress.noneRequired")),
    review.required > 0 && meter([["info", review.concluded]], review.required),
    h("div.row", null, judgements.map((name) => tally(toneOf(name), t(`conclusion.${name}`), review[name])), tally("info", t("progress.drafted"), review.drafted)),
    review.stale > 0 && h("p.notice.warn", null, t("progress.stale", { n: review.stale })),
    review.removed > 0 && h("p.notice.warn", null, t("progress.removed", { n: review.removed })),
    !review.sign_off && review.next.length > 0 && h("div.stack.tight", null,
      aside(t("progress.next")),
      h("div.row", { id: "next-cases" }, review.next.map((id) => h("a.chip.info", { href: caseHref(id) }, quoted(id))))),
    h("h3.ruled", null, t("signOff.title")),
    review.sign_off ? signedOff(review.sign_off, session)
      : finished && currentUser(session) ? signOffForm(review, unlogged.total) : aside(t("signOff.waiting")));
}

/**
 * @param {Progress} review
 * @param {number} unlogged
 */
function signOffForm(review, unlogged) {
  const openMatters = review.follow_up + review.removed + unlogged > 0;
  return form("sign-off", async ({ comment }, sent) => {
    await post("sign-off", { comment, seen: review.version });
    sent();
    announce(t("signOff.done"));
    refresh();
  },
  aside(t("signOff.help")),
  commentField(t(openMatters ? "signOff.openMatters" : "signOff.comment"), openMatters),
  h("label.small", null, h("input", { id: "understood", type: "checkbox", required: true }), " ", t("signOff.understood")),
  submitButton(t("signOff.submit")));
}

/**
 * @param {SignOff} signOff
 * @param {Session} session
 */
function signedOff(signOff, session) {
  const changed = signOff.changed_since.map((name) => term("subject", name)).join(", ");
  return [
    h("div", { id: "signed-off" }, notice("good", t("signOff.done"), byline(signOff), signOff.comment && h("p.prose", null, quoted(signOff.comment)))),
    changed && notice("bad", t("signOff.changed"), h("p", null, t("signOff.changedHelp", { files: changed }))),
    addendumList(signOff.addenda),
    currentUser(session) && addendumForm(""),
  ];
}

/** @param {Addendum[]} addenda */
export const addendumList = (addenda) => addenda.length > 0 && h("ol.divided", { id: "addenda" }, addenda.map((addendum) => h("li", null,
  h("div.row", null, h("b", null, t("addendum.title")), addendum.change_id && h("a", { href: caseHref(addendum.change_id) }, quoted(addendum.change_id)), byline(addendum)),
  h("p.prose", null, quoted(addendum.text)))));

/** @param {string} name a case, or blank for the whole period */
export const addendumForm = (name) => form(`addendum ${name}`, async ({ comment }, sent) => {
  await post("addendum", { change_id: name, text: comment });
  sent();
  announce(t("addendum.done"));
  refresh();
}, commentField(t("addendum.label"), true), submitButton(t("addendum.submit")));

/** @param {Session} session */
export function exportCard(session) {
  if (!currentUser(session)) return card("export", t("export.title"), h("p.soft", null, t("export.nobody")));
  const [buttons, outlet, status] = [h("div.row"), h("div.outlet"), h("span.soft.small", { role: "status" })];
  const full = /** @type {HTMLInputElement} */ (h("input", { id: "export-full", type: "checkbox" }));
  const run = actions(buttons, outlet);
  const save = (/** @type {string} */ format) => run(() => {
    fill(status, t("export.busy"));
    return download("export", { format, full: full.checked }, `${session.folder}-working-paper.${format}`).finally(() => fill(status));
  });
  return card("export", t("export.title"),
    aside(t("export.help")),
    fill(buttons, ["xlsx", "html", "csv", "json"].map((format) => h("button", { id: `export-${format}`, onclick: () => save(format) }, t(`export.${format}`))), status),
    h("label.small", null, full, " ", t("export.full")),
    outlet);
}
