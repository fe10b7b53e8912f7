// A table of kernels to sort and filter.

import { go, hashOf, keep, keptText } from "../address.js";
import { around, button, element, fill, titled } from "../dom.js";
import { listKeys } from "../keys.js";
import { clamp } from "../numbers.js";
import { matcher, showMatches } from "../search.js";
import { Rows } from "./rows.js";

/** @import { Child } from "../dom.js" */
/** @import { Binding, Search } from "../types.js" */

/** @typedef {number | string | boolean | null} Part `null` comes last, in either direction. */
/** @typedef {Part | Part[]} Value Of several parts, the first that differs decides. */

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} width A track of a grid.
 * @property {(item: Item) => Child[]} cell
 * @property {(item: Item) => Value} value What it is sorted by.
 * @property {(item: Item) => string | null | undefined} [words] What a search finds in it.
 * @property {boolean} [isNumber] Right-aligned.
 * @property {boolean} [isFalling] The greatest come first.
 * @property {string} [hint]
 */

/**
 * @template Item
 * @typedef {object} Contents
 * @property {() => Column<Item>[]} columns
 * @property {string} order The heading that it is sorted by at first.
 * @property {() => Item[]} items
 * @property {(item: Item) => string} symbols Mangled names, for a search that finds nothing in sight.
 * @property {(item: Item) => boolean} isHeld
 * @property {(shown: Item[]) => void} [onChange]
 */

const ROW_HEIGHT = 26;
const ROW_PADDING = 8;
/** The characters at the end of a name that stay in sight, as they tell a template's instances apart. */
const NAME_END = 16;
const collator = new Intl.Collator("en", { numeric: true });

/** @type {(one: Value, other: Value, sign: number) => number} */
function compare(one, other, sign) {
  if (one === null || other === null) return Number(one === null) - Number(other === null);
  if (Array.isArray(one) && Array.isArray(other)) {
    return one.reduce(
      (/** @type {number} */ order, part, at) => order || compare(part, other[at], sign),
      0,
    );
  }
  if (typeof one === "string") return sign * collator.compare(one, String(other));
  return sign * (Number(one) - Number(other));
}

/**
 * @template Item
 * @param {string} heading
 * @param {string} width
 * @param {(item: Item) => string} words
 * @param {string} className
 * @returns {Column<Item>}
 */
export function textColumn(heading, width, words, className = "") {
  const cell = (/** @type {Item} */ item) => [
    titled(element("span", className, words(item)), words(item)),
  ];
  return { heading, width, words, cell, value: (item) => words(item) || null };
}

/** @template {{ key: string, name: string }} Item */
export class Table {
  /** @type {Item[]} */
  shown = [];
  /** @type {Column<Item>[]} */
  #columns = [];
  #head = element("div", "head");
  #order = "";
  #reversed = keptText("reversed");
  #selected = keptText("row", "cursor");
  #text = "";

  /** @param {Contents<Item>} contents */
  constructor(contents) {
    this.contents = contents;
    const read = () => (this.#order === contents.order ? null : this.#order);
    keep("sort", read, (value) => {
      this.#order = value ?? contents.order;
    });
    /** @type {import("./rows.js").Painter} */
    const painter = {
      make: (index) => this.#row(this.shown[index]),
      mark: (row, index) => row.classList.toggle("selected", index === this.rows.anchor),
    };
    /** @type {Rows} */
    this.rows = new Rows("top", painter, this.#head, ROW_HEIGHT);
    this.element = element("section", "table", this.rows.element);
    this.rows.on("click", (index, event) => {
      this.#select(index);
      if (!around(event, "a") && getSelection()?.isCollapsed) this.#open();
    });
  }

  /** @returns {Binding[]} */
  get keys() {
    const move = (/** @type {number} */ rows) => this.#move(rows);
    return [...listKeys(move, this.rows), [["Enter"], "Open the kernel", () => this.#open()]];
  }

  /** @returns {Search} */
  get search() {
    const restore = (/** @type {string} */ text) => {
      this.#text = text;
    };
    const find = (/** @type {string} */ text) => {
      restore(text);
      this.rearrange();
    };
    const accept = () => {
      this.#select(this.rows.anchor ?? 0);
      this.#open();
    };
    const step = (/** @type {number} */ rows) => this.#move(rows);
    return { name: "q", hint: "Filter kernels", restore, find, accept, step };
  }

  /** After the reader has chosen other rows, or another order. */
  rearrange() {
    const left = this.rows.element.scrollLeft;
    this.refresh();
    this.rows.scrollTo(0, left);
  }

  /** Keeps the reader's place. */
  refresh() {
    this.#setColumns(this.contents.columns());
    const column = this.#columns.find((it) => it.heading === this.#order);
    const sign = Boolean(column?.isFalling) === Boolean(this.#reversed.value) ? 1 : -1;
    const valued = this.#matching().map((item) => ({
      item,
      value: column?.value(item) ?? null,
      isHeld: Number(this.contents.isHeld(item)),
    }));
    valued.sort((one, other) => compare(one.value, other.value, sign) || other.isHeld - one.isHeld);
    this.shown = valued.map(({ item }) => item);
    for (const [at, heading] of this.#head.querySelectorAll("button").entries()) {
      const isSorted = this.#columns[at] === column;
      heading.dataset.order = isSorted ? ["falling", "rising"][Number(sign > 0)] : "";
    }
    showMatches(this.#text, this.shown.length, -1);
    const index = this.shown.findIndex((item) => item.key === this.#selected.value);
    this.rows.reset(this.shown.length, index < 0 ? null : index);
    this.contents.onChange?.(this.shown);
  }

  #matching() {
    const [all, isMatch] = [this.contents.items(), matcher(this.#text)];
    if (!this.#text.trim()) return all;
    const words = (/** @type {Item} */ item) =>
      this.#columns.map((it) => it.words?.(item)).join(" ");
    const found = all.filter((item) => isMatch(words(item)));
    if (found.length > 0) return found;
    return all.filter((item) => isMatch(`${words(item)} ${this.contents.symbols(item)}`));
  }

  /** Rows that arrive can bring more. @param {Column<Item>[]} columns */
  #setColumns(columns) {
    const isSame = columns.length === this.#columns.length;
    this.#columns = columns;
    this.element.style.setProperty("--columns", columns.map((it) => it.width).join(" "));
    const least = columns.reduce((sum, it) => sum + Number(it.width.match(/[\d.]+/)), ROW_PADDING);
    this.element.style.setProperty("--least", `${least}px`);
    if (isSame) return;
    const headings = columns.map(({ heading, hint, isNumber }) => {
      const made = button(isNumber ? "number" : "", () => this.#sortBy(heading), heading);
      return titled(made, hint ?? `Sort by ${heading.toLowerCase()}`);
    });
    fill(this.#head, ...headings);
  }

  /** @param {number} rows */
  #move(rows) {
    this.#select((this.rows.anchor ?? -1) + rows);
  }

  /** @param {number} wanted */
  #select(wanted) {
    if (this.shown.length === 0) return;
    const index = clamp(wanted, 0, this.shown.length - 1);
    this.#selected.value = this.shown[index].key;
    this.rows.reveal(index);
  }

  #open() {
    if (this.rows.anchor !== null) go(this.shown[this.rows.anchor].key);
  }

  /** @param {string} heading */
  #sortBy(heading) {
    this.#reversed.value = heading === this.#order && !this.#reversed.value ? "1" : null;
    this.#order = heading;
    this.rearrange();
  }

  /** The first column's cell starts with the kernel's name. @param {Item} item */
  #row(item) {
    const isHeld = this.contents.isHeld(item);
    const cut = Math.max(NAME_END, item.name.length - NAME_END);
    const parts = [item.name.slice(0, cut), item.name.slice(cut)].map((it) =>
      element("span", "", it),
    );
    const name = titled(element(isHeld ? "a" : "span", "name", ...parts), item.name);
    if (isHeld) Object.assign(name, { href: hashOf(item.key), tabIndex: -1, ariaLabel: item.name });
    const cells = this.#columns.map(({ cell, isNumber }, at) =>
      element("span", isNumber ? "number" : "", at === 0 && name, ...cell(item)),
    );
    return element("div", "opens", ...cells);
  }
}
