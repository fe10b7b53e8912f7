// The map of registers against instructions: a bar for as long as each value lives.

import { element, pane } from "../dom.js";
import { anchorOf, describeRow } from "../kernel/places.js";
import { lifeAt, RANGE_FIELDS } from "../kernel/traces.js";
import { clamp } from "../numbers.js";
import { colour } from "../theme.js";
import { frame } from "./frame.js";

/** @import { View } from "../kernel/view.js" */
/** @import { Registers } from "../documents.js" */
/** @import { Plot } from "./plot.js" */

/** Opacities, of 255. */
const INK = { live: 90, written: 255 };
/** Where more rows share a pixel, writes would cover everything. */
const MAX_ROWS_PER_WRITE_PIXEL = 4;

/**
 * @param {Registers} file
 * @param {View} view
 * @param {HTMLElement[]} heading
 */
export function registerMap(file, view, heading) {
  const [{ kernel }, { registers }] = [view, file];
  const registerAt = (/** @type {number} */ height) =>
    clamp(Math.floor(height * registers.length), 0, registers.length - 1);
  const chart = frame(view, {
    highest: () => registers.length,
    draw: (plot) => {
      plot.axes((number) => registers[number]);
      paint(plot, file, "live", () => true);
      const traced = new Set(view.trace?.registers);
      if (traced.size > 0)
        paint(plot, file, "allocated", (number) => traced.has(registers[number]));
    },
    describe: (height) => {
      const life = lifeAt(file, registerAt(height), view.cursor);
      const state = life ? `is live from x=${life.first} to ${life.last}` : "is not live";
      const where = element("div", "where", describeRow(kernel, view.cursor));
      return [where, element("div", "faint", `${registers[registerAt(height)]} ${state}`)];
    },
    onClick: (height) =>
      view.mark(`held:${anchorOf(kernel, view.selected)}:${registers[registerAt(height)]}`),
  });
  chart.canvas.ariaLabel = `When each of ${registers.length} registers of ${file.name} is live`;
  const why = file.live.peak > 0 ? "There are too many registers to map." : "None is used.";
  return pane(
    "chart map",
    heading,
    registers.length > 0 ? chart.element : element("p", "aside", why),
  );
}

/**
 * Fills pixels and not shapes, as there can be a million ranges.
 * @param {Plot} plot
 * @param {Registers} file
 * @param {string} tone
 * @param {(register: number) => boolean} isWanted
 */
function paint(plot, { registers, ranges }, tone, isWanted) {
  const { context, view, width, height } = plot;
  const lanes = Math.min(registers.length, height);
  const showsWrites = view.span / width <= MAX_ROWS_PER_WRITE_PIXEL;
  const [image, ink] = [new ImageData(width, lanes), new Uint8Array(width * lanes)];
  for (let at = 0; at < ranges.length; at += RANGE_FIELDS) {
    const [register, first, end] = [ranges[at], ranges[at + 1], ranges[at + 2]];
    if (end <= view.start || first >= view.start + view.span || !isWanted(register)) continue;
    const lane = (lanes - 1 - Math.floor((register * lanes) / registers.length)) * width;
    const [left, right] = [Math.floor(plot.x(first)), Math.ceil(plot.x(end))];
    for (let x = left; x < right; x++) ink[lane + x] ||= tone === "live" ? INK.live : INK.written;
    if (showsWrites && ranges[at + 3])
      ink.fill(INK.written, lane + left, lane + Math.round(plot.x(first + 1)));
  }
  for (let pixel = 0; pixel < ink.length; pixel++) image.data[4 * pixel + 3] = ink[pixel];
  const layer = new OffscreenCanvas(width, lanes).getContext("2d");
  if (!layer) return;
  layer.putImageData(image, 0, 0);
  layer.globalCompositeOperation = "source-in";
  layer.fillStyle = colour(tone);
  layer.fillRect(0, 0, width, lanes);
  context.imageSmoothingEnabled = false;
  context.drawImage(layer.canvas, 0, 0, width, height);
}
