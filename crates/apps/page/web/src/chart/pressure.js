// The pressure chart of one register file.

import { button, element, pane, titled } from "../dom.js";
import { describeRow, placeOf } from "../kernel/places.js";
import { colour } from "../theme.js";
import { toggle } from "../widgets/switches.js";
import { frame } from "./frame.js";

/** @import { View } from "../kernel/view.js" */
/** @import { Kernel, Registers } from "../documents.js" */
/** @import { Kind, Plot } from "./plot.js" */

/** @type {[Kind, string][]} */
const LEGEND = [
  ["live", "Live"],
  ["allocated", "Allocated"],
  ["extent", "Max Allocated"],
];
const TICK_HEIGHT = 6;

/**
 * @param {Registers} file
 * @param {View} view
 * @param {HTMLElement[]} heading
 */
export function pressureChart(file, view, heading) {
  const { kernel } = view;
  const lines = LEGEND.flatMap(([kind, label]) => {
    const series = file[kind];
    return series ? [{ kind, series, label: `${label} ${file.name}`, isShown: true }] : [];
  });
  const shown = () => lines.filter((line) => line.isShown);
  const levels = levelsOf(kernel, file);
  const chart = frame(view, {
    highest: () => Math.max(...shown().map((it) => it.series.peak), ...levels.map((it) => it[0])),
    describe: () => hoverText(kernel, file, view.cursor),
    draw: (plot) => {
      plot.axes();
      plot.levels(levels);
      for (const line of shown().toReversed()) plot.line(line);
      if (lines[0].isShown) plot.peak(file.live);
      drawMarks(plot);
    },
  });
  const peak = peakButton(kernel, file, view);
  const named = levels.map(([count, label]) => ` At ${count}: ${label}.`).join("");
  chart.canvas.ariaLabel = `${file.name} in use at each row. ${peak.textContent}.${named}`;
  chart.element.classList.toggle("with-levels", levels.length > 0);
  const legend = (lines.length > 1 ? lines : []).map((line) => {
    const onChange = (/** @type {boolean} */ isOn) => {
      line.isShown = isOn;
      chart.redraw();
    };
    const name = `${line.kind}-${file.name.toLowerCase()}`;
    return titled(
      toggle(`legend ${line.kind}`, line.label, [name, true], onChange),
      "Show or hide",
    );
  });
  const isUsed = lines.some((line) => line.series.peak > 0);
  const caption = [...heading, peak, ...legend];
  return pane(isUsed ? "chart" : "chart unused", caption, chart.element);
}

/**
 * The occupancy steps up to the one that the kernel is on, and the registers that it has.
 * @param {Kernel} kernel
 * @param {Registers} file
 * @returns {[number, string][]}
 */
function levelsOf({ about }, { steps, owned, live }) {
  const unit = ["SASS", "PTX"].includes(about?.instructionSet ?? "") ? "warp" : "wave";
  const own = steps.findIndex(([registers]) => registers >= (owned ?? live.peak));
  /** @type {[number, string][]} */
  const levels = steps
    .slice(0, own < 0 ? undefined : own + 1)
    .map(([registers, waves]) => [
      registers,
      `≤${registers}: ${waves} ${unit}${waves > 1 ? "s" : ""}`,
    ]);
  levels.reverse();
  if (owned && levels[0]?.[0] !== owned) levels.splice(1, 0, [owned, `has ${owned}`]);
  return levels;
}

/** Ticks along the foot, for the rows that are marked or found. @param {Plot} plot */
function drawMarks(plot) {
  const { context, view } = plot;
  const rows = [...(view.trace?.marks.keys() ?? []), ...view.found];
  const inView = rows.filter((row) => Math.abs(view.fractionOf(row) - 0.5) <= 0.5);
  context.fillStyle = colour("allocated");
  for (const x of new Set(inView.map((row) => Math.round(plot.x(row + 0.5))))) {
    context.fillRect(x - 1, plot.height - TICK_HEIGHT, 2, TICK_HEIGHT);
  }
}

/**
 * For a `.live` file, in the words of rocRoller's plot_liveness.
 * @param {Kernel} kernel
 * @param {Registers} file
 * @param {number} row
 */
function hoverText(kernel, { name, live, allocated, extent }, row) {
  const counts = [
    kernel.about ? `${live.counts[row]} ${name} live` : `Living reg: ${live.counts[row]}`,
  ];
  if (allocated) counts.push(`Allocated reg: ${allocated.counts[row]}`);
  if (extent) counts.push(`Max allocated reg ID: ${extent.counts[row] - 1}`);
  return [
    element("div", "where", describeRow(kernel, row)),
    element("div", "faint", counts.join(", ")),
  ];
}

/**
 * @param {Kernel} kernel
 * @param {Registers} file
 * @param {View} view
 */
function peakButton(kernel, { live: { peak, peakRow } }, view) {
  if (peakRow === null) return element("span", "peak faint", "none live");
  const { unit, value } = placeOf(kernel, peakRow);
  const at = unit === "Offset" ? value : `${unit.toLowerCase()} ${value}`;
  return titled(
    button("peak", () => view.jump(peakRow), `▼ ${peak} live at ${at}`),
    "Go to the peak",
  );
}
