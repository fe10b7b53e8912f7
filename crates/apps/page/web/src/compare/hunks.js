// The rows of a pair side by side, with the runs that are alike folded.

import { keep, keptText } from "../address.js";
import { element, titled } from "../dom.js";
import { clamp, counted, greatest, grouped } from "../numbers.js";
import { cell, Rows } from "../widgets/rows.js";

/** @import { Pair } from "../documents.js" */

/** The rows that are shown around a change. */
const CONTEXT = 3;
const SCHEDULING = ["retimed", "moved"];

export class Hunks {
  /** A row, or with a greater `count` a fold. @type {{ row: number, count: number }[]} */
  items = [];
  /** Until the reader chooses a row, it is the first change. @type {number | null} */
  #chosen = null;
  selected = 0;
  isWhole = false;
  /** The runs of rows that the reader has asked to see, such as `0-19,40-46`. */
  #unfolded = keptText("unfolded");
  /** The rows that a search has found. @type {Set<number>} */
  found = new Set();

  /**
   * @param {Pair} pair
   * @param {() => void} onSelection
   */
  constructor(pair, onSelection) {
    this.pair = pair;
    this.onSelection = onSelection;
    this.showsScheduling = pair.showsScheduling;
    const lengths = [...pair.old.places, ...pair.new.places].map((place) => place?.length ?? 0);
    this.placeWidth = greatest(lengths) + 2;
    const mark = (/** @type {HTMLElement} */ made, /** @type {number} */ index) => {
      const { row, count } = this.items[index];
      made.classList.toggle("selected", index === this.rows.anchor);
      made.classList.toggle("found", count === 1 && this.found.has(row));
    };
    const head = element(
      "div",
      "head",
      ...["Old", "New", "Source"].map((it) => element("h2", "", it)),
    );
    /** @type {Rows} */
    this.rows = new Rows(
      "code-top",
      { make: (index) => this.#make(this.items[index]), mark },
      head,
    );
    this.rows.on("click", (index) => this.open(index) || this.#moveTo(this.items[index].row));
    const write = (/** @type {string | null} */ value) => {
      const row = Number.parseInt(value ?? "", 10);
      this.#chosen = Number.isNaN(row) ? null : clamp(row, 0, pair.changes.length - 1);
    };
    keep("at", () => (this.#chosen === null ? null : String(this.#chosen)), write, "cursor");
  }

  /** @param {number} row */
  isChanged(row) {
    const change = this.pair.changes[row] ?? "same";
    if (SCHEDULING.includes(change)) return this.showsScheduling;
    return change !== "same" && change !== "renamed";
  }

  /** The first row of each run of changes. */
  get starts() {
    return [...this.pair.changes.keys()].filter(
      (row) => this.isChanged(row) && !this.isChanged(row - 1),
    );
  }

  /** Makes the rows anew, after the options or the folds have changed. */
  fold() {
    const [{ length }, { starts }] = [this.pair.changes, this];
    const isShown = new Uint8Array(length).fill(Number(this.isWhole || starts.length === 0));
    for (let row = 0; row < length; row++) {
      if (this.isChanged(row)) isShown.fill(1, Math.max(0, row - CONTEXT), row + CONTEXT + 1);
    }
    for (const [, first, last] of (this.#unfolded.value ?? "").matchAll(/(\d+)-(\d+)/g)) {
      isShown.fill(1, Number(first), Number(last) + 1);
    }
    this.items = [];
    for (let row = 0; row < length; row++) {
      if (isShown[row] || row === 0 || isShown[row - 1]) this.items.push({ row, count: 1 });
      else this.items[this.items.length - 1].count++;
    }
    this.selected = this.#chosen ?? starts[0] ?? 0;
    this.rows.reset(this.items.length, length > 0 ? this.#index : null);
    this.onSelection();
  }

  /** The same after the address has changed. A link can name a row inside a fold. */
  restore() {
    this.fold();
    if (this.items[this.#index]?.row < this.selected) this.select(this.selected);
  }

  /** Opens an item if it is a fold, and says whether it was. Nothing else moves. */
  open(index = this.#index) {
    const [{ row, count }, { scrollTop, scrollLeft }] = [this.items[index], this.rows.element];
    if (count === 1) return false;
    this.#unfold(row, row + count - 1);
    this.rows.scrollTo(scrollTop, scrollLeft);
    return true;
  }

  /** Shows a row, in a fold too. @param {number} row */
  select(row) {
    this.selected = this.#chosen = row;
    if (this.items[this.#index].count > 1) this.#unfold(Math.max(0, row - CONTEXT), row + CONTEXT);
    this.#moveTo(row);
  }

  /** @param {number} step Over rows and folds. */
  move(step) {
    this.#moveTo(this.items[clamp(this.#index + step, 0, this.items.length - 1)].row);
  }

  get #index() {
    return this.items.findLastIndex((item) => item.row <= this.selected);
  }

  /** @param {number} row */
  #moveTo(row) {
    this.selected = this.#chosen = row;
    this.rows.reveal(this.#index);
    this.onSelection();
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  #unfold(first, last) {
    this.#unfolded.value = [this.#unfolded.value, `${first}-${last}`].filter(Boolean).join();
    this.fold();
  }

  /** @param {{ row: number, count: number }} item */
  #make({ row, count }) {
    const { pair } = this;
    if (count > 1) {
      const changes = pair.changes.slice(row, row + count);
      const retimed = changes.filter((change) => SCHEDULING.includes(change)).length;
      const but = retimed > 0 ? `, ${grouped(retimed)} of them rescheduled` : "";
      return element("div", "fold", `${counted(count, "instruction")} alike${but}`);
    }
    const isChanged = this.isChanged(row);
    const isMinor = SCHEDULING.includes(pair.changes[row]);
    const halves = [pair.old, pair.new].map(({ places, texts }, side) => {
      const [text, other] = [texts[row], [pair.new, pair.old][side].texts[row]];
      if (text === null) return element("span", "half absent");
      const [tone, sign] = isMinor
        ? ["changed", "~"]
        : [
            ["removed", "−"],
            ["added", "+"],
          ][side];
      const words = isChanged && other !== null ? differing(text, other) : [text];
      return element(
        "span",
        `half ${isChanged ? tone : ""}`,
        cell("faint", this.placeWidth, places[row]),
        cell("sign", 2, isChanged && sign),
        titled(element("span", "text", ...words), text),
      );
    });
    const remark = [pair.lines[row], isChanged && pair.remarks[row]].filter(Boolean).join("  ");
    return element("div", "", ...halves, titled(element("span", "text faint", remark), remark));
  }
}

/**
 * A text, with the words that another lacks marked.
 * @param {string} text
 * @param {string} other
 */
function differing(text, other) {
  const others = new Set(other.split(/(\w+)/));
  return text
    .split(/(\w+)/)
    .map((word, at) => (at % 2 && !others.has(word) ? element("mark", "", word) : word));
}
