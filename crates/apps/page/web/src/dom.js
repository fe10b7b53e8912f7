// Small helpers for the document. Strings only ever become text nodes, never markup.

/** @typedef {Node | string | null | undefined | false} Child What is neither is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  return fill(made, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 */
export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

/**
 * Buttons of which one is down. `mark` says which.
 * @param {string[]} labels
 * @param {(index: number) => void} onChoice
 */
export function choices(labels, onChoice) {
  const buttons = labels.map((label, index) => button("choice", () => onChoice(index), label));
  const mark = (/** @type {number} */ chosen) => {
    for (const [index, each] of buttons.entries()) each.ariaPressed = String(index === chosen);
  };
  return { element: element("span", "choices", ...buttons), buttons, mark };
}

/**
 * A framed part of a screen.
 * @param {string} className
 * @param {Child[]} caption
 * @param {Child[]} children
 */
export function pane(className, caption, ...children) {
  return element("section", className, element("div", "caption", ...caption), ...children);
}

/**
 * Gives an element the browser's own hover text.
 * @template {HTMLElement} Made
 * @param {Made} made
 * @param {string} title
 */
export function titled(made, title) {
  made.title = title;
  return made;
}

/**
 * @param {string} className
 * @param {number} fraction
 */
export function bar(className, fraction) {
  const filled = element("span", "");
  filled.style.width = `${fraction * 100}%`;
  return element("span", `bar ${className}`, filled);
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * The nearest element of a kind at or around where an event happened.
 * @param {Event} event
 * @param {string} selector
 */
export function around({ target }, selector) {
  return /** @type {HTMLElement | null} */ (
    target instanceof Element ? target.closest(selector) : null
  );
}
