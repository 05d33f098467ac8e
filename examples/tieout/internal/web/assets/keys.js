import { all, h } from "./dom.js";
import { t } from "./language.js";
import { facts } from "./parts.js";

export function showKeys() {
  const keys = [["O", "overview"], ["L", "cases"], ["/", "search"], ["J", "next"], ["K", "previous"], ["C", "comment"], ["Ctrl+Enter", "send"], ["Esc", "leave"], ["?", "help"]];
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog.card", { "aria-label": t("keys.title"), onclose: () => dialog.remove() },
    h("div.stack", null,
      h("h2", null, t("keys.title")),
      facts(keys.map(([key, name]) => [key, t(`keys.${name}`)])),
      h("div", null, h("button", { onclick: () => dialog.close() }, t("word.close"))))));
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {number} by */
function moveInList(by) {
  const links = all(".cases tbody a");
  const at = links.findIndex((link) => link === document.activeElement);
  links[at < 0 ? 0 : at + by]?.focus();
}

/**
 * A Korean keyboard sends other letters, so then the key's place decides.
 * @param {KeyboardEvent} event
 */
function keyName(event) {
  if (/^[a-z]$/i.test(event.key)) return `Key${event.key.toUpperCase()}`;
  return event.key === "/" ? "Slash" : event.code;
}

/** A key works the last control that names it in data-key. */
export function listenForKeys() {
  addEventListener("keydown", (event) => {
    const typing = /** @type {Element} */ (event.target).closest?.("textarea, select, dialog, input:not([type=radio], [type=checkbox])");
    if (typing && event.key === "Escape" && !typing.closest("dialog")) /** @type {HTMLElement} */ (typing).blur();
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const name = keyName(event);
    const control = all("[data-key]").findLast((element) => element.dataset.key === name);
    if (event.key === "?") showKeys();
    else if (control?.matches("a")) control.click();
    else if (control) control.focus();
    else if (name === "KeyJ" || name === "KeyK") moveInList(name === "KeyJ" ? 1 : -1);
    else return;
    event.preventDefault();
  });
}
