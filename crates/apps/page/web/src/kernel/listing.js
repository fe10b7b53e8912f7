// The code, with its live counts, controls, loops and arrows.

import { note } from "../address.js";
import { around, element, titled } from "../dom.js";
import { counted, greatest } from "../numbers.js";
import { cell, Rows } from "../widgets/rows.js";
import { toggle, widerThan } from "../widgets/switches.js";
import { hideTooltip, showTooltip } from "../widgets/tooltip.js";
import { Arrows } from "./arrows.js";
import { CONTROLS } from "./controls.js";
import { heated } from "./heat.js";
import { anchorOf, frameOf, labelOf, placeOf } from "./places.js";
import { MAX_CHARACTERS, meaningOf, piecesOf } from "./words.js";

/** @import { View } from "./view.js" */

const MAX_LOOP_BARS = 5;
const LOOP_BAR_PIXELS = 4;
const MIN_COLUMN_WIDTH = 5;
/** In a narrower window the controls start hidden. A profile's columns need more of the room. */
const ROOM_FOR_CONTROLS = { plain: 900, profiled: 1900 };
/** In a narrower window, only those of a profile's columns that have its heat are shown at first. */
const ROOM_FOR_COUNTS = 1300;

/** The counts of a profile run to trillions. */
const LARGE = 1e5;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number | null} value */
function shown(value) {
  if (value === null) return "-";
  return value >= LARGE ? compact.format(value) : String(Number(value.toFixed(2)));
}

export class Listing {
  /** @param {View} view */
  constructor(view) {
    const { kernel } = view;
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
    this.controls = kernel.controls.length > 0 ? CONTROLS : [];
    this.arrows = new Arrows(kernel);
    const last = placeOf(kernel, view.rows - 1);
    this.placeWidth = Math.max(last.unit.length, last.value.length) + 1;
    const counts = this.columns.map((column) => column.heading);
    const headings = this.controls.map((control) => control.heading);
    const name = element("h2", "text", kernel.about?.instructionSet ?? "Instruction");
    const head = element("div", "head", ...this.#cells(last.unit, counts, headings, 0, name));
    /** @type {import("../widgets/rows.js").Painter} */
    const painter = {
      make: (row) => this.#make(row),
      mark: (made, row) => this.#mark(made, row),
      after: (first, end, top) => {
        const y = (/** @type {number} */ row) => (row + 0.5) * this.rows.rowHeight - top;
        this.arrows.draw(first, end, y, view.selected);
      },
    };
    /** @type {Rows} */
    this.rows = new Rows("code-top", painter, head);
    this.rows.reset(view.rows, view.selected);
    this.rows.sheet.prepend(this.arrows.element);
    this.element = element("section", "listing code", this.rows.element);
    const bars = Math.min(greatest(kernel.depths), MAX_LOOP_BARS);
    this.element.style.setProperty("--arrows", `${this.arrows.width}px`);
    this.element.style.setProperty("--loops", `${bars * LOOP_BAR_PIXELS}px`);
    this.element.style.setProperty("--text", `${this.#longestText}ch`);
    const isProfiled = Boolean(kernel.profile?.total);
    const room = ROOM_FOR_CONTROLS[isProfiled ? "profiled" : "plain"];
    this.toggles = [
      isProfiled && this.#toggle("Counts", "the other counts", ROOM_FOR_COUNTS),
      this.controls.length > 0 && this.#toggle("Controls", "the scheduling controls", room),
    ];
    this.#measureCells();

    view.subscribe((change) => {
      if (change === "cursor") this.rows.reveal(view.selected);
      else if (change === "pointer") this.rows.select(view.selected);
      else this.rows.draw();
    });
    this.rows.on("click", (row, event) => this.#click(row, event));
    this.rows.on("pointermove", (row, event) => this.#hover(row, event));
    this.rows.sheet.addEventListener("pointerleave", () => {
      view.hover(null);
      hideTooltip();
    });
    this.rows.element.addEventListener(
      "scroll",
      () => this.rows.element.matches(":hover") && hideTooltip(),
    );
  }

  /** In characters, with its notes and label. */
  get #longestText() {
    const { kernel } = this;
    const length = (/** @type {string} */ text, /** @type {number} */ row) =>
      (kernel.notes[row] ?? []).reduce(
        (sum, [, words]) => sum + words.length + 2,
        Math.min(text.length, MAX_CHARACTERS) + (labelOf(kernel, row)?.length ?? -2) + 2,
      );
    return greatest(kernel.texts.map(length));
  }

  /**
   * Shows or hides some of the cells before the text.
   * @param {string} label
   * @param {string} what
   * @param {number} room The least window in which they are shown at first.
   */
  #toggle(label, what, room) {
    const name = label.toLowerCase();
    const show = (/** @type {boolean} */ isOn) => {
      this.element.classList.toggle(`without-${name}`, !isOn);
      this.#measureCells();
    };
    return titled(toggle("choice", label, [name, widerThan(room)], show), `Show or hide ${what}`);
  }

  #measureCells() {
    const has = (/** @type {string} */ name) => !this.element.classList.contains(`without-${name}`);
    const columns = this.columns.filter((it) => it.isHeat || has("counts"));
    const cells = [...columns, ...(has("controls") ? this.controls : [])];
    const characters = cells.reduce((sum, it) => sum + it.width, this.placeWidth);
    this.element.style.setProperty("--cells", `${characters}ch`);
  }

  /**
   * @param {number} row
   * @param {MouseEvent} event
   */
  #click(row, event) {
    const { kernel, view } = this;
    const [register, target] = [around(event, ".register"), around(event, ".target")];
    view.select(row, "pointer");
    if (target) {
      // Back returns to the branch.
      note();
      view.jump(Number(target.dataset.index));
    } else if (register) view.mark(`operand:${anchorOf(kernel, row)}:${register.dataset.index}`);
    else if (kernel.waits[row] || kernel.profile?.stalls[row] || !view.trace?.marks.has(row))
      view.mark(`wait:${anchorOf(kernel, row)}`);
  }

  /**
   * @param {number} row
   * @param {MouseEvent} event
   */
  #hover(row, event) {
    if (row !== this.view.hovered) this.view.hover(row);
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
    const label = labelOf(kernel, row);
    return element(
      "div",
      label ? "labelled" : "",
      ...cells,
      label && titled(element("span", "label last", label), label),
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
      ...this.columns.map(({ width, meaning, isHeat }, at) =>
        titled(cell(isHeat ? "count" : "count other", width, counts[at]), meaning),
      ),
      ...this.controls.map(({ heading, width }, at) =>
        cell(`control ${heading}`, width, controls[at]),
      ),
      loops,
      text,
    ];
  }
}
