// The lines under the code: the rows that are marked, and the instruction at the cursor in full.

import { button, element, fill, titled } from "../dom.js";
import { grouped } from "../numbers.js";
import { costsAt } from "./memory.js";
import { describeRow, frameOf, nameLine, placeOf } from "./places.js";
import { meaningOf } from "./words.js";

/** @import { Kernel } from "../documents.js" */
/** @import { Group } from "./traces.js" */
/** @import { View } from "./view.js" */

const MAX_LINKS = 8;

/** @param {View} view */
export function detail(view) {
  const { kernel } = view;
  const [instruction, marked] = [element("div", "instruction"), element("div", "trace")];
  let shown = -1;
  view.subscribe((change) => {
    if (change === "marks") fill(marked, ...traceLine(kernel, view));
    if (shown === view.cursor) return;
    shown = view.cursor;
    fill(instruction, ...describe(kernel, shown));
  });
  return Object.assign(element("section", "detail", marked, instruction), { tabIndex: 0 });
}

/**
 * @param {Kernel} kernel
 * @param {number} row
 */
function describe(kernel, row) {
  if (!kernel.about) return [element("code", "", describeRow(kernel, row))];
  const lines = frameOf(kernel.sources, row)?.chain.map((line) => nameLine(kernel.sources, line));
  const notes = (kernel.notes[row] ?? []).map(([kind, text]) =>
    element("span", `note ${kind}`, text),
  );
  return [
    element(
      "code",
      "",
      element("span", "faint", placeOf(kernel, row).value),
      " ",
      kernel.texts[row],
      ...notes,
    ),
    ...costsAt(kernel, row),
    element("span", "meaning", meaningOf(kernel, row)),
    lines && element("span", "faint", lines.join(", inlined at ")),
  ];
}

/**
 * @param {Kernel} kernel
 * @param {View} view
 */
function traceLine(kernel, view) {
  const link = (/** @type {number} */ row) =>
    titled(
      button("link", () => view.jump(row), placeOf(kernel, row).value),
      kernel.texts[row],
    );
  const group = (/** @type {Group} */ { words, mark, rows }) => {
    const more = rows.length > MAX_LINKS && ` and ${grouped(rows.length - MAX_LINKS)} more`;
    return element(
      "span",
      `swatch ${mark}`,
      words,
      " ",
      ...rows.slice(0, MAX_LINKS).map(link),
      more,
    );
  };
  if (!view.trace) return [];
  const clear = titled(
    button("chip", () => view.mark(null), view.trace.title),
    "Clear (Esc). ] and [ step through the rows.",
  );
  return [clear, ...view.trace.groups.map(group)];
}
