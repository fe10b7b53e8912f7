// The instruction mix, by class and by opcode.

import { bar, button, element, titled } from "../dom.js";
import { counted, grouped } from "../numbers.js";
import { trace } from "./traces.js";

/** @import { About, Kernel } from "../documents.js" */
/** @import { View } from "./view.js" */

/**
 * @param {Kernel} kernel
 * @param {About} about
 * @param {View} view
 */
export function mix({ glossary, operations, depths }, { classes, opcodes }, view) {
  /** @type {(counts: [string, number][], field: 0 | 1) => HTMLElement[]} */
  const list = (counts, field) =>
    counts.map(([name, count]) => {
      const show = () => {
        const rows = [...operations.keys()].filter(
          (row) => glossary[operations[row]][field] === name,
        );
        const looped = rows.filter((row) => depths[row] > 0);
        view.jump(looped[0] ?? rows[0] ?? view.selected);
        const words = `${counted(rows.length, "instruction")}, ${grouped(looped.length)} in loops`;
        view.mark(trace(name, [{ words, mark: "related", rows }]));
      };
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
  return element(
    "div",
    "scroller mix",
    heading("Classes"),
    ...list(classes, 1),
    heading("Opcodes"),
    ...list(opcodes, 0),
  );
}
