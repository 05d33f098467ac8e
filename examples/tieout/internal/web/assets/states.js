// Loading, empty and failed: the states that anything fetched or sent can be in.
/** @import {Content} from "./dom.js" */
import { Failure, get } from "./api.js";
import { all, announce, fill, h } from "./dom.js";
import { t } from "./language.js";
import { aside, notice } from "./parts.js";

const patienceMillis = 500;

/**
 * @param {string} name
 * @param {string} title
 * @param {...Content} content
 */
export const state = (name, title, ...content) => h("div.card.state", { "data-state": name }, h("h2", null, title), ...content);

/** @param {unknown} error */
function classify(error) {
  if (error instanceof Failure) return error;
  reportError(error);
  return new Failure("unexpected", String(error));
}

/** @param {Failure} failure */
const explain = (failure) => [h("p", null, t(`help.${failure.kind}`)), failure.message && h("p.soft.small.prose", { lang: "en" }, failure.message)];

/**
 * @param {unknown} error
 * @param {...Content} actions
 */
export function failureNotice(error, ...actions) {
  const failure = classify(error);
  const element = notice("bad", t(`failure.${failure.kind}`), explain(failure), ...actions);
  element.dataset.state = failure.kind;
  element.role = "alert";
  return element;
}

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
function failureState(error, retry) {
  const failure = classify(error);
  announce(t(`failure.${failure.kind}`));
  return state(failure.kind, t(`failure.${failure.kind}`), explain(failure), h("button", { id: "retry", onclick: retry }, t("word.retry")));
}

/** @param {AbortSignal} signal */
function loadingState(signal) {
  const detail = aside();
  const poll = async () => {
    const { percent } = await get("progress", {}, signal).catch(() => ({ percent: 0 }));
    fill(detail, percent > 0 && t("loading.percent", { percent }));
    if (detail.isConnected && !signal.aborted) setTimeout(poll, patienceMillis);
  };
  poll();
  announce(t("loading.title"));
  return state("loading", t("loading.title"), h("div.spinner"), detail);
}

/**
 * Returns a function that fills an element with what it loads. Only the latest
 * load is shown, and the keyboard focus stays on the control with the same id.
 * @param {HTMLElement} element
 */
export function region(element) {
  let latest = new AbortController();
  /**
   * @param {(signal: AbortSignal) => Promise<Content>} load
   * @returns {Promise<boolean>} false if a later load took its place
   */
  return async function show(load) {
    latest.abort();
    const { signal } = (latest = new AbortController());
    const focused = () => (element.contains(document.activeElement) && document.activeElement?.id) || "";
    const focusedBefore = focused();
    element.ariaBusy = "true";
    const slow = setTimeout(() => signal.aborted || fill(element, loadingState(signal)), patienceMillis);
    const content = await load(signal).catch((error) => !signal.aborted && failureState(error, () => show(load)));
    clearTimeout(slow);
    if (signal.aborted) return false;
    const id = focused() || (document.activeElement === document.body && focusedBefore);
    fill(element, content).ariaBusy = "false";
    if (id) document.getElementById(id)?.focus({ preventScroll: true });
    return true;
  };
}

/**
 * Returns a function that runs one action at a time, and shows its failure in outlet.
 * @param {HTMLElement} controls
 * @param {HTMLElement} outlet
 */
export function actions(controls, outlet) {
  /** @param {() => Promise<unknown>} action */
  return async (action) => {
    if (controls.ariaBusy === "true") return;
    const setBusy = (/** @type {boolean} */ busy) => {
      controls.ariaBusy = String(busy);
      for (const button of all("button", controls)) button.ariaDisabled = String(busy);
    };
    setBusy(true);
    fill(outlet);
    await action().catch((error) => fill(outlet, failureNotice(error)));
    setBusy(false);
  };
}
