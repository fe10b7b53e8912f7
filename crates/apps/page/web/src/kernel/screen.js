// One kernel, in panes that share a selection.

import { screenLife } from "../address.js";
import { chartKeys, charts, zoomTools } from "../chart/charts.js";
import { Failure } from "../data.js";
import { element, titled } from "../dom.js";
import { listKeys } from "../keys.js";
import { greatest, nextAmong } from "../numbers.js";
import { splitter } from "../widgets/splitter.js";
import { paneToggle, widerThan } from "../widgets/switches.js";
import { hideTooltip } from "../widgets/tooltip.js";
import { detail } from "./detail.js";
import { ptxPane, sourcePane } from "./lines.js";
import { Listing } from "./listing.js";
import { panel } from "./panel.js";
import { anchorOf } from "./places.js";
import { kernelSearch } from "./search.js";
import { View } from "./view.js";
import { registersOf } from "./words.js";

/** @import { About, Kernel } from "../documents.js" */
/** @import { Child } from "../dom.js" */
/** @import { Binding, Screen } from "../types.js" */
/** @typedef {{ file?: string | null, notices?: Child[] }} Extras What the overview knows of it. */

/** In a narrower window, source and PTX are not both shown at first. */
const ROOM_FOR_ALL = 1700;

/** @type {[string, string][]} */
const GESTURES = [
  ["Click a register", "Where its value is written and read"],
  ["Click a wait or a stall", "What it waits on"],
  ["Click a source line", "Its instructions; again for the next"],
  ["Hover on an opcode or control", "What it means"],
  ["Drag between panes", "Resize them"],
  ["Wheel or drag on a chart", "Zoom"],
  ["Shift-drag, or drag the axis", "Pan"],
  ["Double-click a chart", "Show all rows"],
];

/**
 * @param {string} key
 * @param {Kernel} kernel
 * @param {Extras} extras
 * @returns {Screen}
 */
export function kernelScreen(key, kernel, extras = {}) {
  if (kernel.texts.length === 0) throw new Failure("There are no instructions to show.");
  const peak = kernel.files.find((file) => file.live.peakRow !== null)?.live.peakRow ?? 0;
  const samples = kernel.profile?.total ? kernel.profile.samples : null;
  const view = new View(kernel, samples?.indexOf(greatest(samples)) ?? peak);
  const [listing, { about }, signal] = [new Listing(view), kernel, screenLife()];
  addEventListener("themechange", () => view.announce("theme"), { signal });
  // A key moves the view from under the pointer, so the text there would be stale.
  addEventListener("keydown", (event) => event.key === "Shift" || hideTooltip(), { signal });
  const own = about ? analysed(key, about, view, listing, extras) : recorded(view, listing);
  return {
    ...own,
    list: listing.rows.element,
    keys: [
      ...listKeys((rows) => view.select(view.selected + rows, "cursor"), listing.rows),
      ...(own.keys ?? []),
      [["p"], "Go to the peak", () => view.jump(peak)],
      ...chartKeys(view),
    ],
    gestures: GESTURES.slice(about ? 0 : -4),
  };
}

/**
 * That of a `.live` file.
 * @param {View} view
 * @param {Listing} listing
 * @returns {Screen}
 */
function recorded(view, listing) {
  const [plots, code] = [charts(view), element("div", "stack", listing.element, detail(view))];
  const parts = [
    element("div", "facts", element("span", "wide"), zoomTools(view)),
    element("div", "split", plots, splitter("charts", plots), code),
  ];
  return { element: element("div", "screen recorded", ...parts), search: kernelSearch(view, []) };
}

/**
 * @param {string} key
 * @param {About} about
 * @param {View} view
 * @param {Listing} listing
 * @param {Extras} extras
 * @returns {Screen}
 */
function analysed(key, about, view, listing, { file, notices = [] }) {
  const [side, plots] = [panel(key, about, view), charts(view)];
  const panes = [sourcePane(view), ptxPane(view)];
  const [source, ptx] = panes.map((it) => it?.element ?? null);
  const search = kernelSearch(
    view,
    panes.filter((it) => it !== null),
  );
  // A profile's columns need the room more.
  const hasRoom = !view.kernel.profile?.total;
  const switches = [
    paneToggle("Panel", side.element, true),
    paneToggle("Source", source, true, search.refresh),
    paneToggle("PTX", ptx, hasRoom && (!source || widerThan(ROOM_FOR_ALL)), search.refresh),
    ...listing.toggles,
    paneToggle("Charts", plots, hasRoom),
  ];
  const facts = [file, ...about.facts, about.occupancy].map(
    (fact) => fact && element("span", "fact", fact),
  );
  const origin = titled(element("b", "fact", about.target), `${about.signature}\nin ${about.file}`);
  const heading = element(
    "div",
    "facts",
    element("div", "flowing", origin, ...facts),
    element("span", "choices", ...switches),
  );
  const uncertainty =
    about.uncertainty &&
    element("p", "notice", `Results may be off: this code has ${about.uncertainty}.`);
  const code = element(
    "div",
    "split",
    ...[source, splitter("source", source), ptx, splitter("ptx", ptx), listing.element],
  );
  const work = element(
    "div",
    "work",
    ...[side.element, splitter("panel", side.element), element("div", "stack", code, detail(view))],
    ...[splitter("charts", plots, "before"), plots],
  );
  /** @type {Binding[]} */
  const lineKeys = source
    ? [[["s"], "Mark the instructions of its source line", () => panes[0]?.markSelected()]]
    : [];
  return {
    element: element("div", "screen kernel", heading, ...notices, uncertainty, work),
    crumb: about.name,
    search,
    keys: [...traceKeys(view), ...lineKeys, side.binding],
  };
}

/**
 * @param {View} view
 * @returns {Binding[]}
 */
function traceKeys(view) {
  const { kernel } = view;
  const here = () => anchorOf(kernel, view.selected);
  const nextOperand = () => {
    const all = registersOf(kernel, view.selected).map((_, at) => `operand:${here()}:${at}`);
    if (all.length > 0) view.mark(all[(all.indexOf(view.marked ?? "") + 1) % all.length]);
  };
  const nextMarked = (/** @type {string} */ key) => {
    const rows = [...(view.trace?.marks.keys() ?? [])].sort((one, other) => one - other);
    view.select(nextAmong(rows, view.selected, key === "]" ? 1 : -1) ?? view.selected, "cursor");
  };
  return [
    [
      ["Enter"],
      "Follow the branch",
      () => view.jump(kernel.targets[view.selected]?.[0] ?? view.selected),
    ],
    [["r"], "Mark a register's writes and reads; again for the next", nextOperand],
    [["w"], "Mark what it waits on", () => view.mark(`wait:${here()}`)],
    [["]", "["], "Next or previous marked row", nextMarked],
    [["Escape"], "Clear the marks", () => view.mark(null)],
  ];
}
