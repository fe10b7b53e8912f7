// A list of any length. Only the rows in sight are in the document.

import { around, element } from "../dom.js";
import { clamp } from "../numbers.js";

/** Browsers cap an element's height. Beyond this, a pixel of scrolling moves more than one. */
const MAX_TRACK_HEIGHT = 8_000_000;

/**
 * @typedef {object} Painter
 * @property {(index: number) => HTMLElement} make
 * @property {(row: HTMLElement, index: number) => void} [mark] Sets what changes with the selection.
 * @property {(first: number, end: number, top: number) => void} [after] `top` is in pixels.
 */

export class Rows {
  /** Stays in sight while the list scrolls. */
  sheet = element("div", "sheet");
  #track = element("div", "", this.sheet);
  element = element("div", "rows", this.#track);
  count = 0;
  /** @type {Map<number, HTMLElement>} */
  #shown = new Map();
  /** A row to bring into sight once the list has a size. @type {number | null} */
  #awaited = null;

  /**
   * @param {number} count
   * @param {Painter} painter
   * @param {number} rowHeight
   */
  constructor(count, painter, rowHeight = 20) {
    this.painter = painter;
    this.rowHeight = rowHeight;
    this.element.style.setProperty("--row", `${rowHeight}px`);
    this.element.addEventListener("scroll", () => this.draw());
    const resized = () => (this.#awaited === null ? this.draw() : this.reveal(this.#awaited));
    new ResizeObserver(resized).observe(this.element);
    this.reset(count);
  }

  get inSight() {
    return Math.floor(this.element.clientHeight / this.rowHeight);
  }

  get #trackHeight() {
    return Math.min(this.count * this.rowHeight, MAX_TRACK_HEIGHT);
  }

  /** Pixels of list for each pixel of scrolling. */
  get #gearing() {
    if (this.#trackHeight < MAX_TRACK_HEIGHT) return 1;
    const height = this.element.clientHeight;
    return (this.count * this.rowHeight - height) / (this.#trackHeight - height);
  }

  /** @param {number} count Of rows, which are all made anew. */
  reset(count) {
    this.count = count;
    for (const row of this.#shown.values()) row.remove();
    this.#shown.clear();
    this.#track.style.height = `${this.#trackHeight}px`;
    this.sheet.style.height = "0";
    if (this.element.isConnected) this.draw();
  }

  /**
   * @template {keyof HTMLElementEventMap} Type
   * @param {Type} type
   * @param {(index: number, event: HTMLElementEventMap[Type]) => void} listener
   */
  on(type, listener) {
    this.sheet.addEventListener(type, (event) => {
      const row = around(event, ".row");
      if (row) listener(Number(row.dataset.row), event);
    });
  }

  /**
   * Brings a row into sight: by a step if it is next to the edge, else to the middle.
   * @param {number} index
   * @param {number} margin The rows to keep in sight on either side.
   */
  reveal(index, margin = 0) {
    const { rowHeight, element: scroller } = this;
    this.#awaited = scroller.clientHeight > 0 ? null : index;
    const [top, wanted] = [scroller.scrollTop * this.#gearing, index * rowHeight];
    const nearest = clamp(
      top,
      wanted + (1 + margin) * rowHeight - scroller.clientHeight,
      wanted - margin * rowHeight,
    );
    const isNear = Math.abs(nearest - top) <= rowHeight;
    const middle = wanted - Math.floor(this.inSight / 2) * rowHeight;
    if (nearest !== top) scroller.scrollTop = (isNear ? nearest : middle) / this.#gearing;
    this.draw();
  }

  draw() {
    const { rowHeight, painter } = this;
    const height = Math.min(this.element.clientHeight, this.#trackHeight);
    const top = Math.max(0, this.element.scrollTop * this.#gearing);
    const first = Math.floor(top / rowHeight);
    const end = Math.min(this.count, Math.ceil((top + height) / rowHeight));

    // Rows that stay in sight keep their elements, and with them any text selected there.
    for (const [index, row] of this.#shown) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#shown.delete(index);
    }
    /** @type {HTMLElement | null} */
    let next = null;
    for (let index = end - 1; index >= first; index--) {
      /** @type {HTMLElement} */
      const row = this.#shown.get(index) ?? this.sheet.insertBefore(this.#make(index), next);
      painter.mark?.(row, index);
      row.style.marginTop = index === first ? `${first * rowHeight - top}px` : "";
      this.#shown.set(index, row);
      next = row;
    }
    this.sheet.style.height = `${height}px`;
    painter.after?.(first, end, top);
  }

  /** @param {number} index */
  #make(index) {
    const row = this.painter.make(index);
    row.classList.add("row");
    row.dataset.row = String(index);
    return row;
  }
}

/**
 * A cell of a fixed width.
 * @param {string} className
 * @param {number} characters
 * @param {import("../dom.js").Child[]} children
 */
export function cell(className, characters, ...children) {
  const made = element("span", `cell ${className}`, ...children);
  made.style.width = `${characters}ch`;
  return made;
}
