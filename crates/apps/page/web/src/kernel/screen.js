// One kernel, in panes that share a selection.

import { note } from "../address.js";
import { chartKeys, charts, zoomTools } from "../chart/charts.js";
import { Failure } from "../data.js";
import { choices, element, pane, titled, toggle } from "../dom.js";
import { listKeys } from "../keys.js";
import { greatest, nextAmong } from "../numbers.js";
import { finder } from "../search.js";
import { hideTooltip } from "../widgets/tooltip.js";
import { cycles } from "./cycles.js";
import { detail } from "./detail.js";
import { findings } from "./findings.js";
import { flow } from "./flow.js";
import { ptxPane, sourcePane } from "./lines.js";
import { Listing } from "./listing.js";
import { memory } from "./memory.js";
import { mix } from "./mix.js";
import { anchorOf, frameOf, nameLine, placeOf, rowAt } from "./places.js";
import { profile } from "./profile.js";
import { traceOperand, traceWait } from "./traces.js";
import { View } from "./view.js";
import { registersOf } from "./words.js";

/** @import { About, Kernel } from "../documents.js" */
/** @import { Binding, Screen } from "../types.js" */

/** In a narrower window, source and PTX are not both shown at first. */
const ROOM_FOR_ALL = 1700;

/** @type {[string, string][]} */
const GESTURES = [
  ["Click a register", "Where its value is written and read"],
  ["Click a wait or a stall", "What it waits on"],
  ["Click a source line", "Its instructions; again for the next"],
  ["Hover on an opcode or control", "What it means"],
  ["Wheel or drag on a chart", "Zoom"],
  ["Shift-drag, or drag the axis", "Pan"],
  ["Double-click a chart", "Show all rows"],
];

/**
 * @param {string} key
 * @param {Kernel} kernel
 * @param {AbortSignal} signal
 * @returns {Screen}
 */
export function kernelScreen(key, kernel, signal) {
  if (kernel.texts.length === 0) throw new Failure("There are no instructions to show.");
  const peak = kernel.files.find((file) => file.live.peakRow !== null)?.live.peakRow ?? 0;
  const samples = kernel.profile?.total ? kernel.profile.samples : null;
  const start = samples?.indexOf(greatest(samples)) ?? peak;
  const view = new View(kernel.texts.length, start);
  const [listing, { about }] = [new Listing(kernel, view), kernel];
  const side = about && sidePane(key, kernel, about, view);
  addEventListener("themechange", () => view.announce("theme"), { signal });
  // A key moves the view from under the pointer, so the text there would be stale.
  addEventListener("keydown", (event) => event.key === "Shift" || hideTooltip(), { signal });
  let isFollowing = false;
  view.subscribe(
    (change) =>
      change === "selection" && !isFollowing && note({ at: anchorOf(kernel, view.selected) }),
  );

  const [plots, below] = [charts(kernel, view), detail(kernel, view)];
  const parts = side
    ? analysed(kernel, about, view, { side: side.element, listing: listing.element, below, plots })
    : [
        element("div", "facts", element("span", "wide"), zoomTools(view)),
        element("div", "beside", plots, element("div", "stack", listing.element, below)),
      ];
  return {
    element: element("div", `screen ${about ? "kernel" : "recorded"}`, ...parts),
    crumb: about?.name,
    search: search(kernel, view),
    keys: [
      ...listKeys((rows) => view.select(view.selected + rows, "cursor"), listing.rows),
      ...(side ? [...traceKeys(kernel, view), side.binding] : []),
      [["p"], "Go to the peak", () => view.jump(peak)],
      ...chartKeys(view),
    ],
    gestures: GESTURES.slice(about ? 0 : -3),
    follow: (place) => {
      side?.show(side.names.findIndex((tab) => tab.toLowerCase() === place.get("tab")));
      isFollowing = true;
      view.select(rowAt(kernel, place.get("at")) ?? start, "cursor");
      isFollowing = false;
    },
  };
}

/**
 * @param {Kernel} kernel
 * @param {About} about
 * @param {View} view
 * @param {{ side: HTMLElement, listing: HTMLElement, below: HTMLElement, plots: HTMLElement | null }} panes
 */
function analysed(kernel, about, view, { side, listing, below, plots }) {
  const [source, ptx] = [sourcePane(kernel, view), ptxPane(kernel, view)];
  if (source && ptx) ptx.hidden = innerWidth < ROOM_FOR_ALL;
  // A profile's columns need the room more.
  if (kernel.profile?.total) for (const part of [ptx, plots]) part?.toggleAttribute("hidden", true);
  const optional = Object.entries({ Panel: side, Source: source, PTX: ptx, Charts: plots });
  const switches = optional.map(([name, part]) => {
    const onChange = (/** @type {boolean} */ isOn) => part?.toggleAttribute("hidden", !isOn);
    return part && titled(toggle("choice", name, !part.hidden, onChange), "Show or hide");
  });
  const facts = [...about.facts, about.occupancy].map(
    (fact) => fact && element("span", "fact", fact),
  );
  const origin = titled(element("b", "fact", about.target), `${about.signature}\nin ${about.file}`);
  const uncertainty =
    about.uncertainty &&
    element("p", "notice", `Results may be off: this code has ${about.uncertainty}.`);
  const code = element("div", "beside", source, ptx, listing);
  return [
    element(
      "div",
      "facts",
      element("div", "wide flowing", origin, ...facts),
      element("span", "choices", ...switches),
    ),
    uncertainty,
    element("div", "beside", side, element("div", "stack", code, below, plots)),
  ];
}

/**
 * Any profile, the findings, flow, mix, accesses and cycles. Each is made when it is first shown.
 * @param {string} key
 * @param {Kernel} kernel
 * @param {About} about
 * @param {View} view
 */
function sidePane(key, kernel, about, view) {
  const { profile: measured, accesses, bounds } = kernel;
  const byName = {
    ...(measured && { Profile: () => profile(measured, view) }),
    Findings: () => findings(kernel, about, view),
    Flow: () => flow(key, view, measured),
    Mix: () => mix(kernel, about, view),
    ...(accesses && { Memory: () => memory(accesses, view) }),
    ...(bounds && { Cycles: () => cycles(bounds, view) }),
  };
  const [names, makers] = [Object.keys(byName), Object.values(byName)];
  /** @type {HTMLElement[]} */
  const made = [];
  const show = (/** @type {number} */ wanted) => {
    const at = Math.max(0, wanted);
    made[at] ??= side.appendChild(makers[at]());
    made.forEach((part, index) => void part.toggleAttribute("hidden", index !== at));
    side.dataset.tab = names[at].toLowerCase();
    tabs.mark(at);
  };
  const choose = (/** @type {number} */ at) => {
    show(at);
    note({ tab: at > 0 ? names[at].toLowerCase() : null });
  };
  const tabs = choices(names, choose);
  const side = pane("side", [tabs.element]);
  /** @type {Binding} */
  const binding = [
    names.map((_, at) => String(at + 1)),
    `The panel's tab: ${names.join(", ").toLowerCase()}`,
    (key) => choose(Number(key) - 1),
  ];
  return { element: side, names, show, binding };
}

/**
 * @param {Kernel} kernel
 * @param {View} view
 * @returns {Binding[]}
 */
function traceKeys(kernel, view) {
  let last = { row: -1, operand: -1 };
  const nextOperand = () => {
    const [row, operands] = [view.selected, registersOf(kernel, view.selected)];
    if (operands.length === 0) return;
    last = { row, operand: last.row === row ? (last.operand + 1) % operands.length : 0 };
    view.mark(traceOperand(kernel, row, operands[last.operand]));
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
    [["w"], "Mark what it waits on", () => view.mark(traceWait(kernel, view.selected))],
    [["]", "["], "Next or previous marked row", nextMarked],
    [["Escape"], "Clear the marks", () => view.mark(null)],
  ];
}

/**
 * @param {Kernel} kernel
 * @param {View} view
 */
function search(kernel, view) {
  const textOf = (/** @type {string} */ text, /** @type {number} */ row) => {
    const [frame, notes] = [frameOf(kernel.sources, row), kernel.notes[row]?.flat() ?? []];
    const line = frame ? nameLine(kernel.sources, frame.own) : "";
    const { unit, value } = placeOf(kernel, row);
    return [unit === "Offset" ? value : "", kernel.labels[row], text, ...notes, line].join(" ");
  };
  /** @type {string[] | undefined} */
  let texts;
  const onFound = (/** @type {number[]} */ rows) => {
    view.found = new Set(rows);
    view.announce("marks");
    return view.selected;
  };
  const all = () => {
    texts ??= kernel.texts.map(textOf);
    return texts;
  };
  return finder("Find in the code", all, onFound, (row) => view.select(row, "cursor"));
}
