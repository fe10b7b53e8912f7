// The search through a kernel: its listing, and the source and PTX that are shown beside it.

import { keep } from "../address.js";
import { finder, searchable } from "../search.js";
import { labelOf, placeOf } from "./places.js";

/** @import { Lines } from "./lines.js" */
/** @import { View } from "./view.js" */

/**
 * A line that matches counts as its first instruction. Those that have none come after all rows.
 * @param {View} view
 * @param {Lines[]} panes
 */
export function kernelSearch(view, panes) {
  const { kernel } = view;
  const textOf = (/** @type {string} */ text, /** @type {number} */ row) => {
    const notes = (kernel.notes[row] ?? []).map(([, note]) => note);
    return [placeOf(kernel, row).value, text, ...notes, labelOf(kernel, row)].join(" ");
  };
  const findRows = searchable(() => kernel.texts.map(textOf));
  const starts = panes.map((_, at) =>
    panes.slice(0, at).reduce((sum, pane) => sum + pane.items.length, view.rows),
  );
  /** The match that is shown, if it has no instruction. @type {number | null} */
  let aside = null;
  const setAside = (/** @type {number | null} */ number) => {
    aside = number;
    for (const [at, pane] of panes.entries()) pane.point((number ?? -1) - starts[at]);
  };

  const mark = (/** @type {string} */ search) => {
    view.found = new Set(findRows(search));
    // Other tools print an offset with more zeros, or fewer.
    const offset = /^\s*0x[\da-f]+\s*$/i.test(search) ? kernel.offsets.indexOf(Number(search)) : -1;
    if (offset >= 0 && placeOf(kernel, offset).unit === "Offset") view.found.add(offset);
    const lines = panes.flatMap((pane, at) =>
      pane.find(search).map((item) => pane.firstRowOf(item) ?? starts[at] + item),
    );
    view.announce("marks");
    return [...new Set([...view.found, ...lines])].sort((one, other) => one - other);
  };
  const select = (/** @type {number} */ number) => {
    if (number < view.rows) return view.select(number, "cursor");
    setAside(number);
    const at = starts.findLastIndex((start) => start <= number);
    panes[at]?.rows.bringIntoSight(number - starts[at]);
  };
  const search = finder("Find in the code", {
    mark,
    select,
    selected: () => aside ?? view.selected,
  });
  const show = (/** @type {number | null} */ number) => {
    setAside(number);
    search.count();
  };
  view.subscribe((change) => change === "selection" && show(null));
  keep(
    "match",
    () => (aside === null ? null : String(aside)),
    (value) => show(Number(value) >= view.rows ? Number(value) : null),
    "view",
  );
  return search;
}
