// The one hover text.

import { byId, fill } from "../dom.js";
import { clamp } from "../numbers.js";

/** Pixels from what it describes, and from the window's edge. */
const GAP = 4;

/**
 * Shows it under what it describes, or else over that, so that it never covers it.
 * @param {import("../dom.js").Child[]} children
 * @param {DOMRect} subject
 * @param {number} x The pointer's place in the window.
 */
export function showTooltip(children, subject, x) {
  const tooltip = fill(byId("tooltip"), ...children);
  tooltip.hidden = false;
  // Measured at the left edge, where the window does not squeeze it.
  tooltip.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fitsBelow = subject.bottom + GAP + height < innerHeight;
  const top = fitsBelow ? subject.bottom + GAP : Math.max(0, subject.top - GAP - height);
  tooltip.style.left = `${clamp(x - width / 2, GAP, innerWidth - GAP - width)}px`;
  tooltip.style.top = `${top}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
