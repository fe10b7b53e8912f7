// Code size as areas: by template family, or by kernel where there is only one family.

import { button, element, fill, pane, titled } from "../dom.js";
import { counted, size } from "../numbers.js";
import { isGrave } from "./columns.js";

/** @import { Row } from "../types.js" */
/** @typedef {{ name: string, rows: Row[], bytes: number }} Tile */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const MAX_TILES = 80;
/** The pixels that a name needs. */
const LABELLED = { width: 56, height: 20 };

/**
 * @param {(family: string) => void} onFamily
 * @param {(row: Row) => void} onKernel
 */
export function treemap(onFamily, onKernel) {
  const [heading, board] = [element("h2", "wide"), element("div", "board")];
  /** @type {Tile[]} */
  let tiles = [];
  let isByFamily = true;

  const tile = (/** @type {Tile} */ { name, rows, bytes }, /** @type {Box} */ box) => {
    const open = () => (isByFamily && rows.length > 1 ? onFamily(name) : onKernel(rows[0]));
    const amount = `${size(bytes)}, ${rows.length > 1 ? counted(rows.length, "kernel") : rows[0].target}`;
    const made = button(rows.some(isGrave) ? "tile grave" : "tile", open);
    const label = name || "Others";
    if (box.width >= LABELLED.width && box.height >= LABELLED.height) {
      fill(
        made,
        element("b", "", label),
        box.height > 2 * LABELLED.height && element("span", "", amount),
      );
    }
    made.disabled = !name;
    made.tabIndex = -1;
    const { x: left, y: top, width, height } = box;
    for (const [side, pixels] of Object.entries({ left, top, width, height })) {
      made.style.setProperty(side, `${pixels}px`);
    }
    return titled(made, `${label}\n${amount}`);
  };
  const draw = () => {
    const room = { x: 0, y: 0, width: board.clientWidth, height: board.clientHeight };
    const weights = tiles.map((it) => it.bytes);
    const boxes = room.width * room.height > 0 ? squarify(weights, room) : [];
    fill(board, ...boxes.map((box, at) => tile(tiles[at], box)));
    if (tiles.length === 0) fill(board, element("p", "aside", "No machine code to show."));
  };
  new ResizeObserver(draw).observe(board);

  const show = (/** @type {Row[]} */ shown) => {
    const sized = shown.filter((row) => row.bytes);
    const families = Map.groupBy(sized, (row) => row.family);
    isByFamily = families.size > 1;
    const all = isByFamily
      ? [...families].map(([name, rows]) => tileOf(name, rows))
      : sized.map((row) => tileOf(distinction(row), [row]));
    all.sort((one, other) => other.bytes - one.bytes);
    const rest = all.slice(MAX_TILES).flatMap((it) => it.rows);
    tiles = [...all.slice(0, MAX_TILES), ...(rest.length > 0 ? [tileOf("", rest)] : [])];
    heading.textContent = `Code size by ${isByFamily ? "family" : "kernel"}`;
    draw();
  };
  const legend = element("span", "swatch grave", "has a finding of high severity");
  return { element: pane("treemap", [heading, legend], board), show };
}

/**
 * What sets a kernel apart within its family: its template's arguments, or else its target.
 * @param {Row} row
 */
function distinction({ name, family, target }) {
  const rest = name.slice(name.indexOf(family) + family.length);
  return name.includes(family) && rest.startsWith("<") ? rest : `${target} ${name}`;
}

/**
 * @param {string} name
 * @param {Row[]} rows
 */
function tileOf(name, rows) {
  return { name, rows, bytes: rows.reduce((sum, row) => sum + (row.bytes ?? 0), 0) };
}

/**
 * Bruls, Huizing and van Wijk's layout: a strip along the shorter side takes one more tile for as
 * long as that makes its worst tile squarer.
 * @param {number[]} weights
 * @param {Box} room
 */
function squarify(weights, { x, y, width, height }) {
  const sum = (/** @type {number[]} */ numbers) => numbers.reduce((all, each) => all + each, 0);
  const areas = weights.map((weight) => (weight * width * height) / sum(weights));
  /** @type {Box[]} */
  const boxes = [];
  while (areas.length > 0) {
    const [side, isUpright] = [Math.min(width, height), width >= height];
    const worst = (/** @type {number} */ count) => {
      const square = (sum(areas.slice(0, count)) / side) ** 2;
      return Math.max(...areas.slice(0, count).map((it) => Math.max(it / square, square / it)));
    };
    let count = 1;
    while (count < areas.length && worst(count + 1) <= worst(count)) count++;
    const strip = areas.splice(0, count);
    const depth = sum(strip) / side;
    let along = 0;
    for (const length of strip.map((area) => area / depth)) {
      if (isUpright) boxes.push({ x, y: y + along, width: depth, height: length });
      else boxes.push({ x: x + along, y, width: length, height: depth });
      along += length;
    }
    if (isUpright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}
