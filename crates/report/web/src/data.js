// The page's one way to its data. `src/data.rs` has the other end.

import { byId } from "./dom.js";

/**
 * @typedef {object} Series
 * @property {number[]} counts One for each row.
 * @property {number} peak
 * @property {number | null} peakRow The first row at the peak, unless that is 0.
 */

/**
 * @typedef {object} RegisterFile
 * @property {string} name
 * @property {Series} live
 * @property {Series | null} allocated
 * @property {Series | null} extent The highest allocated register's number, plus one.
 */

/**
 * @typedef {object} Kernel
 * @property {(number | null)[]} lines
 * @property {(number | null)[]} offsets
 * @property {string[]} texts
 * @property {RegisterFile[]} files
 */

/** @returns {Promise<Kernel>} */
export function loadKernel() {
  const binary = atob(byId("kernel").textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

/**
 * Where a reader would look a row up.
 * @param {Kernel} kernel
 * @param {number} row
 */
export function placeOf(kernel, row) {
  const [line, offset] = [kernel.lines[row], kernel.offsets[row]];
  if (line !== null) return { unit: "Line", value: String(line) };
  if (offset !== null) return { unit: "Offset", value: `0x${offset.toString(16)}` };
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
