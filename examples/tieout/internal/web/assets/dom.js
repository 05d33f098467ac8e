/** @typedef {Node | string | false | null | undefined | 0} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: never) => void)>} Attributes */

/**
 * Makes an element from "tag.class.class". A string is always text, never markup.
 * @param {string} name
 * @param {Attributes | null} [attributes] those that start with "on" are listeners
 * @param {...Content} content
 */
export function h(name, attributes, ...content) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(key.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value !== undefined) element.setAttribute(key, String(value));
  }
  return fill(element, ...content);
}

/**
 * Replaces an element's content.
 * @param {HTMLElement} element
 * @param {...Content} content
 */
export function fill(element, ...content) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (content.flat(2).filter(Boolean)));
  return element;
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * Tells a screen reader what happened.
 * @param {string} text
 */
export const announce = (text) => fill(all("#announcer")[0], text);
