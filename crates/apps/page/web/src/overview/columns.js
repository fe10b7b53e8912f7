// What the overview's table says of a kernel.

import { bar, element, titled } from "../dom.js";
import { counted, grouped, size } from "../numbers.js";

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
 * @param {() => boolean} namesFiles
 * @param {boolean} isProfiled
 * @returns {Column[]}
 */
export const columns = (namesFiles, isProfiled) => [
  {
    ...words("Kernel", "minmax(180px, 3fr)", (row) => row.name),
    cell: (row) => [
      row.isFunction && element("span", "badge", "function"),
      namesFiles() && titled(element("span", "origin faint", row.file), row.file),
    ],
  },
  words("Target", "104px", (row) => row.target),
  ...(isProfiled ? [time] : []),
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
