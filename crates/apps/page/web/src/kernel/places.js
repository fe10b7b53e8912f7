// How rows and source lines are named.

import { button } from "../dom.js";

/** @import { FileLine, Kernel, Sources } from "../documents.js" */
/** @import { View } from "./view.js" */

/** LLVM puts these on every few instructions, for its debug tables. */
const DEBUG_LABEL = /^(\$L__|\.L)(tmp|func_begin|func_end)\d+$/;

/** @param {number} offset */
const hex = (offset) => `0x${offset.toString(16).padStart(4, "0")}`;

/**
 * Where a reader would look a row up.
 * @param {Kernel} kernel
 * @param {number} row
 */
export function placeOf(kernel, row) {
  const [line, offset] = [kernel.lines[row], kernel.offsets[row]];
  if (line !== null) return { unit: "Line", value: String(line) };
  if (offset !== null) return { unit: "Offset", value: hex(offset) };
  return { unit: "Row", value: String(row) };
}

/**
 * @param {Kernel} kernel
 * @param {number} row
 */
export function describeRow(kernel, row) {
  const { unit, value } = placeOf(kernel, row);
  return `${unit} ${value} (x=${row}): ${kernel.texts[row]}`;
}

/**
 * What a link calls a row: its offset in machine code, and else its index, as a macro repeats a line.
 * @param {Kernel} kernel
 * @param {number} row
 */
export function anchorOf(kernel, row) {
  const { unit, value } = placeOf(kernel, row);
  return unit === "Offset" ? value : String(row);
}

/**
 * @param {Kernel} kernel
 * @param {string | null} anchor
 */
export function rowAt(kernel, anchor) {
  const number = Number(anchor || Number.NaN);
  if (!Number.isInteger(number)) return null;
  return anchor?.startsWith("0x")
    ? kernel.offsets.findLastIndex((it) => (it ?? 0) <= number)
    : number;
}

/**
 * @param {Sources} sources
 * @param {number} row
 */
export function frameOf({ rows, frames }, row) {
  return frames[rows[row] ?? -1] ?? null;
}

/**
 * @param {Sources} sources
 * @param {FileLine} line
 */
export function nameLine({ files }, [file, number]) {
  return `${files[file].name}:${number}`;
}

/**
 * @param {Kernel} kernel
 * @param {number} row
 */
export function labelOf({ labels }, row) {
  return DEBUG_LABEL.test(labels[row] ?? "") ? undefined : labels[row];
}

/**
 * A sentence in which each place that it names, as `at 0x0ac0` or `at line 12`, leads to its row.
 * @param {string} text
 * @param {View} view
 */
export function linked(text, view) {
  const { kernel } = view;
  return text.split(/(?<=\bat )(0x[\da-f]+|line \d+)\b/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const [all, number] = piece.startsWith("0x")
      ? [kernel.offsets, piece]
      : [kernel.lines, piece.slice(5)];
    const row = all.indexOf(Number(number));
    return row < 0 ? piece : button("link inline", () => view.jump(row), piece);
  });
}
