// What the charts have in common: a canvas over the rows in view, with cursors and gestures.

import { element } from "../dom.js";
import { hideTooltip, showTooltip } from "../widgets/tooltip.js";
import { addGestures } from "./gestures.js";
import { Plot } from "./plot.js";

/** @import { Child } from "../dom.js" */
/** @import { View } from "../kernel/view.js" */

/**
 * A height is a fraction of the way up.
 * @typedef {object} Subject
 * @property {() => number} highest
 * @property {(plot: Plot) => void} draw
 * @property {(height: number) => Child[]} describe What is under the pointer, at the cursor's row.
 * @property {(height: number) => void} [onClick]
 */

/**
 * @param {View} view
 * @param {Subject} subject
 */
export function frame(view, subject) {
  const canvas = element("canvas", "");
  const [selected, hovered] = [element("div", "cursor selected"), element("div", "cursor hovered")];
  const area = element("div", "area", selected, hovered);
  const plot = element("div", "plot", canvas, area);
  canvas.role = "img";

  const redraw = () => {
    const context = canvas.getContext("2d");
    if (!context || area.offsetWidth <= 0 || area.offsetHeight <= 0) return;
    subject.draw(new Plot(context, area, view, Math.max(1, subject.highest())));
  };
  const moveCursors = () => {
    hovered.hidden = view.hovered === null;
    hovered.style.left = `${view.fractionOf(view.cursor) * 100}%`;
    selected.style.left = `${view.fractionOf(view.selected) * 100}%`;
  };
  new ResizeObserver(redraw).observe(area);
  moveCursors();
  view.subscribe((change) => {
    if (change === "range" || change === "theme" || change === "marks") redraw();
    moveCursors();
  });

  const heightOf = (/** @type {MouseEvent} */ pointer) =>
    (area.getBoundingClientRect().bottom - pointer.clientY) / area.offsetHeight;
  const onHover = (/** @type {MouseEvent | null} */ pointer) => {
    if (!pointer) return hideTooltip();
    showTooltip(subject.describe(heightOf(pointer)), area.getBoundingClientRect(), pointer.clientX);
  };
  addGestures(plot, area, view, onHover, (pointer) => subject.onClick?.(heightOf(pointer)));
  return { element: plot, canvas, redraw };
}
