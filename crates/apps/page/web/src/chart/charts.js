// Lays out a kernel's charts, with the buttons that zoom them.

import { button, choices, element, fill, titled } from "../dom.js";
import { counted, grouped } from "../numbers.js";
import { registerMap } from "./map.js";
import { pressureChart } from "./pressure.js";

/** @import { View } from "../kernel/view.js" */
/** @import { Kernel, Registers } from "../documents.js" */
/** @import { Binding } from "../types.js" */

const ZOOM_STEP = 2;
/** Of the view's width. */
const PAN_STEP = 0.2;

/**
 * The panes of one register file at a time. Each has buttons that choose another.
 * @param {Registers[]} files
 * @param {(file: Registers, chooser: HTMLElement) => HTMLElement[]} make
 */
function chosen(files, make) {
  const holder = element("div", "contents");
  /** @type {HTMLElement[][]} */
  const made = [];
  const names = files.map((file) => file.name);
  const show = (/** @type {number} */ at) => {
    const chooser = choices(names, show);
    chooser.mark(at);
    made[at] ??= make(files[at], chooser.element);
    fill(holder, ...made[at]);
  };
  show(0);
  return holder;
}

/**
 * A `.live` file has a chart for each register file at once.
 * @param {Kernel} kernel
 * @param {View} view
 */
export function charts(kernel, view) {
  const heading = (/** @type {string} */ text) => element("h2", "", text);
  const { files } = kernel;
  if (files.length === 0) return null;
  if (kernel.about) {
    const both = chosen(files, (file, chooser) => [
      pressureChart(kernel, file, view, [heading("Pressure"), chooser]),
      registerMap(kernel, file, view, [
        heading("Registers"),
        element("span", "wide"),
        zoomTools(view),
      ]),
    ]);
    return element("div", "charts", both);
  }
  const map = chosen(files, (file, chooser) => [
    registerMap(kernel, file, view, [heading("Registers"), chooser]),
  ]);
  return element(
    "div",
    "charts",
    ...files.map((file) => pressureChart(kernel, file, view, [heading(file.name)])),
    map,
  );
}

/** @param {View} view */
export function zoomTools(view) {
  const range = element("output", "range faint");
  const describe = () => {
    const part = `x = ${grouped(view.rowAt(0))} to ${grouped(view.rowAt(1))} of `;
    range.textContent = (view.span < view.rows ? part : "") + counted(view.rows, "row");
  };
  describe();
  view.subscribe((change) => change === "range" && describe());
  return element(
    "span",
    "zoom",
    range,
    titled(
      button("framed", () => view.zoom(1 / ZOOM_STEP), "−"),
      "Zoom out (-)",
    ),
    titled(
      button("framed", () => view.zoom(ZOOM_STEP), "+"),
      "Zoom in (+)",
    ),
    titled(
      button("framed", () => view.reset(), "All"),
      "Show all rows (0)",
    ),
  );
}

/**
 * @param {View} view
 * @returns {Binding[]}
 */
export function chartKeys(view) {
  return [
    [["+", "-"], "Zoom the charts", (key) => view.zoom(key === "+" ? ZOOM_STEP : 1 / ZOOM_STEP)],
    [
      ["ArrowLeft", "ArrowRight"],
      "Pan them",
      (key) => view.pan(key === "ArrowLeft" ? -PAN_STEP : PAN_STEP),
    ],
    [["0"], "Show all rows in them", () => view.reset()],
  ];
}
