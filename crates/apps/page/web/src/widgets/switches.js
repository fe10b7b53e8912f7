// Controls that are on or off, or one of several, and that the address keeps.

import { keep, screenLife } from "../address.js";
import { button, choices, element, titled } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @typedef {boolean | MediaQueryList} Usual Whether it is on until the reader chooses. */

/** @param {number} pixels */
export const widerThan = (pixels) => matchMedia(`(width >= ${pixels}px)`);

/**
 * A button that stays down.
 * @param {string} className
 * @param {string} label
 * @param {[name: string, usual: Usual]} setting
 * @param {(isOn: boolean) => void} apply
 */
export function toggle(className, label, [name, usual], apply) {
  /** @type {boolean | null} */
  let chosen = null;
  const isOn = () => chosen ?? (typeof usual === "boolean" ? usual : usual.matches);
  const choose = (/** @type {boolean | null} */ wanted) => {
    chosen = wanted === usual ? null : wanted;
    made.ariaPressed = String(isOn());
    apply(isOn());
  };
  const made = button(className, () => choose(!isOn()), label);
  if (typeof usual !== "boolean") {
    usual.addEventListener("change", () => choose(chosen), { signal: screenLife() });
  }
  keep(
    name,
    () => (chosen === null ? null : String(Number(chosen))),
    (value) => choose(value === null ? null : value !== "0"),
  );
  return made;
}

/**
 * Shows or hides a pane.
 * @param {string} label
 * @param {HTMLElement | null} pane
 * @param {Usual} usual
 * @param {() => void} [onChange]
 */
export function paneToggle(label, pane, usual, onChange) {
  if (!pane) return null;
  const apply = (/** @type {boolean} */ isOn) => {
    pane.hidden = !isOn;
    onChange?.();
  };
  return titled(toggle("choice", label, [label.toLowerCase(), usual], apply), "Show or hide");
}

/**
 * Buttons of which one is down, at first the first.
 * @param {string} name
 * @param {string[]} labels
 * @param {(index: number) => void} apply
 * @param {string[]} values What the address calls each.
 */
export function keptChoices(name, labels, apply, values = labels) {
  let current = 0;
  const choose = (/** @type {number} */ index) => {
    current = index;
    made.mark(index);
    apply(index);
  };
  const made = choices(labels, choose);
  keep(
    name,
    () => (current > 0 ? values[current] : null),
    (value) => choose(Math.max(0, values.indexOf(value ?? ""))),
  );
  return { ...made, choose };
}

/**
 * A part that folds away under its summary.
 * @param {string} className
 * @param {[name: string, isUsuallyOpen: boolean]} setting
 * @param {Child[]} children
 */
export function fold(className, [name, isUsuallyOpen], ...children) {
  const made = element("details", className, ...children);
  const read = () => (made.open === isUsuallyOpen ? null : String(Number(made.open)));
  keep(name, read, (value) => {
    made.open = value === null ? isUsuallyOpen : value !== "0";
  });
  return made;
}
