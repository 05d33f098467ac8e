// What was written about a case: an agent's draft, and people's conclusions.
/** @import {Conclusion, Draft, Review} from "./types.js" */
import { Failure, post } from "./api.js";
import { all, announce, h } from "./dom.js";
import { commentField, form, submitButton } from "./form.js";
import { t } from "./language.js";
import { aside, byline, card, chip, notice, quoted, source, toneOf, verdict } from "./parts.js";
import { addendumForm, addendumList } from "./period.js";
import { citation } from "./records.js";

/** @param {Draft | null} draft */
export function draftCard(draft) {
  if (!draft) return card("draft", t("draft.title"), aside(t("draft.none")));
  const parts = /** @type {const} */ (["procedure", "facts", "assessment", "follow_up"]);
  return card("draft", t("draft.title"),
    h("div.row", null, chip("info", t("draft.ai")), h("span.soft.small", null, quoted(draft.model)), byline(draft)),
    draft.stale && h("p.notice.warn", null, t("draft.stale")),
    parts.map((part) => draft[part] && h("div", null, h("h3.soft", null, t(`draft.${part}`)), h("p.prose", null, quoted(draft[part])))),
    h("div.row", null, draft.citations.map((cited) => h("span", null,
      cited.source_id ? citation(cited.source_id) : source(cited.cited_as), cited.changed && [" ", chip("warn", t("draft.changed"))]))));
}

/**
 * @param {string} id
 * @param {Review} review
 * @param {HTMLElement | undefined} news
 * @param {(news: HTMLElement) => Promise<void>} reopen
 */
export function conclusionCard(id, review, news, reopen) {
  const [standing, ...earlier] = review.conclusions.toReversed();
  return card("conclusion", t("conclusion.title"),
    news,
    standing && h("div", { id: "standing" }, entry(standing)),
    earlier.length > 0 && h("details", { id: "history" }, h("summary", null, t("conclusion.earlier", { n: earlier.length })),
      h("ol.divided", null, earlier.map((conclusion) => h("li", null, entry(conclusion))))),
    review.may_conclude ? conclusionForm(id, review, reopen) : h("p.notice.plain", { "data-state": review.bar }, t(`bar.${review.bar}`)),
    addendumList(review.addenda),
    review.bar === "signed_off" && addendumForm(id));
}

/** @param {Conclusion} conclusion */
function entry(conclusion) {
  const stale = !conclusion.superseded && conclusion.stale;
  return h("div.stack.tight", null,
    h("div.row", null, verdict("conclusion", conclusion.conclusion), byline(conclusion)),
    h("p.prose", null, quoted(conclusion.comment)),
    stale && h("div", { "data-state": "stale" }, notice("warn", t("review.stale"), h("p.small", null, t(`stale.${stale}`)))));
}

/**
 * @param {string} id
 * @param {Review} review
 * @param {(news: HTMLElement) => Promise<void>} reopen
 */
function conclusionForm(id, review, reopen) {
  /**
   * @param {string} name
   * @param {string} tone
   */
  const tell = async (name, tone) => {
    const news = h("div", { "data-state": name, tabindex: -1 }, notice(tone, t(`conclusion.${name}`), name === "conflict" && h("p.small", null, t("conclusion.conflictHelp"))));
    await reopen(news);
    announce(news.textContent ?? "");
    news.focus();
  };
  const element = form(`conclusion ${id}`, async ({ conclusion, comment }, sent) => {
    try {
      await post("conclusion", { change_id: id, conclusion, comment, seen: review.seen });
    } catch (error) {
      if (error instanceof Failure && error.kind === "conflict") return tell("conflict", "warn");
      throw error;
    }
    sent();
    return tell("recorded", "good");
  },
  review.conclusions.length > 0 && h("h3.ruled", null, t("conclusion.again")),
  h("fieldset.stack.tight", { "aria-label": t("conclusion.title") }, ["no_exception", "follow_up", "exception"].map((value) =>
    h(`label.choice.${toneOf(value)}`, null,
      h("input", { type: "radio", name: "conclusion", value, required: true }),
      h("b", null, t(`conclusion.${value}`)), h("span.soft.small", null, t(`meaning.${value}`))))),
  commentField(t("conclusion.comment"), true),
  submitButton(t("conclusion.submit")));
  // The shortcut leads to the first thing to fill in.
  delete all("textarea", element)[0].dataset.key;
  (all("input:checked", element)[0] ?? all("input", element)[0]).dataset.key = "KeyC";
  return element;
}
