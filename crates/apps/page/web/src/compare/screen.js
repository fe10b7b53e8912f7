// The overview of a comparison: the kernels that differ, the worst first.

import { element, titled } from "../dom.js";
import { errorsNotice, heldNotice } from "../widgets/notices.js";
import { Table } from "../widgets/table.js";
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
  value: ({ verdict }) => (verdict?.[0] ? verdict[2] : null),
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
export function comparisonScreen({ totals, headings, rows, times: moved, errors, note }) {
  const ranks = new Map(rows.map((row, rank) => [row, rank]));
  /** @type {Column[]} */
  const columns = [
    { heading: "Kernel", width: "minmax(180px, 3fr)", value: (row) => row.name, cell: () => [] },
    { heading: "Target", width: "104px", value: (row) => row.target, cell: (row) => [row.target] },
    {
      heading: "Change",
      hint: "Sort by how bad it is",
      width: "136px",
      value: (row) => ranks.get(row) ?? null,
      cell: (row) => [statusBadge(row.status)],
    },
    ...headings.map((heading, at) => measure(rows, heading, at)),
    ...(rows.some((row) => row.verdict?.[0]) ? [HOT_LOOP] : []),
    {
      heading: "What differs",
      width: "minmax(120px, 2fr)",
      value: (row) => row.mix || null,
      cell: (row) => [titled(element("span", "faint", row.mix), row.mix)],
    },
  ];
  const table = new Table({
    columns,
    order: "Change",
    items: () => rows,
    text: (row) => `${row.name} ${row.target} ${row.status} ${row.mix}`,
    opens: (row) => row.isHeld,
  });
  const [held, all] = [rows.filter((row) => row.isHeld), rows.filter((row) => row.hasCode)];
  const screen = element(
    "div",
    "screen",
    element("div", "facts", element("b", "fact", totals)),
    element(
      "div",
      "notices",
      heldNotice(held.length, all.length, false),
      errorsNotice(errors),
      note ? element("p", "notice", `Note: ${note}.`) : null,
    ),
    times(moved),
    rows.length > 0 ? table.element : element("p", "aside", "No kernel differs."),
  );
  if (rows.length === 0) return { element: screen };
  return {
    element: screen,
    search: table.search,
    keys: table.keys,
    follow: (it) => table.follow(it),
  };
}

/**
 * A column of `old → new`, sorted with what got worse first.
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
    value: ({ cells }) => (cells[at][0] ? ["worse", "", "better"].indexOf(cells[at][1]) : null),
    cell: ({ cells }) => [titled(element("span", cells[at][1], cells[at][0]), cells[at][1])],
  };
}
