// Lays out a kernel's charts, with the buttons that zoom them.

import { button, element, fill, titled } from "../dom.js";
import { counted, grouped } from "../numbers.js";
import { splitter } from "../widgets/splitter.js";
import { keptChoices } from "../widgets/switches.js";
import { registerMap } from "./map.js";
import { pressureChart } from "./pressure.js";

/** @import { View } from "../kernel/view.js" */
/** @import { Registers } from "../documents.js" */
/** @import { Binding } from "../types.js" */

const ZOOM_STEP = 2;
/** Of the view's width. */
const PAN_STEP = 0.2;

/**
 * Returns what makes panes that show one register file at a time. One of them has the buttons that choose it.
 * @param {Registers[]} files
 */
function fileChooser(files) {
  const names = files.map((file) => file.name);
  /** @type {((at: number) => void)[]} */
  const shows = [];
  const chooser = keptChoices("file", names, (at) => {
    const hadFocus = chooser.element.contains(document.activeElement);
    for (const show of shows) show(at);
    if (hadFocus) chooser.buttons[at].focus();
  });
  /** @type {(className: string, make: (file: Registers, buttons: HTMLElement) => HTMLElement) => HTMLElement} */
  return (className, make) => {
    const holder = element("div", `holder ${className}`);
    /** @type {[pane: HTMLElement, slot: HTMLElement][]} */
    const made = [];
    shows.push((at) => {
      const slot = element("span", "contents");
      made[at] ??= [make(files[at], slot), slot];
      fill(holder, made[at][0]);
      if (holder.contains(made[at][1])) fill(made[at][1], chooser.element);
    });
    return holder;
  };
}

/**
 * A `.live` file has a chart for each register file at once.
 * @param {View} view
 */
export function charts(view) {
  const heading = (/** @type {string} */ text) => element("h2", "", text);
  const { files, about } = view.kernel;
  if (files.length === 0) return null;
  const chosen = fileChooser(files);
  if (about) {
    const pressure = chosen("", (file, buttons) =>
      pressureChart(file, view, [heading("Pressure"), buttons]),
    );
    const map = chosen("of-map", (file) =>
      registerMap(file, view, [heading("Registers"), element("span", "wide"), zoomTools(view)]),
    );
    return element("div", "charts", pressure, splitter("map", map, "before"), map);
  }
  return element(
    "div",
    "charts",
    ...files.map((file) => pressureChart(file, view, [heading(file.name)])),
    chosen("", (file, buttons) => registerMap(file, view, [heading("Registers"), buttons])),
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
