// What the overview's table says of a kernel.

import { bar, element, titled } from "../dom.js";
import { counted, grouped, size } from "../numbers.js";
import { textColumn } from "../widgets/table.js";

/** @import { HotLoop } from "../documents.js" */
/** @import { Row } from "../types.js" */
/** @import { Library } from "./library.js" */
/** @typedef {import("../widgets/table.js").Column<Row>} Column */

const SEVERITIES = ["error", "high", "medium", "low"];

/** @param {string} text */
const faint = (text) => element("span", "faint", text);

/**
 * @param {string} heading
 * @param {string} width
 * @param {(row: Row) => number | null} value
 * @param {(value: number) => string} write
 * @returns {Column}
 */
function amount(heading, width, value, write = String) {
  const cell = (/** @type {Row} */ row) => {
    const number = value(row);
    return [number ? write(number) : faint(number === null ? "–" : "0")];
  };
  return { heading, width, value, cell, isNumber: true, isFalling: true };
}

/** @type {Column} */
const spills = {
  ...amount("Spills", "76px", (row) => row.spills?.[0] ?? null),
  hint: "NVIDIA's bytes stored and loaded, or AMD's vector and scalar registers",
  cell: ({ spills }) => [
    spills?.[0]
      ? titled(element("span", "worse", spills[1]), spills[1])
      : faint(spills?.[1] ?? "–"),
  ],
};

/** @type {Column} */
const occupancy = {
  heading: "Occupancy",
  hint: "Warps or waves, of the most that fit. * marks an assumption about the launch.",
  width: "124px",
  isNumber: true,
  value: ({ occupancy }) => occupancy && occupancy[0] / occupancy[1],
  cell: ({ occupancy }) => {
    if (!occupancy) return [faint("–")];
    const [waves, most, isAssumed] = occupancy;
    return [`${waves}/${most}${isAssumed ? "*" : ""}`, bar("", waves / most)];
  },
};

/** @type {Column} */
const findingsAtHand = {
  heading: "Findings",
  width: "minmax(200px, 2fr)",
  isFalling: true,
  // Among equals the larger comes first, as in the choice of what a saved page holds.
  value: ({ findings, bytes }) => (findings?.counts ? [...findings.counts, bytes] : null),
  words: ({ findings }) => findings?.first,
  cell: ({ findings }) => {
    if (!findings) return [element("span", "faint waiting", "…")];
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
  return { heading, width, value, cell, words: value };
}

/** @type {Column[]} */
const variants = [
  textColumn("Tile", "104px", (row) => row.variant?.tile ?? ""),
  amount("Warps", "68px", (row) => row.variant?.warps ?? null),
  amount("Stages", "72px", (row) => row.variant?.stages ?? null),
  {
    ...ofHotLoop("Cycles", "112px", (hot) => hot.cycles),
    hint: "The least that the hot loop takes of an SM or CU for its work, and no time",
    isNumber: true,
    value: ({ findings }) => findings?.hot?.rank ?? null,
  },
];

/** What explains a variant's cycles. @type {Column[]} */
const tuning = [
  ofHotLoop("Matrix", "176px", (hot) => hot.matrix),
  ofHotLoop(
    "Loads",
    "164px",
    (hot) => hot.loads,
    (hot) => hot.isAwaited,
  ),
  {
    ...ofHotLoop(
      "Conflicts",
      "88px",
      ({ conflictWays: ways }) => (ways === null ? null : ways > 1 ? `${ways}-way` : "no"),
      (hot) => (hot.conflictWays ?? 1) > 1,
    ),
    isFalling: true,
    value: ({ findings }) => findings?.hot?.conflictWays ?? null,
  },
];

/**
 * Those for the rows that are known so far.
 * @param {Library} library
 * @returns {Column[]}
 */
export function columns(library) {
  const [{ rows }, fileOf] = [library, (/** @type {Row} */ row) => library.fileOf(row)];
  const hasVariants = rows.some((row) => row.variant);
  const hasFiles = rows.some(fileOf);
  const badge = (/** @type {Row} */ row) =>
    row.isFunction ? "function" : row.variant?.isWinner ? "winner" : "";
  const dynamic = amount("Dynamic", "84px", (row) => row.variant?.dynamicShared ?? null);
  /** A cell is made only for a row that is on screen. @type {Column} */
  const findings = {
    ...findingsAtHand,
    cell: (row) => {
      library.want(row);
      return findingsAtHand.cell?.(row) ?? [];
    },
  };
  return [
    {
      heading: "Kernel",
      width: `minmax(${hasVariants ? 280 : 260}px, 3fr)`,
      value: (row) => row.name,
      words: (row) => `${row.name} ${badge(row)}`,
      cell: (row) => [
        badge(row) && element("span", row.isFunction ? "badge" : "badge added", badge(row)),
      ],
    },
    ...(hasFiles
      ? [
          textColumn(
            "File",
            "minmax(130px, 1fr)",
            (/** @type {Row} */ row) => fileOf(row) ?? "",
            "faint",
          ),
        ]
      : []),
    textColumn("Target", "104px", (row) => row.target),
    ...(rows.some((row) => row.launches !== null) ? [time] : []),
    ...(hasVariants ? variants : []),
    { ...ofHotLoop("Bound", "76px", (hot) => hot.bound), hint: "What bounds its hot loop" },
    amount("Registers", "88px", (row) => row.registers),
    rows.some((row) => row.spills?.[0]) ? { ...spills, width: "132px" } : spills,
    ...(hasVariants ? [occupancy, findings, ...tuning] : []),
    { ...amount("Stack", "68px", (row) => row.stack), hint: "Bytes for each thread" },
    { ...amount("Shared", "76px", (row) => row.shared), hint: "Bytes of static shared memory" },
    ...(hasVariants ? [{ ...dynamic, hint: "Bytes of dynamic shared memory" }] : [occupancy]),
    amount("Code", "84px", (row) => row.bytes, size),
    ...(hasVariants ? [] : [findings]),
  ];
}

/** @param {Row} row */
export function isGrave({ findings }) {
  return Boolean(findings?.counts?.slice(0, 2).some(Boolean));
}
