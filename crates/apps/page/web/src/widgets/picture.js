// A drawn graph, to pan and zoom.

import { keep } from "../address.js";
import { around, button, element, fill, shape, titled } from "../dom.js";
import { clamp } from "../numbers.js";

/** @import { Drawing } from "../documents.js" */

const ZOOM_STEP = 1.5;
const MAX_SCALE = 4;
/** A small graph is not blown up past this. */
const MAX_FIT_SCALE = 1.25;
/** The least at which labels can be read. */
const READABLE_SCALE = 0.8;
const MARGIN = 12;
/** A press that moves fewer pixels is a click. */
const DRAG_PIXELS = 4;
const WHEEL_PIXELS_TO_DOUBLE = 300;

export class Picture {
  #stage = element("div", "stage");
  /** Nodes, edges and frames, by name. @type {Map<string, SVGGElement>} */
  groups = new Map();
  /** @type {SVGSVGElement | null} */
  #svg = null;
  #x = 0;
  #y = 0;
  #scale = 1;
  /**
   * `fit`, or the point of the drawing that is in the middle and the scale. By default it fits, or
   * else shows the selection.
   * @type {string | null}
   */
  #position = null;
  #isFitted = true;
  /** What the reader has selected. @type {SVGGElement | undefined} */
  #focus;

  /** @param {(name: string) => void} onClick */
  constructor(onClick) {
    const zoomer = (/** @type {string} */ label, /** @type {number} */ factor) =>
      button("framed", () => this.zoom(factor), label);
    const tools = element(
      "div",
      "tools",
      titled(zoomer("−", 1 / ZOOM_STEP), "Zoom out"),
      titled(zoomer("+", ZOOM_STEP), "Zoom in"),
      button("framed", () => this.fit(), "Fit"),
    );
    this.element = element("div", "picture", this.#stage, tools);
    new ResizeObserver(() => this.#goTo(this.#position)).observe(this.#stage);
    const write = (/** @type {string | null} */ position) => this.#goTo(position);
    keep("view", () => this.#position, write, "view");
    this.#addGestures(onClick);
  }

  /** @param {Drawing} drawing */
  show({ width, height, groups }) {
    this.#svg = shape("svg", { width, height, role: "img" });
    this.groups.clear();
    // The first group starts with the paper.
    for (const [index, { name, shapes, texts }] of groups.entries()) {
      const group = this.#svg.appendChild(shape("g", { "data-name": name }));
      group.append(...shapes.slice(index === 0 ? 1 : 0).map(path), ...texts.map(label));
      this.groups.set(name, group);
    }
    fill(this.#stage, this.#svg);
    this.element.classList.remove("empty");
    this.#focus = undefined;
    this.#goTo(this.#position);
  }

  get isShown() {
    return this.#stage.clientWidth > 0;
  }

  /**
   * @param {string | undefined} name
   * @param {boolean} isChosen Whether the reader has, so that it is to be in sight by default.
   */
  select(name, isChosen) {
    for (const [each, group] of this.groups) group.classList.toggle("selected", each === name);
    const [before, group] = [this.#focus, name === undefined ? undefined : this.groups.get(name)];
    this.#focus = isChosen ? group : undefined;
    if (this.#focus !== before && !this.#position) this.#goTo(null);
  }

  /** Lets it take its default position. */
  release() {
    this.#goTo(null);
  }

  /** Keeps it where it is, whatever is selected next. */
  pin() {
    const { clientWidth: width, clientHeight: height } = this.#stage;
    const middle = [width / 2 - this.#x, height / 2 - this.#y].map((it) => it / this.#scale);
    const numbers = [...middle.map((it) => it.toFixed(1)), this.#scale.toPrecision(4)];
    if (this.isShown && this.#svg)
      this.#position = this.#isFitted ? "fit" : numbers.map(Number).join();
  }

  fit() {
    this.#goTo("fit");
  }

  /** @param {string | null} position */
  #goTo(position) {
    this.#position = position;
    if (!this.isShown) return;
    const [x, y, scale] = (position ?? "").split(",").map(Number);
    if (scale > 0 && Number.isFinite(x + y + scale)) {
      const { clientWidth: width, clientHeight: height } = this.#stage;
      this.#scale = Math.min(scale, MAX_SCALE);
      return this.#move(width / 2 - x * this.#scale, height / 2 - y * this.#scale);
    }
    this.#fit();
    if (!position) this.#showFocus();
  }

  /** @param {string} message Stands in place of a drawing. */
  say(message) {
    [this.#svg, this.#focus] = [null, undefined];
    this.groups.clear();
    fill(this.#stage, element("p", "aside", message));
    this.element.classList.add("empty");
  }

  #fit() {
    const { clientWidth: width, clientHeight: height } = this.#stage;
    const [across, down] = this.#size;
    const room = Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down);
    this.#scale = clamp(room, Number.EPSILON, MAX_FIT_SCALE);
    this.#move((width - across * this.#scale) / 2, (height - down * this.#scale) / 2);
    this.#isFitted = true;
  }

  /**
   * @param {number} factor
   * @param {number} x With `y`, the place on the stage that stays still.
   * @param {number} y
   */
  zoom(factor, x = this.#stage.clientWidth / 2, y = this.#stage.clientHeight / 2) {
    const least = Math.min(0.5, 100 / Math.max(...this.#size));
    const ratio = clamp(this.#scale * factor, least, MAX_SCALE) / this.#scale;
    this.#scale *= ratio;
    this.#move(x + (this.#x - x) * ratio, y + (this.#y - y) * ratio);
    this.pin();
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   */
  pan(right, down) {
    this.#move(this.#x - right, this.#y - down);
    this.pin();
  }

  /** Brings the selection into sight, at a size that can be read. */
  reveal() {
    this.#showFocus();
    if (this.#position) this.pin();
  }

  #showFocus() {
    const { clientWidth: width, clientHeight: height } = this.#stage;
    const box = this.#focus?.getBBox();
    if (!box || width === 0) return;
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const [left, top] = [this.#x + x * this.#scale, this.#y + y * this.#scale];
    const isInSight = left > 0 && left < width && top > 0 && top < height;
    if (isInSight && this.#scale >= READABLE_SCALE) return;
    this.#scale = Math.max(this.#scale, READABLE_SCALE);
    const [across, down] = this.#size.map((length) => length * this.#scale);
    this.#move(centred(x * this.#scale, across, width), centred(y * this.#scale, down, height));
  }

  get #size() {
    return [this.#svg?.width.baseVal.value || 1, this.#svg?.height.baseVal.value || 1];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #move(x, y) {
    [this.#x, this.#y, this.#isFitted] = [x, y, false];
    this.#svg?.style.setProperty("transform", `translate(${x}px, ${y}px) scale(${this.#scale})`);
  }

  /** @param {(name: string) => void} onClick */
  #addGestures(onClick) {
    const stage = this.#stage;
    /** @type {{ x: number, y: number, name: string | undefined, moved: boolean } | null} */
    let drag = null;
    stage.addEventListener("pointerdown", (event) => {
      if (event.button > 1) return;
      drag = { x: event.x, y: event.y, name: around(event, "g")?.dataset.name, moved: false };
      stage.setPointerCapture(event.pointerId);
    });
    stage.addEventListener("pointermove", ({ x, y }) => {
      if (!drag || (!drag.moved && Math.hypot(x - drag.x, y - drag.y) < DRAG_PIXELS)) return;
      this.pan(drag.x - x, drag.y - y);
      Object.assign(drag, { x, y, moved: true });
    });
    stage.addEventListener("pointerup", () => drag?.name && !drag.moved && onClick(drag.name));
    stage.addEventListener("lostpointercapture", () => {
      drag = null;
    });
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const [{ left, top }, [x, y]] = [stage.getBoundingClientRect(), wheelPixels(event)];
      if (Math.abs(x) > Math.abs(y)) this.pan(x, 0);
      else this.zoom(2 ** (-y / WHEEL_PIXELS_TO_DOUBLE), event.x - left, event.y - top);
    };
    stage.addEventListener("wheel", onWheel, { passive: false });
  }
}

/** @param {WheelEvent} event Some wheels count lines. */
export function wheelPixels({ deltaMode, deltaX, deltaY }) {
  const unit = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
  return [deltaX * unit, deltaY * unit];
}

/**
 * Where a drawing starts so that a point of it is in the middle, or as near as leaves no gap.
 * @param {number} point
 * @param {number} length The drawing's.
 * @param {number} room
 */
function centred(point, length, room) {
  if (length < room) return (room - length) / 2;
  return clamp(room / 2 - point, room - length - MARGIN, MARGIN);
}

/** Colours go through properties, which the style sheet adapts to the theme. @param {import("../documents.js").Shape} it */
function path(it) {
  const kinds = `${it.fill ? "filled" : ""} ${it.stroke ? "stroked" : ""}`;
  const made = shape("path", { d: it.path, class: kinds, "stroke-width": it.width });
  if (it.dash) made.setAttribute("stroke-dasharray", it.dash.join(" "));
  made.style.setProperty("--fill", it.fill);
  made.style.setProperty("--ink", it.stroke);
  return made;
}

/** @param {import("../documents.js").Label} it */
function label({ text, x, y, size, width, family, anchor, colour }) {
  const made = shape("text", { x, y, class: family, "font-size": size, "text-anchor": anchor });
  made.setAttribute("textLength", String(width));
  made.setAttribute("lengthAdjust", "spacingAndGlyphs");
  made.style.setProperty("--fill", colour);
  return fill(made, text);
}
