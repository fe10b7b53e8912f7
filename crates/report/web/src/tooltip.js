// The hover text, in the words of rocRoller's plot_liveness.

import { describeRow } from "./data.js";
import { byId, clamp, element } from "./dom.js";

/** @import { Kernel, RegisterFile } from "./data.js" */

/** Pixels from the chart's area. */
const GAP = 4;

/**
 * Shows it under the chart, or else over it, so that it never covers what it describes.
 * @param {Kernel} kernel
 * @param {RegisterFile} file
 * @param {number} row
 * @param {DOMRect} area
 * @param {number} x The pointer's place in the window.
 */
export function showTooltip(kernel, { live, allocated, extent }, row, area, x) {
  const counts = [`Living reg: ${live.counts[row]}`];
  if (allocated) counts.push(`Allocated reg: ${allocated.counts[row]}`);
  if (extent) counts.push(`Max allocated reg ID: ${extent.counts[row] - 1}`);

  const tooltip = byId("tooltip");
  const where = element("div", "where", describeRow(kernel, row));
  tooltip.replaceChildren(where, element("div", "counts", counts.join(", ")));
  tooltip.hidden = false;
  // Measured at the left edge, where the window does not squeeze it.
  tooltip.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fitsBelow = area.bottom + GAP + height < innerHeight;
  tooltip.style.left = `${clamp(x - width / 2, area.left, area.right - width)}px`;
  tooltip.style.top = `${fitsBelow ? area.bottom + GAP : Math.max(0, area.top - GAP - height)}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
