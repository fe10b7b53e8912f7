// Chooses the screen for an address among those of a build's kernels.

import { absentScreen } from "../absent.js";
import { Failure, load } from "../data.js";
import { element } from "../dom.js";
import { kernelScreen } from "../kernel/screen.js";
import { Library, libraryNotice } from "./library.js";
import { overviewScreen } from "./screen.js";

/** @import { Kernel } from "../documents.js" */
/** @import { Opener } from "../types.js" */

const NOT_HELD = "This page does not hold that kernel in full.";
const GONE =
  "The variant that this address names is not in this build. This one is the most alike.";

/**
 * An only kernel is its own overview.
 * @param {{ held: string[] | null, inputs: string[] }} index
 * @returns {Opener}
 */
export function libraryOpener({ held, inputs }) {
  const library = new Library(held);
  return async (key) => {
    const row = await (key ? library.nearest(key) : library.onlyRow());
    if (!row && key) throw new Failure("This report has no such kernel.");
    if (!row) return () => overviewScreen(library);
    if (!library.holds(row))
      return () => absentScreen(row, NOT_HELD, "report", inputs, [row.selector]);
    /** @type {Kernel} */
    const kernel = await load(`kernel/${row.key}`);
    return () =>
      kernelScreen(row.key, kernel, {
        file: library.fileOf(row),
        notices: [
          key && key !== row.key && element("p", "notice", GONE),
          library.isListed && library.rows.length === 1 && libraryNotice(library),
        ],
      });
  };
}
