// A table of kernels to sort and filter. Its order, search and selection are in the address.

import { go, hashOf, note } from "../address.js";
import { around, button, element, titled } from "../dom.js";
import { listKeys } from "../keys.js";
import { clamp } from "../numbers.js";
import { matcher, searchBox, showMatches } from "../search.js";
import { Rows } from "./rows.js";

/** @import { Child } from "../dom.js" */
/** @import { Binding, Search } from "../types.js" */

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} width A track of a grid.
 * @property {(item: Item) => Child[]} cell
 * @property {(item: Item) => number | string | null} value What it is sorted by; `null` comes last.
 * @property {boolean} [isNumber] Right-aligned.
 * @property {boolean} [isFalling] The greatest come first.
 * @property {string} [hint]
 */

/**
 * @template Item
 * @typedef {object} Contents
 * @property {Column<Item>[]} columns
 * @property {string} order The heading that it is sorted by at first.
 * @property {() => Item[]} items
 * @property {(item: Item) => string} text What a search looks through.
 * @property {(item: Item) => boolean} opens
 * @property {(shown: Item[]) => void} [onChange]
 */

const ROW_HEIGHT = 26;
/** For the padding of a row and the scroll bar. */
const MARGIN_PIXELS = 24;
const collator = new Intl.Collator("en", { numeric: true });

/** @template {{ key: string, name: string }} Item */
export class Table {
  /** @type {Item[]} */
  shown = [];
  #order = "";
  #isReversed = false;
  #text = "";
  /** @type {string | null} */
  #selected = null;

  /** @param {Contents<Item>} contents */
  constructor(contents) {
    this.contents = contents;
    const mark = (/** @type {HTMLElement} */ row, /** @type {number} */ index) =>
      row.classList.toggle("selected", this.shown[index].key === this.#selected);
    this.rows = new Rows(0, { make: (index) => this.#row(this.shown[index]), mark }, ROW_HEIGHT);
    this.headings = contents.columns.map(({ heading, hint, isNumber }) => {
      const made = button(isNumber ? "number" : "", () => this.#sortBy(heading), heading);
      return titled(made, hint ?? `Sort by ${heading.toLowerCase()}`);
    });
    const head = element("div", "row head", ...this.headings);
    this.element = element("section", "table", head, this.rows.element);
    this.element.style.setProperty("--columns", contents.columns.map((it) => it.width).join(" "));
    const least = contents.columns.reduce((sum, it) => sum + Number(it.width.match(/[\d.]+/)), 0);
    this.element.style.setProperty("--least", `${least + MARGIN_PIXELS}px`);
    this.rows.on("click", (index, event) => {
      this.#select(index);
      if (!around(event, "a") && getSelection()?.isCollapsed) this.#open();
    });
  }

  /** @returns {Binding[]} */
  get keys() {
    const move = (/** @type {number} */ rows) => this.#select(this.#index + rows);
    return [...listKeys(move, this.rows), [["Enter"], "Open the kernel", () => this.#open()]];
  }

  /** @returns {Search} */
  get search() {
    const find = (/** @type {string} */ text) => {
      this.#text = text;
      note({ q: text });
      this.refresh();
    };
    const step = (/** @type {number} */ rows) => {
      if (document.activeElement !== searchBox) return this.#select(this.#index + rows);
      this.#select(Math.max(0, this.#index));
      this.#open();
    };
    return { hint: "Filter kernels", find, step };
  }

  /** @param {URLSearchParams} place */
  follow(place) {
    this.#order = place.get("sort") ?? this.contents.order;
    this.#isReversed = place.has("reversed");
    this.#selected = place.get("row");
    this.#text = searchBox.value = place.get("q") ?? "";
    this.refresh();
    this.rows.reveal(Math.max(0, this.#index));
  }

  refresh() {
    const { columns, items, text, onChange } = this.contents;
    const column = columns.find((it) => it.heading === this.#order);
    const sign = Boolean(column?.isFalling) === this.#isReversed ? 1 : -1;
    const isMatch = matcher(this.#text);
    const matching = this.#text ? items().filter((item) => isMatch(text(item))) : items();
    const valued = matching.map((item) => ({ item, value: column?.value(item) ?? null }));
    valued.sort(({ value: one }, { value: other }) => {
      if (one === null || other === null) return Number(one === null) - Number(other === null);
      if (typeof one === "number") return sign * (one - Number(other));
      return sign * collator.compare(one, String(other));
    });
    this.shown = valued.map(({ item }) => item);
    for (const [at, heading] of this.headings.entries()) {
      heading.dataset.order = columns[at] === column ? ["falling", "rising"][Number(sign > 0)] : "";
    }
    showMatches(this.#text, this.shown.length, -1);
    this.rows.reset(this.shown.length);
    onChange?.(this.shown);
  }

  get #index() {
    return this.shown.findIndex((item) => item.key === this.#selected);
  }

  /** @param {number} wanted */
  #select(wanted) {
    const index = clamp(wanted, 0, this.shown.length - 1);
    this.#selected = this.shown[index]?.key ?? null;
    note({ row: this.#selected });
    this.rows.reveal(index);
  }

  #open() {
    const item = this.shown[this.#index];
    if (item && this.contents.opens(item)) go({ kernel: item.key });
  }

  /** @param {string} heading */
  #sortBy(heading) {
    this.#isReversed = heading === this.#order && !this.#isReversed;
    this.#order = heading;
    note({ sort: heading, reversed: this.#isReversed ? "1" : null });
    this.refresh();
    this.rows.reveal(0);
  }

  /** The first column's cell starts with the kernel's name. @param {Item} item */
  #row(item) {
    const opens = this.contents.opens(item);
    const name = titled(element(opens ? "a" : "span", "name", item.name), item.name);
    if (opens) name.setAttribute("href", hashOf({ kernel: item.key }));
    const cells = this.contents.columns.map(({ cell, isNumber }, at) =>
      element("span", isNumber ? "number" : "", at === 0 && name, ...cell(item)),
    );
    return element("div", opens ? "opens" : "", ...cells);
  }
}
