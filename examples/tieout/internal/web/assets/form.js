/** @import {Content} from "./dom.js" */
import { all, h } from "./dom.js";
import { field } from "./parts.js";
import { actions } from "./states.js";

const maxTextLength = 20_000;

/**
 * What was typed and not sent, by form. It outlives a change of view or
 * language, and is never written to the browser's storage.
 * @type {Map<string, Record<string, string>>}
 */
const unsent = new Map();

addEventListener("beforeunload", (event) => {
  if ([...unsent.values()].some((values) => values.comment?.trim())) event.preventDefault();
});

/**
 * A form that keeps its text until send calls sent.
 * @param {string} key
 * @param {(values: Record<string, string>, sent: () => void) => Promise<unknown>} send
 * @param {...Content} content
 */
export function form(key, send, ...content) {
  const outlet = h("div.outlet");
  const element = /** @type {HTMLFormElement} */ (h("form.stack", null, ...content, outlet));
  const values = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(element)));
  for (const [name, value] of Object.entries(unsent.get(key) ?? {})) {
    for (const control of /** @type {HTMLInputElement[]} */ (all(`[name="${name}"]`, element))) {
      if (control.type === "radio") control.checked = control.value === value;
      else if (control.type !== "checkbox") control.value = value;
    }
  }
  const run = actions(element, outlet);
  element.addEventListener("input", () => unsent.set(key, values()));
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    run(() => send(values(), () => unsent.delete(key)));
  });
  return element;
}

/**
 * @param {string} label
 * @param {boolean} required
 */
export const commentField = (label, required) =>
  field(label, h("textarea", { id: "comment", name: "comment", rows: 3, required, maxlength: maxTextLength, "data-key": "KeyC" }));

/** @param {string} label */
export const submitButton = (label) => h("div", null, h("button.primary", { id: "submit" }, label));
