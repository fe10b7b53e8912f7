// The source and the PTX beside the listing, linked to it line by line.

import { element, pane, titled } from "../dom.js";
import { counted, greatest, grouped, nextAmong } from "../numbers.js";
import { searchable } from "../search.js";
import { cell, Rows } from "../widgets/rows.js";
import { heated, share, sumOver } from "./heat.js";
import { frameOf } from "./places.js";
import { related } from "./traces.js";

/** @import { View } from "./view.js" */

const MARGIN_ROWS = 3;
const COST_WIDTH = 6;
const TAB_WIDTH = 4;

/**
 * A line, or with no number a file's name or a gap.
 * @typedef {{ kind: "line" | "file" | "gap", file: string, number?: number, text: string }} Item
 */

/** @param {View} view */
export function sourcePane(view) {
  const { sources } = view.kernel;
  const { files, frames, rows } = sources;
  /** @type {Item[]} */
  const items = [];
  const indexes = files.map(({ name: file, numbers, texts, withheld }) => {
    const lack = withheld ? "is left out; --source-root includes it" : "is not at hand";
    items.push({ kind: "file", file, text: texts ? file : `${file}, whose text ${lack}` });
    const placed = numbers.map((number, at) => {
      if (texts && at > 0 && number > numbers[at - 1] + 1)
        items.push({ kind: "gap", file, text: "⋯" });
      return /** @type {const} */ ([
        number,
        items.push({ kind: "line", file, number, text: texts?.[at] ?? "" }) - 1,
      ]);
    });
    return new Map(placed);
  });
  const ofFrame = frames.map(({ own, chain }) => [
    ...new Set([own, ...chain].map(([file, number]) => indexes[file].get(number) ?? 0)),
  ]);
  const itemsOf = (/** @type {number} */ row) =>
    frameOf(sources, row) ? ofFrame[rows[row] ?? 0] : [];
  return files.length > 0 ? new Lines(view, "Source", items, itemsOf) : null;
}

/** @param {View} view */
export function ptxPane(view) {
  if (!view.kernel.ptx) return null;
  const { numbers, texts, rows } = view.kernel.ptx;
  /** @type {Item[]} */
  const items = numbers.map((number, at) => ({
    kind: "line",
    file: "PTX",
    number,
    text: texts[at],
  }));
  const indexes = new Map(numbers.map((number, at) => [number, [at]]));
  const made = new Lines(view, "PTX", items, (row) => indexes.get(rows[row] ?? -1) ?? []);
  const why =
    "The cubin does not say which PTX each instruction came from. Build it with -lineinfo.";
  if (rows.length === 0)
    made.element.firstElementChild?.append(titled(element("span", "faint", "not linked"), why));
  return made;
}

/** @param {Item} item */
const nameOf = ({ file, number }) => `${file}:${number}`;

export class Lines {
  /** @type {Set<number>} */
  #found = new Set();
  /** A match that has no instruction to select. */
  #pointed = -1;
  #isOwnDoing = false;

  /**
   * @param {View} view
   * @param {string} title
   * @param {Item[]} items
   * @param {(row: number) => number[]} itemsOf Those that a row came from, the chief one first.
   */
  constructor(view, title, items, itemsOf) {
    const name = title.toLowerCase();
    this.view = view;
    this.name = name;
    this.items = items;
    this.itemsOf = itemsOf;
    /** @type {number[][]} */
    const rowsOf = items.map(() => []);
    for (let row = 0; row < view.rows; row++) for (const it of itemsOf(row)) rowsOf[it].push(row);
    this.rowsOf = rowsOf;
    const { profile } = view.kernel;
    this.measured = profile?.total ? profile : null;
    this.costs = rowsOf.map((rows) => (profile?.total ? sumOver(profile.caused, rows) : 0));
    this.dearest = greatest(this.costs);
    this.numberWidth = String(greatest(items.map((item) => item.number ?? 0))).length + 1;
    this.countWidth = grouped(greatest(rowsOf.map((rows) => rows.length))).length + 1;

    this.rows = new Rows(`${name}-top`, {
      make: (index) => this.#make(index),
      mark: (made, index) => this.#mark(made, index),
    });
    this.rows.reset(items.length, null);
    const isLinked = rowsOf.some((rows) => rows.length > 0);
    const heading = [
      element("h2", "wide", title),
      isLinked && element("span", "faint", "instructions"),
    ];
    this.element = pane(`lines code ${name}`, heading, this.rows.element);
    const longest = greatest(
      items.map((it) => it.text.replaceAll("\t", " ".repeat(TAB_WIDTH)).length),
    );
    const cells = this.numberWidth + this.countWidth + (this.measured ? COST_WIDTH : 0);
    this.element.style.setProperty("--least", `${cells + longest + 3}ch`);

    view.subscribe((change) => (change === "selection" ? this.#follow() : this.rows.draw()));
    view.tracers.set(name, (line) => this.#trace(items.findIndex((it) => nameOf(it) === line)));
    this.rows.on("click", (index) => this.#click(index));
  }

  /** Marks the lines that a search finds, if they are shown. @param {string} search */
  find(search) {
    // Every line has its file's name, so that counts only as in `gemm.cu:12`.
    const start = (/** @type {Item} */ item) => (/:\d/.test(search) ? nameOf(item) : item.number);
    const texts = () =>
      this.items.map((it) => (it.kind === "line" ? `${start(it)} ${it.text}` : it.text));
    this.#found = new Set(this.element.hidden ? [] : searchable(texts)(search));
    return [...this.#found];
  }

  /** The first instruction whose selection brings a line into sight. @param {number} index */
  firstRowOf(index) {
    return this.rowsOf[index].find((row) => this.itemsOf(row)[0] === index);
  }

  /** @param {number} index */
  point(index) {
    if (this.#pointed === index) return;
    this.#pointed = index;
    this.rows.draw();
  }

  markSelected() {
    const item = this.items[this.itemsOf(this.view.selected)[0]];
    this.view.mark(item ? `${this.name}:${nameOf(item)}` : null);
  }

  #follow() {
    const chief = this.itemsOf(this.view.selected).at(0) ?? null;
    if (chief === null || this.#isOwnDoing) this.rows.select(chief);
    else this.rows.reveal(chief, MARGIN_ROWS);
  }

  /** @param {number} index */
  #trace(index) {
    const rows = this.rowsOf[index];
    if (!rows) return null;
    const words = `made ${counted(rows.length, "instruction")}`;
    return related(nameOf(this.items[index]), words, rows);
  }

  /** @param {number} index */
  #click(index) {
    const [{ view }, rows] = [this, this.rowsOf[index]];
    const next = rows.includes(view.selected) ? nextAmong(rows, view.selected, 1) : rows.at(0);
    if (next === undefined || !getSelection()?.isCollapsed) return;
    this.#isOwnDoing = true;
    view.jump(next);
    this.#isOwnDoing = false;
    view.mark(`${this.name}:${nameOf(this.items[index])}`);
  }

  /** @param {number} index */
  #cost(index) {
    if (!this.measured) return null;
    const [caused, { samples, total, unit }] = [this.costs[index], this.measured];
    const made = cell(
      "weight estimated",
      COST_WIDTH,
      caused >= total / 100 && `~${share(caused, total)}`,
    );
    const taken = share(sumOver(samples, this.rowsOf[index]), total);
    const text = `About ${share(caused, total)} of the ${unit} are charged to it, and ${taken} were taken at it.`;
    return titled(heated(made, caused, this.dearest), text);
  }

  /** @param {number} index */
  #make(index) {
    const [{ kind, number, text }, own] = [this.items[index], this.rowsOf[index]];
    if (kind !== "line") return element("div", kind, element("span", "text", text));
    const { notes } = this.view.kernel;
    const spills = own.filter((row) => notes[row]?.some(([kind]) => kind === "spill")).length;
    const count = cell(
      spills > 0 ? "weight last worse" : "weight last",
      this.countWidth + 1,
      own.length > 0 && grouped(own.length),
    );
    const ofThem = spills > 0 ? `, ${grouped(spills)} of them spills or reloads` : "";
    return element(
      "div",
      own.length > 0 ? "has-code" : "",
      cell("place", this.numberWidth, String(number)),
      this.#cost(index),
      titled(element("span", "text", text), text.trim()),
      titled(count, counted(own.length, "instruction") + ofThem),
    );
  }

  /**
   * @param {HTMLElement} made
   * @param {number} index
   */
  #mark(made, index) {
    const { view, itemsOf } = this;
    const selected = itemsOf(view.selected);
    made.classList.toggle("selected", index === selected[0]);
    made.classList.toggle("kin", selected.includes(index));
    made.classList.toggle("hovered", view.hovered !== null && index === itemsOf(view.hovered)[0]);
    made.classList.toggle("found", this.#found.has(index));
    made.classList.toggle("pointed", index === this.#pointed);
  }
}
