// The instruction mix, by class and by opcode.

import { bar, button, element, titled } from "../dom.js";
import { counted, grouped } from "../numbers.js";
import { scroller } from "../widgets/scroll.js";
import { related } from "./traces.js";

/** @import { About } from "../documents.js" */
/** @import { View } from "./view.js" */

/**
 * @param {About} about
 * @param {View} view
 */
export function mix({ classes, opcodes }, view) {
  const [{ glossary, operations, depths }, leads] = [view.kernel, view.leads("mix")];
  const isLooped = (/** @type {number} */ row) => depths[row] > 0;
  /** @type {(counts: [string, number][], field: 0 | 1) => HTMLElement[]} */
  const list = (counts, field) =>
    counts.map(([name, count]) => {
      const makeTrace = () => {
        const rows = [...operations.keys()].filter(
          (row) => glossary[operations[row]][field] === name,
        );
        const looped = grouped(rows.filter(isLooped).length);
        return related(name, `${counted(rows.length, "instruction")}, ${looped} in loops`, rows);
      };
      const show = leads(makeTrace, (rows) => rows.find(isLooped) ?? rows[0]);
      return button(
        "tally",
        show,
        titled(element("span", "name", name), name),
        element("span", "number", grouped(count)),
        element("span", "number faint", `${((100 * count) / total).toFixed(1)}%`),
        bar("", count / counts[0][1]),
      );
    });
  const total = classes.reduce((sum, [, count]) => sum + count, 0);
  const heading = (/** @type {string} */ text) => element("h3", "", text);
  return scroller(
    "mix",
    "mix",
    heading("Classes"),
    ...list(classes, 1),
    heading("Opcodes"),
    ...list(opcodes, 0),
  );
}
