// Where something is scrolled to. That outlasts its being hidden, resized or filled anew.

import { keep } from "../address.js";
import { element } from "../dom.js";

/** @import { Child } from "../dom.js" */

/**
 * Between pixels from the top and what the address calls them. An empty text is the default.
 * @typedef {{ describe: (top: number) => string, topOf: (text: string) => number }} Scale
 */

/** @type {Scale} */
const PIXELS = { describe: (top) => String(Math.round(top) || ""), topOf: Number };

export class Scroll {
  #wanted = "";
  /** Where that put it, or `null` while it has no size. @type {string | null} */
  #reached = null;

  /**
   * @param {string} name
   * @param {HTMLElement} scroller
   * @param {Scale} scale
   * @param {() => void} [onMove]
   */
  constructor(name, scroller, scale = PIXELS, onMove) {
    this.scroller = scroller;
    this.scale = scale;
    this.onMove = onMove;
    scroller.tabIndex = 0;
    new ResizeObserver(() => this.goTo(this.#wanted)).observe(scroller);
    keep(
      name,
      () => this.position || null,
      (value) => this.goTo(value ?? ""),
      "view",
    );
  }

  get isShown() {
    return this.scroller.clientHeight > 0;
  }

  /** One that cannot be reached yet, as while rows arrive, is still the position. */
  get position() {
    if (this.#reached !== null && this.isShown && this.#reached !== this.#offsets) this.pin();
    return this.#wanted;
  }

  get #offsets() {
    return `${this.scroller.scrollTop},${this.scroller.scrollLeft}`;
  }

  /** Makes where it is the position. */
  pin() {
    const { scrollTop, scrollLeft } = this.scroller;
    const across = Math.round(scrollLeft) ? `,${Math.round(scrollLeft)}` : "";
    [this.#wanted, this.#reached] = [this.scale.describe(scrollTop) + across, this.#offsets];
  }

  /** @param {string} position */
  goTo(position) {
    [this.#wanted, this.#reached] = [position, null];
    if (!this.isShown) return;
    const [down, across] = position.split(",");
    this.scroller.scrollTo(Number(across) || 0, this.scale.topOf(down) || 0);
    this.#reached = this.#offsets;
    this.onMove?.();
  }
}

/**
 * Some content that scrolls.
 * @param {string} name
 * @param {string} className
 * @param {Child[]} children
 */
export function scroller(name, className, ...children) {
  return new Scroll(`${name}-top`, element("div", `scroller ${className}`, ...children)).scroller;
}
