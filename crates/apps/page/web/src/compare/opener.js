// Chooses the screen for an address among those of a comparison.

import { absentScreen } from "../absent.js";
import { Failure, load } from "../data.js";
import { problemsNotice } from "../widgets/notices.js";
import { pairScreen } from "./pair.js";
import { comparisonScreen } from "./screen.js";

/** @import { Comparison, Pair, PairRow } from "../documents.js" */
/** @import { Opener } from "../types.js" */

/**
 * An only pair is its own overview.
 * @param {Comparison} comparison
 * @returns {Opener}
 */
export function comparisonOpener(comparison) {
  const { rows, problems, times, inputs } = comparison;
  const hasMore = problems.errors.length > 0 || times.length > 0;
  const only = rows.length === 1 && rows[0].isHeld && !hasMore ? rows[0] : null;
  return async (key) => {
    const row = key ? rows.find((it) => it.key === key) : only;
    if (!row && key) throw new Failure("This comparison has no such kernel.");
    if (!row) return () => comparisonScreen(comparison);
    if (!row.isHeld) return () => absent(row, inputs);
    /** @type {Pair} */
    const pair = await load(`diff/${row.key}`);
    return () => pairScreen(pair, only && problemsNotice(problems).element);
  };
}

/**
 * @param {PairRow} row
 * @param {[string, string]} names
 */
function absent(row, names) {
  const inputs = names[0] === names[1] ? [`OLD/${names[0]}`, `NEW/${names[1]}`] : names;
  const selectors = row.selectors.filter((it) => it !== null);
  if (row.hasCode) {
    return absentScreen(row, "This page does not hold its changes.", "diff", inputs, selectors);
  }
  const why =
    selectors.length > 1
      ? "There are no changed instructions to show."
      : `Only the ${row.selectors[0] ? "old" : "new"} build has it, so there is nothing to compare.`;
  return absentScreen(row, why, "report", [inputs[row.selectors[1] ? 1 : 0]], selectors.slice(-1));
}
