// A list of any length. Only the rows in sight are in the document.

import { around, element } from "../dom.js";
import { clamp } from "../numbers.js";
import { Scroll } from "./scroll.js";

/** Browsers cap an element's height. Beyond this, a pixel of scrolling moves more than one. */
const MAX_TRACK_HEIGHT = 8_000_000;
const HEAD_HEIGHT = 28;
/** Scrolling is by whole pixels, so a row at the edge can be a little out of sight. */
const SLACK_ROWS = 0.1;

/**
 * @typedef {object} Painter
 * @property {(index: number) => HTMLElement} make
 * @property {(row: HTMLElement, index: number) => void} [mark] Sets what changes with the selection.
 * @property {(first: number, end: number, top: number) => void} [after] `top` is in pixels.
 */

/**
 * The address has the first row in sight or, as in `~5`, how far the selected row is below that.
 * A selection that is in sight thus stays there when other rows come, or the window is smaller.
 */
export class Rows {
  /** Stays in sight while the list scrolls. */
  sheet = element("div", "sheet");
  #track = element("div", "track", this.sheet);
  count = 0;
  /** The selected row. @type {number | null} */
  anchor = null;
  /** @type {Map<number, HTMLElement>} */
  #shown = new Map();

  /**
   * @param {string} name What the address calls its position.
   * @param {Painter} painter
   * @param {HTMLElement | null} head It stays above the rows, and moves sideways with them.
   * @param {number} rowHeight
   */
  constructor(name, painter, head = null, rowHeight = 20) {
    this.painter = painter;
    this.rowHeight = rowHeight;
    this.headHeight = head ? HEAD_HEIGHT : 0;
    this.element = element("div", "rows", head, this.#track);
    this.element.style.setProperty("--row", `${rowHeight}px`);
    this.element.style.setProperty("--head", `${this.headHeight}px`);
    this.element.addEventListener("scroll", () => this.draw());
    /** @type {import("./scroll.js").Scale} */
    const scale = { describe: (top) => this.#describe(top), topOf: (text) => this.#topOf(text) };
    this.scroll = new Scroll(name, this.element, scale, () => this.draw());
  }

  get #height() {
    return Math.max(0, this.element.clientHeight - this.headHeight);
  }

  get inSight() {
    return Math.floor(this.#height / this.rowHeight);
  }

  get #trackHeight() {
    return Math.min(this.count * this.rowHeight, MAX_TRACK_HEIGHT);
  }

  /** Pixels of list for each pixel of scrolling. */
  get #gearing() {
    if (this.#trackHeight < MAX_TRACK_HEIGHT) return 1;
    return (this.count * this.rowHeight - this.#height) / (this.#trackHeight - this.#height);
  }

  /** How far below the first a row can be that is wholly in sight. */
  get #depth() {
    return this.#height / this.rowHeight - 1;
  }

  /** @param {number} top */
  #describe(top) {
    if (Math.abs(top - this.#topOf("")) < 1) return "";
    const first = (top * this.#gearing) / this.rowHeight;
    const below = (this.anchor ?? -Infinity) - first;
    const isInSight = below > -SLACK_ROWS && below < this.#depth + SLACK_ROWS;
    return (isInSight ? "~" : "") + Number((isInSight ? below : first).toFixed(2));
  }

  /** By default the list is at its start, or else has the selected row in the middle. @param {string} text */
  #topOf(text) {
    const anchor = this.anchor ?? 0;
    const usual = anchor <= this.#depth ? anchor : Math.floor(this.inSight / 2);
    const below = text ? clamp(Number(text.slice(1)), 0, this.#depth) : usual;
    const first = /^\d/.test(text) ? Number(text) : anchor - below;
    const top = Math.round((first * this.rowHeight) / this.#gearing);
    return clamp(top, 0, this.#trackHeight - this.#height);
  }

  /**
   * Makes all rows anew, and keeps the reader's place.
   * @param {number} count
   * @param {number | null} anchor
   */
  reset(count, anchor) {
    const { position } = this.scroll;
    [this.count, this.anchor] = [count, anchor];
    for (const row of this.#shown.values()) row.remove();
    this.#shown.clear();
    this.#track.style.height = `${this.#trackHeight}px`;
    this.sheet.style.height = "0";
    this.scroll.goTo(position);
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

  /** Selects a row, and scrolls nothing. @param {number | null} index */
  select(index) {
    this.anchor = index;
    this.scrollTo(this.element.scrollTop);
  }

  /**
   * Selects a row, and brings it into sight.
   * @param {number} index
   * @param {number} [margin]
   */
  reveal(index, margin) {
    this.anchor = index;
    this.bringIntoSight(index, margin);
  }

  /**
   * By a step if it is next to the edge, else to the middle.
   * @param {number} index
   * @param {number} margin The rows to keep in sight on either side, if there is room.
   */
  bringIntoSight(index, margin = 0) {
    const { rowHeight } = this;
    const [top, wanted] = [this.element.scrollTop * this.#gearing, index * rowHeight];
    const around = clamp(margin, 0, Math.floor(this.#depth / 2)) * rowHeight;
    const nearest = clamp(top, wanted + rowHeight + around - this.#height, wanted - around);
    const isNear = Math.abs(nearest - top) <= rowHeight;
    const middle = wanted - Math.floor(this.inSight / 2) * rowHeight;
    this.scrollTo((isNear ? nearest : middle) / this.#gearing);
  }

  /**
   * A list that is hidden will show its selected row.
   * @param {number} top
   * @param {number} left
   */
  scrollTo(top, left = this.element.scrollLeft) {
    if (!this.scroll.isShown) return this.scroll.goTo("");
    this.element.scrollTo(left, Math.round(top));
    this.scroll.pin();
    this.draw();
  }

  draw() {
    const { rowHeight, painter } = this;
    const height = Math.min(this.#height, this.#trackHeight);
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
