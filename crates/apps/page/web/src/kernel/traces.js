// Rows that belong together: the writers and readers of a value, or what a wait is for.

/** @import { DefUse, Kernel, Span } from "../documents.js" */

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
 * @param {Kernel} kernel
 * @param {number} row
 */
export function traceWait(kernel, row) {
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
export function runNamed({ names }, name) {
  const first = names.indexOf(name);
  return first < 0 ? null : [first, names.lastIndexOf(name) - first + 1];
}

/**
 * @param {number[]} one
 * @param {number[]} other
 */
const overlap = (one, other) => one[0] < other[0] + other[1] && other[0] < one[0] + one[1];

/** @param {number[]} flat */
const runsIn = (flat) =>
  flat.flatMap((first, at) => (at % 2 ? [] : [/** @type {Run} */ ([first, flat[at + 1]])]));

/**
 * The value that a row writes or reads through one of its operands.
 * @param {Kernel} kernel
 * @param {number} row
 * @param {Span} operand
 */
export function traceOperand({ defUse }, row, [, , role, run]) {
  return role === "write" ? traceValue(defUse, run, [[...run, row]]) : traceRead(defUse, row, run);
}

/**
 * The value that registers hold at a row.
 * @param {DefUse} defUse
 * @param {Run} run
 * @param {number} since The row from which they have been live.
 * @param {number} row
 */
export function traceHeld(defUse, run, since, row) {
  for (let writer = row; writer >= since; writer--) {
    const writes = runsIn(defUse.writes[writer]).some((it) => overlap(it, run));
    if (writes) return traceValue(defUse, run, [[...run, writer]]);
  }
  // A value that comes from elsewhere is found by the next row that reads it.
  const reader = defUse.reads.findIndex(
    (reads, at) => at >= row && reads.some((it) => overlap(it, run)),
  );
  return reader < 0 ? null : traceRead(defUse, reader, run);
}

/**
 * @param {DefUse} defUse
 * @param {number} row
 * @param {Run} run
 */
function traceRead(defUse, row, run) {
  const parts = defUse.reads[row].filter((it) => overlap(it, run));
  const clipped = parts.map(([first, count, ...writers]) => {
    const from = Math.max(first, run[0]);
    return [from, Math.min(first + count, run[0] + run[1]) - from, ...writers];
  });
  return traceValue(defUse, run, clipped);
}

/**
 * @param {DefUse} defUse
 * @param {Run} run
 * @param {number[][]} parts Of the run, each with the rows that write it.
 */
function traceValue({ names, reads }, run, parts) {
  const writers = new Set(parts.flatMap((part) => part.slice(2)));
  const readsPart = (/** @type {number[]} */ read, /** @type {number[]} */ part) =>
    overlap(read, part) && read.some((writer, at) => at >= 2 && part.includes(writer, 2));
  const readers = [...reads.keys()].filter((row) =>
    reads[row].some((read) => parts.some((part) => readsPart(read, part))),
  );
  const rows = [...writers].filter((row) => row >= 0).sort((one, other) => one - other);
  const origins = [writers.has(FROM_START) && "from the start", rows.length > 0 && "written at"];
  const cut = writers.has(AND_MORE) ? ", among more than are followed," : "";
  const registers = [...new Set(names.slice(run[0], run[0] + run[1]))];
  const title = registers.length > 1 ? `${registers[0]}-${registers.at(-1)}` : registers[0];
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
