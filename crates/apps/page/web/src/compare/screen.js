// The overview of a comparison: the kernels that differ, the worst first.

import { element, titled } from "../dom.js";
import { heldNotice, problemsNotice } from "../widgets/notices.js";
import { splitter } from "../widgets/splitter.js";
import { Table, textColumn } from "../widgets/table.js";
import { times } from "./times.js";

/** @import { Comparison, PairRow } from "../documents.js" */
/** @import { Screen } from "../types.js" */
/** @typedef {import("../widgets/table.js").Column<PairRow>} Column */

/** Not `ch`, which is wider in the bold heading than in the rows. */
const CHARACTER_PX = 7.5;
const PADDING_PX = 32;

/** @type {Column} */
const HOT_LOOP = {
  heading: "Hot loop",
  hint: "What the change did to its bound, for the same work",
  width: "128px",
  isFalling: true,
  value: ({ verdict }) => verdict?.[2] ?? null,
  words: ({ verdict }) => verdict?.[0],
  cell: ({ verdict }) => [verdict && element("span", verdict[1], verdict[0])],
};

/** @param {string} status */
export function statusBadge(status) {
  return element("span", `badge ${status}`, status.replace("-", " "));
}

/**
 * @param {Comparison} comparison
 * @returns {Screen}
 */
export function comparisonScreen({ totals, headings, rows, times: moved, problems, note }) {
  const ranks = new Map(rows.map((row, rank) => [row, rank]));
  /** @type {Column[]} */
  const columns = [
    { ...textColumn("Kernel", "minmax(260px, 3fr)", (row) => row.name), cell: () => [] },
    textColumn("Target", "104px", (row) => row.target),
    {
      heading: "Change",
      words: (row) => row.status.replace("-", " "),
      hint: "Sort by how bad it is",
      width: "136px",
      value: (row) => ranks.get(row) ?? null,
      cell: (row) => [statusBadge(row.status)],
    },
    ...headings.map((heading, at) => measure(rows, heading, at)),
    ...(rows.some((row) => row.verdict?.[0]) ? [HOT_LOOP] : []),
    textColumn("What differs", "minmax(240px, 2fr)", (row) => row.mix, "faint"),
  ];
  const table = new Table({
    columns: () => columns,
    order: "Change",
    items: () => rows,
    symbols: (row) => row.selectors.map((it) => it?.symbol).join(" "),
    isHeld: (row) => row.isHeld,
  });
  const [held, all] = [rows.filter((row) => row.isHeld), rows.filter((row) => row.hasCode)];
  const time = times(moved);
  const screen = element(
    "div",
    "screen",
    element("div", "facts", element("b", "fact", totals)),
    element(
      "div",
      "notices",
      heldNotice(held.length, all.length),
      problemsNotice(problems).element,
      note ? element("p", "notice", `Note: ${note}.`) : null,
    ),
    element(
      "div",
      "split down",
      time,
      splitter("times", time),
      rows.length > 0 ? table.element : element("p", "aside", "No kernel differs."),
    ),
  );
  if (rows.length === 0) return { element: screen };
  return {
    element: screen,
    search: table.search,
    keys: table.keys,
    list: table.rows.element,
    restored: () => table.refresh(),
  };
}

/**
 * A column of `old → new`, sorted with what got worse by the most first. The figures of kernels that
 * one build lacks come after those.
 * @param {PairRow[]} rows
 * @param {string} heading
 * @param {number} at
 * @returns {Column}
 */
function measure(rows, heading, at) {
  const longest = rows.reduce(
    (most, row) => Math.max(most, row.cells[at][0].length),
    heading.length,
  );
  return {
    heading: heading[0].toUpperCase() + heading.slice(1).toLowerCase(),
    width: `${longest * CHARACTER_PX + PADDING_PX}px`,
    isNumber: true,
    isFalling: true,
    hint: "Sort by how much worse it got",
    value: ({ cells }) => [cells[at][2], cells[at][3]],
    cell: ({ cells }) => [titled(element("span", cells[at][1], cells[at][0]), cells[at][1])],
  };
}
