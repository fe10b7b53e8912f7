// The code, with the live counts beside it. Only the rows in sight are in the document.

import { describeRow, placeOf } from "./data.js";
import { byId, clamp, element } from "./dom.js";

/** @import { Kernel } from "./data.js" */
/** @import { View } from "./view.js" */

/** As in the style sheet. */
const ROW_HEIGHT = 20;
/** Browsers cap an element's height. Beyond this, a pixel of scrolling moves more than one. */
const MAX_TRACK_HEIGHT = 8_000_000;
/** More than fit across any screen. The whole text is shown below the listing. */
const MAX_CHARACTERS = 400;

export class Listing {
  #scroller = byId("listing");
  #sheet = byId("rows");
  /** The rows that are in the document, by index. @type {Map<number, HTMLElement>} */
  #shown = new Map();

  /**
   * @param {Kernel} kernel
   * @param {View} view
   */
  constructor(kernel, view) {
    this.kernel = kernel;
    this.view = view;
    this.files = kernel.files.filter((file) => file.live.peak > 0);
    const last = placeOf(kernel, view.rows - 1);
    this.placeWidth = Math.max(last.unit.length, last.value.length) + 2;
    const names = this.files.map((file) => file.name);
    byId("columns").append(...this.#cells(last.unit, names, ["Instruction"]));
    byId("track").style.height = `${this.#trackHeight}px`;

    this.#scroller.addEventListener("scroll", () => this.#render());
    new ResizeObserver(() => this.#follow()).observe(this.#scroller);
    view.subscribe((change) => (change === "cursor" ? this.#follow() : this.#render()));
    this.#sheet.addEventListener("pointermove", (event) => view.hover(rowOf(event), "pointer"));
    this.#sheet.addEventListener("pointerleave", () => view.hover(null, "pointer"));
    this.#sheet.addEventListener("click", (event) => {
      view.select(rowOf(event) ?? view.selected, "pointer");
    });
  }

  get rowsInSight() {
    return Math.floor(this.#scroller.clientHeight / ROW_HEIGHT);
  }

  get #trackHeight() {
    return Math.min(this.view.rows * ROW_HEIGHT, MAX_TRACK_HEIGHT);
  }

  /** Pixels of listing for each pixel of scrolling. */
  get #gearing() {
    if (this.#trackHeight < MAX_TRACK_HEIGHT) return 1;
    const height = this.#scroller.clientHeight;
    return (this.view.rows * ROW_HEIGHT - height) / (this.#trackHeight - height);
  }

  /** Brings the cursor into sight: by a step if it is next to the edge, else to the middle. */
  #follow() {
    const height = this.#scroller.clientHeight;
    const [top, wanted] = [this.#scroller.scrollTop * this.#gearing, this.view.cursor * ROW_HEIGHT];
    const nearest = clamp(top, wanted + ROW_HEIGHT - height, wanted);
    const isNear = Math.abs(nearest - top) <= ROW_HEIGHT;
    const middle = wanted - Math.floor(this.rowsInSight / 2) * ROW_HEIGHT;
    if (nearest !== top) this.#scroller.scrollTop = (isNear ? nearest : middle) / this.#gearing;
    this.#render();
  }

  #render() {
    const { view } = this;
    const height = Math.min(this.#scroller.clientHeight, this.#trackHeight);
    const top = Math.max(0, this.#scroller.scrollTop * this.#gearing);
    const first = Math.floor(top / ROW_HEIGHT);
    const end = Math.min(view.rows, Math.ceil((top + height) / ROW_HEIGHT));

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
      const row = this.#shown.get(index) ?? this.#sheet.insertBefore(this.#row(index), next);
      row.classList.toggle("selected", index === view.selected);
      row.classList.toggle("hovered", index === view.hovered);
      row.style.marginTop = index === first ? `${first * ROW_HEIGHT - top}px` : "";
      this.#shown.set(index, row);
      next = row;
    }
    this.#sheet.style.height = `${height}px`;

    const [detail, text] = [byId("detail"), describeRow(this.kernel, view.cursor)];
    if (detail.textContent !== text) detail.textContent = text;
  }

  /** @param {number} index */
  #row(index) {
    const counts = this.files.map((file) => String(file.live.counts[index]));
    // Splitting at a group leaves the comments at the odd places.
    const pieces = this.kernel.texts[index].slice(0, MAX_CHARACTERS).split(/(\/\/[^;]*;?)/);
    const text = pieces.map((piece, at) => (at % 2 ? element("span", "comment", piece) : piece));
    const cells = this.#cells(placeOf(this.kernel, index).value, counts, text);
    this.files.forEach(({ live }, at) => {
      cells[at + 1].classList.toggle("at-peak", live.counts[index] === live.peak);
    });
    const row = element("div", "row", ...cells);
    row.dataset.row = String(index);
    return row;
  }

  /**
   * @param {string} place
   * @param {string[]} counts
   * @param {(Node | string)[]} text
   */
  #cells(place, counts, text) {
    const widthOf = (/** @type {number} */ at) => Math.max(this.files[at].name.length, 3) + 1.5;
    return [
      cell("place", place, this.placeWidth),
      ...counts.map((count, at) => cell("count", count, widthOf(at))),
      element("span", "text", ...text),
    ];
  }
}

/**
 * @param {string} className
 * @param {string} text
 * @param {number} characters
 */
function cell(className, text, characters) {
  const made = element("span", className, text);
  made.style.width = `${characters}ch`;
  return made;
}

/** @param {Event} event */
function rowOf({ target }) {
  const row = target instanceof Element ? target.closest(".row") : null;
  return row instanceof HTMLElement ? Number(row.dataset.row) : null;
}
