// What the overview's table says of a kernel.

import { bar, element, titled } from "../dom.js";
import { counted, grouped, size } from "../numbers.js";

/** @import { HotLoop } from "../documents.js" */
/** @import { Row } from "../types.js" */
/** @typedef {import("../widgets/table.js").Column<Row>} Column */

const SEVERITIES = ["error", "high", "medium", "low"];
/** One finding outweighs any number of a lower severity, up to this. */
const SEVERITY_BASE = 100;

/** @param {string} text */
const faint = (text) => element("span", "faint", text);

/**
 * @param {string} heading
 * @param {string} width
 * @param {(row: Row) => number | null} value
 * @param {(value: number) => string} write
 * @returns {Column}
 */
function amount(heading, width, value, write) {
  const cell = (/** @type {Row} */ row) => {
    const number = value(row);
    return [number ? write(number) : faint(number === null ? "–" : "0")];
  };
  return { heading, width, value, cell, isNumber: true, isFalling: true };
}

/**
 * @param {string} heading
 * @param {string} width
 * @param {(row: Row) => string} value
 * @returns {Column}
 */
function words(heading, width, value) {
  const cell = (/** @type {Row} */ row) => [titled(element("span", "", value(row)), value(row))];
  return { heading, width, value, cell };
}

/** @type {Column} */
const spills = {
  ...amount("Spills", "80px", (row) => row.spillBytes || (row.spills && 1) || 0, size),
  cell: ({ spills, spillBytes }) => {
    if (!spills) return [faint(spills === null ? "–" : "0")];
    return [element("span", "worse", spillBytes ? size(spillBytes) : "yes")];
  },
};

/** @type {Column} */
const occupancy = {
  heading: "Occupancy",
  hint: "Warps or waves, of the most that fit. ~ marks an assumed block size.",
  width: "124px",
  isNumber: true,
  value: ({ occupancy }) => occupancy && occupancy[0] / occupancy[1],
  cell: ({ occupancy }) => {
    if (!occupancy) return [faint("–")];
    const [waves, most, isAssumed] = occupancy;
    return [`${isAssumed ? "~" : ""}${waves}/${most}`, bar("", waves / most)];
  },
};

/** @type {Column} */
const findings = {
  heading: "Findings",
  width: "minmax(200px, 2fr)",
  isFalling: true,
  // Among equals the larger comes first, as in the choice of what a saved page holds.
  value: ({ findings, bytes }) =>
    findings?.counts
      ? findings.counts.reduce((sum, count) => sum * SEVERITY_BASE + count, 0) +
        (bytes ?? 0) / 2 ** 32
      : null,
  cell: ({ findings }) => {
    if (!findings) return [faint("…")];
    const badges = (findings.counts ?? []).map((count, at) => {
      const badge = element("span", `badge ${SEVERITIES[at]}`, `${count} ${SEVERITIES[at]}`);
      return count > 0 && titled(badge, `${counted(count, "finding")} of this severity`);
    });
    const first = findings.first ?? "none";
    return [...badges, titled(faint(first), first)];
  },
};

/** @type {Column} */
const time = {
  ...amount("Time", "96px", (row) => row.time?.[0] ?? row.launches, grouped),
  hint: "Measured: all its launches together",
  cell: ({ time, launches }) => {
    if (launches === null) return [faint("–")];
    const count = launches === 1 ? "1 launch" : `${grouped(launches)} launches`;
    return [titled(element("span", "", time?.[1] ?? "profiled"), count)];
  },
};

/**
 * A column of what a kernel's hot loop shows, which comes with its findings.
 * @param {string} heading
 * @param {string} width
 * @param {(hot: HotLoop) => string | null} text
 * @param {(hot: HotLoop) => boolean} isBad
 * @returns {Column}
 */
function ofHotLoop(heading, width, text, isBad = () => false) {
  const value = (/** @type {Row} */ { findings }) => (findings?.hot ? text(findings.hot) : null);
  const cell = (/** @type {Row} */ row) => {
    const [own, hot] = [value(row), row.findings?.hot];
    if (!own || !hot) return [faint(row.findings ? "–" : "…")];
    return [titled(element("span", isBad(hot) ? "worse" : "", own), own)];
  };
  return { heading, width, value, cell };
}

/** @type {Column[]} */
const tuning = [
  words("Tile", "104px", (row) => row.variant?.tile ?? ""),
  amount("Warps", "64px", (row) => row.variant?.warps ?? null, grouped),
  amount("Stages", "68px", (row) => row.variant?.stages ?? null, grouped),
  ofHotLoop("Matrix", "176px", (hot) => hot.matrix),
  ofHotLoop(
    "Loads",
    "164px",
    (hot) => hot.loads,
    (hot) => hot.isAwaited,
  ),
  ofHotLoop(
    "Conflicts",
    "80px",
    ({ conflictWays: ways }) => (ways === null ? null : ways > 1 ? `${ways}-way` : "no"),
    (hot) => (hot.conflictWays ?? 1) > 1,
  ),
  {
    ...ofHotLoop("Cycles", "128px", ({ cycles }) => `${cycles[1]}/${cycles[2]}`),
    hint: "The least that the hot loop takes of an SM or CU for its work, and no time",
    isNumber: true,
    // Among equal bounds, that which hides its loads comes first, as in `ls --sort bound`.
    value: ({ findings }) => {
      const hot = findings?.hot;
      return hot ? hot.cycles[0] * (hot.isAwaited ? 1.0001 : 1) : null;
    },
  },
];

/**
 * @param {() => boolean} namesFiles
 * @param {Row[]} rows Those that are known so far.
 * @returns {Column[]}
 */
export const columns = (namesFiles, rows) => [
  {
    ...words("Kernel", "minmax(180px, 3fr)", (row) => row.name),
    cell: (row) => [
      row.isFunction && element("span", "badge", "function"),
      row.variant?.isWinner && element("span", "badge added", "winner"),
      namesFiles() && titled(element("span", "origin faint", row.file), row.file),
    ],
  },
  words("Target", "104px", (row) => row.target),
  ...(rows.some((row) => row.launches !== null) ? [time] : []),
  ...(rows.some((row) => row.variant) ? tuning : []),
  { ...ofHotLoop("Bound", "76px", (hot) => hot.bound), hint: "What bounds its hot loop" },
  amount("Registers", "84px", (row) => row.registers, grouped),
  spills,
  amount("Stack", "76px", (row) => row.stack, size),
  amount("Shared", "84px", (row) => row.shared, size),
  occupancy,
  amount("Code", "84px", (row) => row.bytes, size),
  findings,
];

/** @param {Row} row */
export function isGrave({ findings }) {
  return Boolean(findings?.counts?.slice(0, 2).some(Boolean));
}
