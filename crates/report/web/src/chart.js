// The chart of one register file, with its caption, legend and cursors.

import { placeOf } from "./data.js";
import { element } from "./dom.js";
import { addGestures } from "./gestures.js";
import { draw } from "./plot.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Kernel, RegisterFile } from "./data.js" */
/** @import { Kind } from "./plot.js" */
/** @import { View } from "./view.js" */

/** @type {[Kind, string][]} */
const LEGEND = [
  ["live", "Live"],
  ["allocated", "Allocated"],
  ["extent", "Max Allocated"],
];

/**
 * @param {Kernel} kernel
 * @param {RegisterFile} file
 * @param {View} view
 */
export function chart(kernel, file, view) {
  const canvas = element("canvas", "");
  const selected = element("div", "cursor selected");
  const hovered = element("div", "cursor hovered");
  const area = element("div", "area", selected, hovered);
  const plot = element("div", "plot", canvas, area);
  const lines = LEGEND.flatMap(([kind, label]) => {
    const series = file[kind];
    return series ? [{ kind, series, label: `${label} ${file.name}`, isShown: true }] : [];
  });

  const redraw = () => {
    const shown = lines.filter((line) => line.isShown);
    draw(canvas, area, shown, view);
  };
  const moveCursors = () => {
    hovered.hidden = view.hovered === null;
    hovered.style.left = `${view.fractionOf(view.cursor) * 100}%`;
    selected.style.left = `${view.fractionOf(view.selected) * 100}%`;
  };
  new ResizeObserver(redraw).observe(plot);
  moveCursors();
  view.subscribe((change) => {
    if (change === "range" || change === "theme") redraw();
    moveCursors();
  });
  addGestures(plot, area, view, (pointer) => {
    if (pointer)
      showTooltip(kernel, file, view.cursor, area.getBoundingClientRect(), pointer.clientX);
    else hideTooltip();
  });

  const peak = peakButton(kernel, file, view);
  canvas.role = "img";
  canvas.ariaLabel = `${file.name} in use at each row. ${peak.textContent}`;
  const legend = lines.map((line) => legendButton(line, redraw));
  const caption = element("div", "caption", element("h2", "", file.name), peak, ...legend);
  const isUsed = lines.some((line) => line.series.peak > 0);
  return element("section", isUsed ? "chart" : "chart unused", caption, plot);
}

/**
 * @param {Kernel} kernel
 * @param {RegisterFile} file
 * @param {View} view
 */
function peakButton(kernel, { live: { peak, peakRow } }, view) {
  const button = element("button", "peak", "none live");
  button.disabled = peakRow === null;
  if (peakRow !== null) {
    const { unit, value } = placeOf(kernel, peakRow);
    button.textContent = `▼ ${peak} live at ${unit.toLowerCase()} ${value}`;
    button.title = "Go to the peak";
    button.addEventListener("click", () => view.select(peakRow, "cursor"));
  }
  return button;
}

/**
 * @param {{ kind: Kind, label: string, isShown: boolean }} line
 * @param {() => void} redraw
 */
function legendButton(line, redraw) {
  const button = element("button", `legend ${line.kind}`, line.label);
  button.title = "Show or hide";
  button.setAttribute("aria-pressed", "true");
  button.addEventListener("click", () => {
    line.isShown = !line.isShown;
    button.setAttribute("aria-pressed", String(line.isShown));
    redraw();
  });
  return button;
}
