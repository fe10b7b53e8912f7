// The source and the PTX beside the listing, linked to it line by line.

import { element, pane, titled } from "../dom.js";
import { counted, greatest, grouped, nextAmong } from "../numbers.js";
import { cell, Rows } from "../widgets/rows.js";
import { heated, share, sumOver } from "./heat.js";
import { frameOf } from "./places.js";
import { trace } from "./traces.js";

/** @import { Kernel } from "../documents.js" */
/** @import { View } from "./view.js" */

const MARGIN_ROWS = 3;
const COST_WIDTH = 6;

/**
 * A line, or with no number a file's name or a gap.
 * @typedef {{ kind: "line" | "file" | "gap", file: string, number?: number, text: string }} Item
 */

/**
 * @param {Kernel} kernel
 * @param {View} view
 */
export function sourcePane(kernel, view) {
  const { files, frames, rows } = kernel.sources;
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
    frameOf(kernel.sources, row) ? ofFrame[rows[row] ?? 0] : [];
  return files.length > 0 ? linesPane(kernel, view, "Source", items, itemsOf) : null;
}

/**
 * @param {Kernel} kernel
 * @param {View} view
 */
export function ptxPane(kernel, view) {
  if (!kernel.ptx) return null;
  const { numbers, texts, rows } = kernel.ptx;
  /** @type {Item[]} */
  const items = numbers.map((number, at) => ({
    kind: "line",
    file: "PTX",
    number,
    text: texts[at],
  }));
  const indexes = new Map(numbers.map((number, at) => [number, [at]]));
  const made = linesPane(kernel, view, "PTX", items, (row) => indexes.get(rows[row] ?? -1) ?? []);
  const why =
    "The cubin does not say which PTX each instruction came from. Build it with -lineinfo.";
  if (rows.length === 0)
    made.firstElementChild?.append(titled(element("span", "faint", "not linked"), why));
  return made;
}

/**
 * @param {Kernel} kernel
 * @param {View} view
 * @param {string} name
 * @param {Item[]} items
 * @param {(row: number) => number[]} itemsOf Those that a row came from, the chief one first.
 */
function linesPane(kernel, view, name, items, itemsOf) {
  /** @type {number[][]} */
  const rowsOf = items.map(() => []);
  for (let row = 0; row < view.rows; row++) for (const item of itemsOf(row)) rowsOf[item].push(row);
  const isSpill = (/** @type {number} */ row) =>
    kernel.notes[row]?.some(([kind]) => kind === "spill");
  const numberWidth = String(greatest(items.map((item) => item.number ?? 0))).length + 1;
  const countWidth = grouped(greatest(rowsOf.map((rows) => rows.length))).length + 1;

  const measured = kernel.profile?.total ? kernel.profile : null;
  const costs = rowsOf.map((rows) => (measured ? sumOver(measured.caused, rows) : 0));
  const dearest = greatest(costs);
  const cost = (/** @type {number} */ index) => {
    if (!measured) return null;
    const [caused, { samples, total, unit }] = [costs[index], measured];
    const made = cell(
      "weight estimated",
      COST_WIDTH,
      caused >= total / 100 && `~${share(caused, total)}`,
    );
    const taken = share(sumOver(samples, rowsOf[index]), total);
    const text = `About ${share(caused, total)} of the ${unit} are charged to it, and ${taken} were taken at it.`;
    return titled(heated(made, caused, dearest), text);
  };

  const make = (/** @type {number} */ index) => {
    const [{ kind, number, text }, own] = [items[index], rowsOf[index]];
    if (kind !== "line") return element("div", kind, titled(element("span", "text", text), text));
    const spills = own.filter(isSpill).length;
    const count = cell(
      spills > 0 ? "weight worse" : "weight",
      countWidth,
      own.length > 0 && grouped(own.length),
    );
    const ofThem = spills > 0 ? `, ${grouped(spills)} of them spills or reloads` : "";
    return element(
      "div",
      own.length > 0 ? "has-code" : "",
      cell("place", numberWidth, String(number)),
      cost(index),
      titled(element("span", "text", text), text.trim()),
      titled(count, counted(own.length, "instruction") + ofThem),
    );
  };
  const mark = (/** @type {HTMLElement} */ made, /** @type {number} */ index) => {
    const selected = itemsOf(view.selected);
    made.classList.toggle("selected", index === selected[0]);
    made.classList.toggle("kin", selected.includes(index));
    made.classList.toggle("hovered", view.hovered !== null && index === itemsOf(view.hovered)[0]);
  };
  const list = new Rows(items.length, { make, mark });
  let isOwnDoing = false;
  view.subscribe((change) => {
    const [chief] = itemsOf(view.selected);
    if (change === "selection" && !isOwnDoing && chief !== undefined)
      list.reveal(chief, MARGIN_ROWS);
    else list.draw();
  });
  list.on("click", (index) => {
    const [{ file, number }, rows] = [items[index], rowsOf[index]];
    const next = rows.includes(view.selected) ? nextAmong(rows, view.selected, 1) : rows.at(0);
    if (next === undefined || !getSelection()?.isCollapsed) return;
    isOwnDoing = true;
    view.jump(next);
    view.mark(
      trace(`${file}:${number}`, [
        { words: `made ${counted(rows.length, "instruction")}`, mark: "related", rows },
      ]),
    );
    isOwnDoing = false;
  });
  const caption = [
    element("h2", "wide", name),
    rowsOf.some((rows) => rows.length > 0) && element("span", "faint", "instructions"),
  ];
  return pane(`lines code ${name.toLowerCase()}`, caption, list.element);
}
