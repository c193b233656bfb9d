// Making elements. Text only ever becomes text nodes and attribute values.

/** @typedef {Node | string | false | 0 | null | undefined} Child */

/**
 * An element, without the attributes and children that are empty.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @param {string} kind
 * @param {string | null} label
 * @param {() => unknown} action
 * @param {Child[]} children
 */
export function button(kind, label, action, ...children) {
  const element = make("button", { type: "button", class: kind, "aria-label": label }, ...children);
  element.addEventListener("click", () => action());
  return element;
}

/**
 * A built sheet needs no `unsafe-inline`.
 * @param {string} styles
 */
export function sheetOf(styles, Sheet = CSSStyleSheet) {
  const sheet = new Sheet();
  sheet.replaceSync(styles);
  return sheet;
}

/** @param {string | undefined} url */
export function webAddress(url) {
  return url && /^(https?:\/)?\//i.test(url) ? url : undefined;
}
