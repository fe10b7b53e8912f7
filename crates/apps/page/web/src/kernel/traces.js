// Rows that belong together: the writers and readers of a value, or what a wait is for.

import { rowAt } from "./places.js";
import { registersOf } from "./words.js";

/** @import { DefUse, Kernel, Registers } from "../documents.js" */

/** @typedef {[first: number, count: number]} Run */
/** @typedef {"write" | "read" | "awaited" | "related"} Mark */
/** @typedef {{ words: string, mark: Mark, rows: number[] }} Group */

/**
 * @typedef {object} Trace
 * @property {string} title
 * @property {Group[]} groups
 * @property {Map<number, Mark>} marks
 * @property {string[]} registers The names of those that it follows.
 */

/** The numbers that each of `Registers.ranges` has. */
export const RANGE_FIELDS = 4;

/** Among the writers of a register. */
const [FROM_START, AND_MORE] = [-1, -2];

/**
 * @param {string} title
 * @param {Group[]} groups A row takes the mark of the first that has it.
 * @param {string[]} registers
 * @returns {Trace}
 */
export function trace(title, groups, registers = []) {
  /** @type {Map<number, Mark>} */
  const marks = new Map();
  for (const { mark, rows } of groups.toReversed()) for (const row of rows) marks.set(row, mark);
  return { title, groups, marks, registers };
}

/**
 * Some rows that have one thing in common.
 * @type {(title: string, words: string, rows: number[]) => Trace}
 */
export const related = (title, words, rows) => trace(title, [{ words, mark: "related", rows }]);

/**
 * What makes each kind of trace from the rest of its name. These start with a row's anchor, as in
 * `wait:0x0040`, `operand:0x0040:2` and `held:0x0040:R9`.
 * @param {Kernel} kernel
 * @returns {Map<string, (rest: string) => Trace | null>}
 */
export function tracersOf(kernel) {
  /** @param {(kernel: Kernel, row: number, what: string) => Trace | null} make */
  const atRow = (make) => (/** @type {string} */ rest) => {
    const [anchor, ...what] = rest.split(":");
    const row = rowAt(kernel, anchor) ?? -1;
    return row in kernel.texts ? make(kernel, row, what.join(":")) : null;
  };
  const all = { wait: traceWait, operand: traceOperand, held: traceHeld };
  return new Map(Object.entries(all).map(([kind, make]) => [kind, atRow(make)]));
}

/**
 * @param {Kernel} kernel
 * @param {number} row
 */
function traceWait(kernel, row) {
  // What was measured says more than what can be waited for.
  const stalls = kernel.profile?.stalls[row];
  const leads = stalls?.some(([, rows]) => rows.length > 0) || !kernel.waits[row];
  const groups = ((leads && stalls) || kernel.waits[row])?.map(([words, rows]) => ({
    words,
    rows,
    mark: /** @type {Mark} */ ("awaited"),
  }));
  return groups ? trace(leads ? "Stalls" : "Waits on", groups) : null;
}

/**
 * The registers with a name. A wide virtual register has several.
 * @param {DefUse} defUse
 * @param {string} name
 * @returns {Run | null}
 */
function runNamed({ names }, name) {
  const first = names.indexOf(name);
  return first < 0 ? null : [first, names.lastIndexOf(name) - first + 1];
}

/**
 * @param {number[]} one
 * @param {number[]} other
 */
const overlap = (one, other) => one[0] < other[0] + other[1] && other[0] < one[0] + one[1];

/**
 * Of some runs that are read or held, the parts that lie in a run, each with its writers.
 * @param {DefUse} defUse
 * @param {number[][]} all
 * @param {Run} run
 */
function clipped({ writers }, all, run) {
  return all
    .filter((it) => overlap(it, run))
    .map(([first, count, set]) => {
      const from = Math.max(first, run[0]);
      return [from, Math.min(first + count, run[0] + run[1]) - from, ...writers[set]];
    });
}

/**
 * The value that a row writes or reads through one of its operands.
 * @param {Kernel} kernel
 * @param {number} row
 * @param {string} number Of the operand.
 */
function traceOperand(kernel, row, number) {
  const [{ defUse }, operand] = [kernel, registersOf(kernel, row)[Number(number)]];
  if (!operand) return null;
  const [, , role, run] = operand;
  return traceValue(
    defUse,
    run,
    role === "write" ? [[...run, row]] : clipped(defUse, defUse.reads[row], run),
  );
}

/**
 * The rows from and to which the map has a register live without a break, and whether a write starts that.
 * @param {Registers} file
 * @param {number} register
 * @param {number} row
 */
export function lifeAt({ ranges }, register, row) {
  for (let at = 0; at < ranges.length; at += RANGE_FIELDS) {
    if (ranges[at] !== register || row < ranges[at + 1] || row >= ranges[at + 2]) continue;
    return { first: ranges[at + 1], last: ranges[at + 2] - 1, isWritten: ranges[at + 3] > 0 };
  }
  return null;
}

/**
 * The value that a register holds at a row, by the library's chains.
 * @param {Kernel} kernel
 * @param {number} row
 * @param {string} name
 */
function traceHeld({ defUse, files }, row, name) {
  const [run, file] = [runNamed(defUse, name), files.find((it) => it.registers.includes(name))];
  if (!run || !file) return null;
  const start = file.registers.indexOf(name);
  const parts = Array.from({ length: run[1] }, (_, at) => {
    /** @type {Run} */
    const own = [run[0] + at, 1];
    const life = lifeAt(file, start + at, row);
    if (!life) return [];
    if (life.isWritten && life.first === row) return [[...own, row]];
    const last = defUse.holds.findLast(
      (all, at) => at <= row && all.some((it) => overlap(it, own)),
    );
    return clipped(defUse, last ?? [], own);
  }).flat();
  return parts.length > 0 ? traceValue(defUse, run, parts) : null;
}

/**
 * @param {DefUse} defUse
 * @param {Run} run
 * @param {number[][]} parts Of the run, each with the rows that write it.
 */
function traceValue({ names, reads, writers: sets }, run, parts) {
  const writers = new Set(parts.flatMap((part) => part.slice(2)));
  const readsPart = (/** @type {number[]} */ read, /** @type {number[]} */ part) =>
    overlap(read, part) && sets[read[2]].some((writer) => part.includes(writer, 2));
  const readers = [...reads.keys()].filter((row) =>
    reads[row].some((read) => parts.some((part) => readsPart(read, part))),
  );
  const rows = [...writers].filter((row) => row >= 0).sort((one, other) => one - other);
  const origins = [writers.has(FROM_START) && "from the start", rows.length > 0 && "written at"];
  const cut = writers.has(AND_MORE) ? ", among more than are followed," : "";
  const registers = [...new Set(names.slice(run[0], run[0] + run[1]))];
  const span = registers.length > 1 ? `${registers[0]}-${registers.at(-1)}` : registers[0];
  const title = span.replace(/^(\w+)_lo-\1_hi$/, "$1");
  /** @type {Group[]} */
  const groups = [
    { words: origins.filter(Boolean).join(", or ") + cut, mark: "write", rows },
    {
      words: readers.length > 0 ? "read at" : "no instruction is known to read it",
      mark: "read",
      rows: readers,
    },
  ];
  return trace(title, groups, registers);
}
