// The arrows from branches to their targets, in the listing's margin.

import { fill, shape } from "../dom.js";

/** @import { Kernel } from "../documents.js" */
/** @typedef {{ from: number, to: number, low: number, high: number, lane: number }} Arrow */

/** Arrows that find no lane of their own share the outermost. */
const MAX_LANES = 6;
const LANE_PIXELS = 5;
const HEAD_PIXELS = 8;
const MAX_DRAWN = 80;

export class Arrows {
  element = shape("svg", { class: "arrows", "aria-hidden": "true" });

  /** @param {Kernel} kernel */
  constructor({ targets, texts }) {
    /** @type {Arrow[]} */
    this.all = Object.entries(targets).flatMap(([row, each]) => {
      const from = Number(row);
      return each.map((to) => ({
        from,
        to,
        low: Math.min(from, to),
        high: Math.max(from, to),
        lane: 0,
      }));
    });
    this.all.sort((one, other) => one.high - one.low - (other.high - other.low));
    const taken = Array.from({ length: MAX_LANES - 1 }, () => new Uint8Array(texts.length));
    let lanes = 0;
    for (const arrow of this.all) {
      const free = taken.findIndex((rows) => !rows.subarray(arrow.low, arrow.high + 1).includes(1));
      arrow.lane = free < 0 ? MAX_LANES - 1 : free;
      taken[free]?.fill(1, arrow.low, arrow.high + 1);
      lanes = Math.max(lanes, arrow.lane + 1);
    }
    this.width = lanes && lanes * LANE_PIXELS + HEAD_PIXELS;
    this.element.setAttribute("width", String(this.width));
  }

  /**
   * @param {number} first
   * @param {number} end
   * @param {(row: number) => number} y The middle of a row.
   * @param {number} selected
   */
  draw(first, end, y, selected) {
    const isInSight = (/** @type {number} */ row) => row >= first && row < end;
    const passes = (/** @type {Arrow} */ it) =>
      it.lane < MAX_LANES - 1 && it.low < first && it.high >= end;
    const isOwn = (/** @type {Arrow} */ it) => it.from === selected || it.to === selected;
    const shown = this.all
      .filter((it) => isInSight(it.from) || isInSight(it.to) || passes(it))
      .slice(0, MAX_DRAWN);
    const paths = [...shown.filter((it) => !isOwn(it)), ...shown.filter(isOwn)].map((arrow) => {
      const [from, to] = [arrow.from, arrow.to].map((row) =>
        y(Math.max(first - 1, Math.min(row, end))),
      );
      const [right, x] = [
        this.width - 1,
        this.width - HEAD_PIXELS - arrow.lane * LANE_PIXELS - 0.5,
      ];
      const d = `M${right} ${from + 2.5}H${x}V${to - 2.5}H${right}m-4 -3l4 3l-4 3`;
      const kind = `${arrow.to <= arrow.from ? "back" : ""} ${isOwn(arrow) ? "own" : ""}`;
      return shape("path", { d, class: kind, "data-from": arrow.from, "data-to": arrow.to });
    });
    fill(this.element, ...paths);
  }
}
