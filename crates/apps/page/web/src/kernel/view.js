// What all panes share: the rows in view, the cursor, and what is marked.

import { branch } from "../address.js";
import { clamp } from "../numbers.js";

/** @import { Trace } from "./traces.js" */

const FEWEST_ROWS = 8;

/**
 * `range`: other rows are in view. `cursor`: the cursor moved, and the listing should follow.
 * `pointer`: it moved within the listing, which must stay still. `selection`: a row was chosen.
 * `marks`: other rows are marked. `theme`: the colours changed.
 * @typedef {"range" | "cursor" | "pointer" | "selection" | "marks" | "theme"} Change
 */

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

  /**
   * @param {number} rows
   * @param {number} selected
   */
  constructor(rows, selected) {
    this.rows = rows;
    this.span = rows;
    this.selected = selected;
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

  /**
   * @param {number | null} row
   * @param {Change} change
   */
  hover(row, change) {
    this.hovered = row;
    this.announce(change);
  }

  /**
   * @param {number} row
   * @param {Change} change
   */
  select(row, change) {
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

  /** @param {Trace | null} trace */
  mark(trace) {
    this.trace = trace;
    this.announce("marks");
  }

  /** @param {number} row */
  #isInView(row) {
    return row + 1 > this.start && row < this.start + this.span;
  }
}
