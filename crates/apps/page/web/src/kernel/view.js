// What all panes share: the rows in view, the cursor, and what is marked.

import { branch, keep } from "../address.js";
import { clamp } from "../numbers.js";
import { anchorOf, rowAt } from "./places.js";
import { tracersOf } from "./traces.js";

/** @import { Kernel } from "../documents.js" */
/** @import { Trace } from "./traces.js" */

const FEWEST_ROWS = 8;

/**
 * `range`: other rows are in view. `hover`: the pointer is over another. `selection`: one was
 * chosen, just after `cursor` if the listing should follow, or `pointer` if it must stay still.
 * `marks`: other rows are marked. `theme`: the colours changed.
 * @typedef {"range" | "hover" | "cursor" | "pointer" | "selection" | "marks" | "theme"} Change
 */

/** @typedef {ReturnType<View["leads"]>} Leads */

/** Row N covers the positions from N to N + 1. */
export class View {
  /** @type {((change: Change) => void)[]} */
  #listeners = [];
  /** @type {number | null} */
  hovered = null;
  start = 0;
  /** @type {Trace | null} */
  trace = null;
  /** The rows that a search has found. @type {Set<number>} */
  found = new Set();

  /** What the address calls the trace: a kind of `tracers`, a colon, and what that takes. @type {string | null} */
  marked = null;
  /** Whether the reader has selected a row. */
  isChosen = false;
  /** Has the chance to add a kind to `tracers`. @type {(kind: string) => void} */
  onUnknownMark = () => {};

  /**
   * @param {Kernel} kernel
   * @param {number} usual The row that is selected at first.
   */
  constructor(kernel, usual) {
    this.kernel = kernel;
    this.rows = this.span = kernel.texts.length;
    this.selected = usual;
    this.tracers = tracersOf(kernel);
    const select = (/** @type {string | null} */ anchor) => {
      const row = rowAt(kernel, anchor);
      this.select(row ?? usual, "cursor", row !== null);
    };
    keep("at", () => (this.isChosen ? anchorOf(kernel, this.selected) : null), select, "cursor");
    keep("mark", () => this.marked, this.mark.bind(this), "cursor");
    const range = () => [this.start, this.span].map((it) => Number(it.toFixed(2))).join();
    const zoom = (/** @type {string | null} */ value) => {
      const [start, span] = (value ?? "").split(",").map(Number);
      this.show(start || 0, 0, span || this.rows);
    };
    keep("zoom", () => (this.span < this.rows ? range() : null), zoom, "view");
  }

  get cursor() {
    return this.hovered ?? this.selected;
  }

  /** @param {(change: Change) => void} listener */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /** @param {Change} change */
  announce(change) {
    for (const listener of this.#listeners) listener(change);
  }

  /** @param {number} fraction Of the way across the view. */
  positionAt(fraction) {
    return this.start + fraction * this.span;
  }

  /** @param {number} fraction */
  rowAt(fraction) {
    const last = Math.min(Math.ceil(this.start + this.span), this.rows) - 1;
    return clamp(Math.floor(this.positionAt(fraction)), Math.floor(this.start), last);
  }

  /**
   * How far across the view a row's middle is: outside 0 to 1 if it is not in view.
   * @param {number} row
   */
  fractionOf(row) {
    return (row + 0.5 - this.start) / this.span;
  }

  /**
   * Shows `span` rows, with a position at a fraction of the way across.
   * @param {number} position
   * @param {number} fraction
   * @param {number} span
   */
  show(position, fraction, span) {
    this.span = Math.min(Math.max(span, FEWEST_ROWS), this.rows);
    this.start = clamp(position - fraction * this.span, 0, this.rows - this.span);
    this.announce("range");
  }

  reset() {
    this.show(0, 0, this.rows);
  }

  /**
   * @param {number} factor Above 1 to zoom in.
   * @param {number} fraction The place that stays still: by default the selected row, if in view.
   */
  zoom(factor, fraction = this.#isInView(this.selected) ? this.fractionOf(this.selected) : 0.5) {
    this.show(this.positionAt(fraction), fraction, this.span / factor);
  }

  /** @param {number} fraction Of the view's width. */
  pan(fraction) {
    this.show(this.positionAt(fraction), 0, this.span);
  }

  /** @param {number | null} row */
  hover(row) {
    this.hovered = row;
    this.announce("hover");
  }

  /**
   * @param {number} row
   * @param {"cursor" | "pointer"} change
   * @param {boolean} isChosen
   */
  select(row, change, isChosen = true) {
    this.isChosen = isChosen;
    this.selected = clamp(row, 0, this.rows - 1);
    this.hovered = null;
    if (!this.#isInView(this.selected)) this.show(this.selected + 0.5, 0.5, this.span);
    this.announce(change);
    this.announce("selection");
  }

  /**
   * Selects a row that can be far away, so that Back returns to this one.
   * @param {number} row
   */
  jump(row) {
    if (row !== this.selected) branch();
    this.select(row, "cursor");
  }

  /** @param {string | null} name */
  mark(name) {
    const [, kind = "", rest = ""] = name?.match(/^(\w+):(.*)$/s) ?? [];
    if (!this.tracers.has(kind)) this.onUnknownMark(kind);
    this.trace = this.tracers.get(kind)?.(rest) ?? null;
    this.marked = this.trace && name;
    this.announce("marks");
  }

  /**
   * For the buttons of one tab. Each gets what it does: it goes to a row, and marks a trace.
   * @param {string} tab
   * @returns {(makeTrace: () => Trace, choose?: (rows: number[]) => number | undefined) => () => void}
   */
  leads(tab) {
    /** @type {(() => Trace)[]} */
    const all = [];
    this.tracers.set(tab, (number) => all[Number(number)]?.() ?? null);
    return (makeTrace, choose = (rows) => rows[0]) => {
      const name = `${tab}:${all.push(makeTrace) - 1}`;
      return () => {
        branch();
        this.mark(name);
        this.jump(choose(this.trace?.groups[0].rows ?? []) ?? this.selected);
      };
    };
  }

  /** @param {number} row */
  #isInView(row) {
    return row + 1 > this.start && row < this.start + this.span;
  }
}
