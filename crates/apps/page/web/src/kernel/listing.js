// The code, with its live counts, controls, loops and arrows.

import { around, element, pane, titled } from "../dom.js";
import { counted, greatest } from "../numbers.js";
import { cell, Rows } from "../widgets/rows.js";
import { hideTooltip, showTooltip } from "../widgets/tooltip.js";
import { Arrows } from "./arrows.js";
import { CONTROLS } from "./controls.js";
import { heated } from "./heat.js";
import { frameOf, placeOf } from "./places.js";
import { traceOperand, traceWait } from "./traces.js";
import { meaningOf, piecesOf, registersOf } from "./words.js";

/** @import { Kernel } from "../documents.js" */
/** @import { View } from "./view.js" */

const MAX_LOOP_BARS = 5;
const LOOP_BAR_PIXELS = 4;
const MIN_COLUMN_WIDTH = 5;
/** In a narrower window, a profile's columns take the place of the controls. */
const ROOM_FOR_ALL = 1900;
/** LLVM puts these on every few instructions, for its debug tables. */
const DEBUG_LABEL = /^(\$L__|\.L)(tmp|func_begin|func_end)\d+$/;

/** The counts of a profile run to trillions. */
const LARGE = 1e5;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number | null} value */
function shown(value) {
  if (value === null) return "-";
  return value >= LARGE ? compact.format(value) : String(Number(value.toFixed(2)));
}

export class Listing {
  /**
   * @param {Kernel} kernel
   * @param {View} view
   */
  constructor(kernel, view) {
    this.kernel = kernel;
    this.view = view;
    this.columns = kernel.columns.map((column) => {
      const peak = greatest(column.values.map((value) => value ?? 0));
      const digits = shown(Math.min(peak, LARGE - 1)).length;
      const width = Math.max(MIN_COLUMN_WIDTH, column.heading.length + 1, digits + 1);
      return {
        ...column,
        peak,
        width,
        isHeat: ["caused", kernel.profile?.unit].includes(column.name),
      };
    });
    const hasRoom = !kernel.profile?.total || innerWidth >= ROOM_FOR_ALL;
    this.controls = kernel.controls.length > 0 && hasRoom ? CONTROLS : [];
    this.arrows = new Arrows(kernel);
    const last = placeOf(kernel, view.rows - 1);
    this.placeWidth = Math.max(last.unit.length, last.value.length) + 1;
    this.rows = new Rows(view.rows, {
      make: (row) => this.#make(row),
      mark: (made, row) => this.#mark(made, row),
      after: (first, end, top) => {
        const y = (/** @type {number} */ row) => (row + 0.5) * this.rows.rowHeight - top;
        this.arrows.draw(first, end, y, view.selected);
      },
    });
    this.rows.sheet.prepend(this.arrows.element);
    const counts = this.columns.map((column) => column.heading);
    const headings = this.controls.map((control) => control.heading);
    const name = element("h2", "text", kernel.about?.instructionSet ?? "Instruction");
    this.element = pane(
      "listing code",
      this.#cells(last.unit, counts, headings, 0, name),
      this.rows.element,
    );
    const bars = Math.min(greatest(kernel.depths), MAX_LOOP_BARS);
    const cells = [...this.columns, ...this.controls];
    const characters = cells.reduce((sum, it) => sum + it.width, this.placeWidth);
    this.element.style.setProperty("--cells", `${characters}ch`);
    this.element.style.setProperty("--arrows", `${this.arrows.width}px`);
    this.element.style.setProperty("--loops", `${bars * LOOP_BAR_PIXELS}px`);

    view.subscribe((change) =>
      change === "cursor" ? this.rows.reveal(view.cursor) : this.rows.draw(),
    );
    this.rows.on("click", (row, event) => this.#click(row, event));
    this.rows.on("pointermove", (row, event) => this.#hover(row, event));
    this.rows.sheet.addEventListener("pointerleave", () => {
      view.hover(null, "pointer");
      hideTooltip();
    });
    this.rows.element.addEventListener(
      "scroll",
      () => this.rows.element.matches(":hover") && hideTooltip(),
    );
  }

  /**
   * @param {number} row
   * @param {MouseEvent} event
   */
  #click(row, event) {
    const { kernel, view } = this;
    const [register, target] = [around(event, ".register"), around(event, ".target")];
    view.select(row, "pointer");
    if (target) view.jump(Number(target.dataset.index));
    else if (register)
      view.mark(
        traceOperand(kernel, row, registersOf(kernel, row)[Number(register.dataset.index)]),
      );
    else if (kernel.waits[row] || kernel.profile?.stalls[row] || !view.trace?.marks.has(row))
      view.mark(traceWait(kernel, row));
  }

  /**
   * @param {number} row
   * @param {MouseEvent} event
   */
  #hover(row, event) {
    if (row !== this.view.hovered) this.view.hover(row, "pointer");
    const subject = around(event, ".opcode, .control, .loops");
    const text = subject && this.#explain(row, subject);
    if (text) showTooltip([text], subject.getBoundingClientRect(), event.clientX);
    else hideTooltip();
  }

  /**
   * @param {number} row
   * @param {HTMLElement} subject
   */
  #explain(row, { classList }) {
    const { kernel } = this;
    if (classList.contains("opcode")) return meaningOf(kernel, row);
    if (classList.contains("loops"))
      return kernel.depths[row] ? `In ${counted(kernel.depths[row], "loop")}` : null;
    const [control, packed] = [
      CONTROLS.find((it) => classList.contains(it.heading)),
      kernel.controls[row],
    ];
    return packed === null ? "Its controls are not known." : control?.read(packed)[1];
  }

  /**
   * @param {HTMLElement} made
   * @param {number} row
   */
  #mark(made, row) {
    const { kernel, view } = this;
    const [own, selected] = [row, view.selected].map((each) => frameOf(kernel.sources, each)?.own);
    made.classList.toggle("selected", row === view.selected);
    made.classList.toggle("hovered", row === view.hovered);
    made.classList.toggle("found", view.found.has(row));
    made.classList.toggle("kin", own !== undefined && String(own) === String(selected));
    const mark = view.trace?.marks.get(row) ?? "";
    if (made.dataset.mark !== mark) made.dataset.mark = mark;
  }

  /** @param {number} row */
  #make(row) {
    const { kernel } = this;
    const counts = this.columns.map((column) => shown(column.values[row]));
    const packed = kernel.controls[row];
    const controls = this.controls.map((control) =>
      packed === null ? "?" : control.read(packed)[0],
    );
    const notes = (kernel.notes[row] ?? []).map(([kind, text]) =>
      element("span", `note ${kind}`, text),
    );
    const text = element("span", "text", ...piecesOf(kernel, row), ...notes);
    const cells = this.#cells(
      placeOf(kernel, row).value,
      counts,
      controls,
      kernel.depths[row] ?? 0,
      text,
    );
    for (const [at, { values, peak, basis, isHeat }] of this.columns.entries()) {
      cells[at + 1].classList.add(basis);
      cells[at + 1].classList.toggle("at-peak", basis === "static" && values[row] === peak);
      if (isHeat) heated(cells[at + 1], values[row] ?? 0, peak);
    }
    const label = !DEBUG_LABEL.test(kernel.labels[row] ?? "") && kernel.labels[row];
    return element(
      "div",
      label ? "labelled" : "",
      ...cells,
      label && titled(element("span", "label", label), label),
    );
  }

  /**
   * @param {string} place
   * @param {string[]} counts
   * @param {string[]} controls
   * @param {number} depth
   * @param {HTMLElement} text
   */
  #cells(place, counts, controls, depth, text) {
    const loops = element("span", "loops");
    loops.style.backgroundSize = `${depth * LOOP_BAR_PIXELS}px`;
    return [
      cell("place", this.placeWidth, place),
      ...counts.map((count, at) =>
        titled(cell("count", this.columns[at].width, count), this.columns[at].meaning),
      ),
      ...this.controls.map(({ heading, width }, at) =>
        cell(`control ${heading}`, width, controls[at]),
      ),
      loops,
      text,
    ];
  }
}
