// Draws axes, series and levels on a canvas.

import { clamp, grouped } from "../numbers.js";
import { colour } from "../theme.js";

/** @import { Series } from "../documents.js" */
/** @import { View } from "../kernel/view.js" */

/** @typedef {"live" | "allocated" | "extent"} Kind Also the name of its colour. */
/** @typedef {{ kind: Kind, series: Series }} Line */

/** Pixels between the labels of an axis, at least. */
const LABEL_GAP = { x: 84, y: 24 };
const LEVEL_GAP = 12;
/** Each is at least as wide as those under it, so that equal counts do not blend. */
const LINE_WIDTH = { live: 2, allocated: 2, extent: 1.25 };

export class Plot {
  /**
   * Wipes the canvas.
   * @param {CanvasRenderingContext2D} context
   * @param {HTMLElement} area Where the series go. The axes are around it.
   * @param {View} view
   * @param {number} highest The count at the top.
   */
  constructor(context, area, view, highest) {
    this.context = context;
    this.view = view;
    this.highest = highest;
    this.width = area.offsetWidth;
    this.height = area.offsetHeight;
    const { canvas } = context;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.translate(area.offsetLeft, area.offsetTop);
    context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  }

  /** @param {number} position */
  x(position) {
    return clamp((position - this.view.start) / this.view.span, 0, 1) * this.width;
  }

  /** @param {number} count */
  y(count) {
    return Math.round((1 - count / this.highest) * this.height);
  }

  /** @param {(count: number) => string | undefined} [name] What a count is called. */
  axes(name = grouped) {
    const { context, view, width, height } = this;
    const [grid, muted] = [colour("grid"), colour("muted")];
    context.textBaseline = "middle";
    context.textAlign = "right";
    const countStep = stepAbove((this.highest * LABEL_GAP.y) / height, [1, 2, 4, 8], 16);
    for (let count = 0; count <= this.highest; count += countStep) {
      context.fillStyle = grid;
      context.fillRect(0, this.y(count), width, 1);
      context.fillStyle = muted;
      context.fillText(name(count) ?? "", -6, this.y(count), 36);
    }
    context.textAlign = "center";
    const rowStep = stepAbove((view.span * LABEL_GAP.x) / width, [1, 2, 5], 10);
    const first = Math.max(0, Math.ceil((view.start - 0.5) / rowStep) * rowStep);
    for (let row = first; view.fractionOf(row) <= 1; row += rowStep) {
      const x = Math.round(this.x(row + 0.5));
      const label = grouped(row);
      const rightmost = width + 12 - context.measureText(label).width / 2;
      context.fillRect(x, height + 1, 1, 3);
      context.fillText(label, Math.min(x, rightmost), height + 13);
    }
  }

  /**
   * Steps, a row wide each. Where a pixel has many rows it shows their greatest count, so that no
   * peak is lost.
   * @param {Line} line
   */
  line({ kind, series }) {
    const { context, view } = this;
    const rowsPerStep = Math.ceil(view.span / this.width);
    const end = Math.min(view.start + view.span, view.rows);
    const path = new Path2D();
    // Steps start at fixed rows, so that the shape does not shimmer while it is panned.
    for (let row = view.start - (view.start % rowsPerStep); row < end; row += rowsPerStep) {
      const y = this.y(greatest(series.counts, Math.round(row), rowsPerStep));
      path.lineTo(this.x(row), y);
      path.lineTo(this.x(row + rowsPerStep), y);
    }
    context.save();
    context.strokeStyle = context.fillStyle = colour(kind);
    context.lineWidth = LINE_WIDTH[kind];
    context.lineJoin = "bevel";
    context.setLineDash(kind === "extent" ? [5, 3] : []);
    context.stroke(path);
    if (kind === "live") {
      path.lineTo(this.width, this.height);
      path.lineTo(0, this.height);
      context.globalAlpha = 0.16;
      context.fill(path);
    }
    context.restore();
  }

  /**
   * Dashed lines across, each with a label beside it unless another's is there.
   * @param {[count: number, label: string][]} levels The first have the first claim to a label.
   */
  levels(levels) {
    const { context, width } = this;
    /** @type {number[]} */
    const labelled = [];
    context.save();
    context.strokeStyle = context.fillStyle = colour("muted");
    context.textAlign = "left";
    context.setLineDash([3, 3]);
    for (const [count, label] of levels) {
      const y = this.y(count) + 0.5;
      context.stroke(new Path2D(`M 0 ${y} H ${width}`));
      if (labelled.some((other) => Math.abs(other - y) < LEVEL_GAP)) continue;
      labelled.push(y);
      context.fillText(label, width + 6, y);
    }
    context.restore();
  }

  /** @param {Series} series */
  peak({ peak, peakRow }) {
    if (peakRow === null || Math.abs(this.view.fractionOf(peakRow) - 0.5) > 0.5) return;
    const { context } = this;
    const [x, y] = [this.x(peakRow + 0.5), this.y(peak)];
    const mark = new Path2D(`M ${x} ${y - 2} l -5 -8 h 10 z`);
    context.strokeStyle = colour("panel");
    context.fillStyle = colour("live");
    context.lineWidth = 3;
    context.stroke(mark);
    context.fill(mark);
  }
}

/**
 * @param {number[]} counts
 * @param {number} first
 * @param {number} length
 */
function greatest(counts, first, length) {
  const end = Math.min(first + length, counts.length);
  let most = 0;
  for (let row = first; row < end; row++) most = Math.max(most, counts[row]);
  return most;
}

/**
 * The least round step that is not below `least`: a factor times a power of `base`.
 * @param {number} least
 * @param {number[]} factors
 * @param {number} base
 */
function stepAbove(least, factors, base) {
  for (let power = 1; ; power *= base) {
    const factor = factors.find((factor) => factor * power >= least);
    if (factor) return factor * power;
  }
}
