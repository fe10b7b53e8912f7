// Two builds of one kernel, side by side.

import { branch, note } from "../address.js";
import { button, element, pane, titled, toggle } from "../dom.js";
import { listKeys } from "../keys.js";
import { clamp, counted, greatest, grouped, nextAmong } from "../numbers.js";
import { finder } from "../search.js";
import { cell, Rows } from "../widgets/rows.js";
import { statusBadge } from "./screen.js";

/** @import { Pair } from "../documents.js" */
/** @import { Screen } from "../types.js" */

/** The rows that are shown around a change. */
const CONTEXT = 3;
const MAX_OPCODES = 40;
const SCHEDULING = ["retimed", "moved"];

/** The rows of a pair, with the runs that are alike folded. */
class Hunks {
  /** A row, or with a greater `count` a fold. @type {{ row: number, count: number }[]} */
  items = [];
  selected = 0;
  isWhole = false;
  /** Rows that the reader has asked to see. @type {Set<number>} */
  #unfolded = new Set();

  /** @param {Pair} pair */
  constructor(pair) {
    this.pair = pair;
    this.showsScheduling = pair.showsScheduling;
    const lengths = [...pair.old.places, ...pair.new.places].map((place) => place?.length ?? 0);
    this.placeWidth = greatest(lengths) + 2;
    this.rows = new Rows(0, {
      make: (index) => this.#make(this.items[index]),
      mark: (row, index) =>
        row.classList.toggle("selected", this.items[index].row === this.selected),
    });
    this.rows.on("click", (index) => {
      const { row, count } = this.items[index];
      for (let each = row; each < row + count; each++) this.#unfolded.add(each);
      if (count > 1) this.fold();
      this.select(row);
    });
    this.fold();
  }

  /** @param {number} row */
  isChanged(row) {
    const change = this.pair.changes[row] ?? "same";
    if (SCHEDULING.includes(change)) return this.showsScheduling;
    return change !== "same" && change !== "renamed";
  }

  /** The first row of each run of changes. */
  get starts() {
    return [...this.pair.changes.keys()].filter(
      (row) => this.isChanged(row) && !this.isChanged(row - 1),
    );
  }

  fold() {
    const { length } = this.pair.changes;
    const isShown = new Uint8Array(length).fill(Number(this.isWhole || this.starts.length === 0));
    for (let row = 0; row < length; row++) {
      if (this.isChanged(row)) isShown.fill(1, Math.max(0, row - CONTEXT), row + CONTEXT + 1);
      if (this.#unfolded.has(row)) isShown[row] = 1;
    }
    this.items = [];
    for (let row = 0; row < length; row++) {
      if (isShown[row] || row === 0 || isShown[row - 1]) this.items.push({ row, count: 1 });
      else this.items[this.items.length - 1].count++;
    }
    this.rows.reset(this.items.length);
  }

  get #index() {
    return this.items.findLastIndex((item) => item.row <= this.selected);
  }

  /** @param {number} row */
  select(row) {
    this.selected = clamp(row, 0, this.pair.changes.length - 1);
    if (this.items[this.#index]?.count > 1) {
      for (let near = -CONTEXT; near <= CONTEXT; near++) this.#unfolded.add(this.selected + near);
      this.fold();
    }
    note({ at: String(this.selected) });
    this.rows.reveal(this.#index);
  }

  /** @param {number} step Over the rows that are shown. */
  move(step) {
    const shown = this.items.filter((item) => item.count === 1).map((item) => item.row);
    this.select(shown[clamp(shown.indexOf(this.selected) + step, 0, shown.length - 1)] ?? 0);
  }

  /** @param {{ row: number, count: number }} item */
  #make({ row, count }) {
    const { pair } = this;
    if (count > 1) {
      const changes = pair.changes.slice(row, row + count);
      const retimed = changes.filter((change) => SCHEDULING.includes(change)).length;
      const but = retimed > 0 ? `, ${grouped(retimed)} of them rescheduled` : "";
      return element("div", "fold", `${counted(count, "instruction")} alike${but}`);
    }
    const isChanged = this.isChanged(row);
    const isMinor = SCHEDULING.includes(pair.changes[row]);
    const halves = [pair.old, pair.new].map(({ places, texts }, side) => {
      const [text, other] = [texts[row], [pair.new, pair.old][side].texts[row]];
      if (text === null) return element("span", "half absent");
      const [tone, sign] = isMinor
        ? ["changed", "~"]
        : [
            ["removed", "−"],
            ["added", "+"],
          ][side];
      const words = isChanged && other !== null ? differing(text, other) : [text];
      return element(
        "span",
        `half ${isChanged ? tone : ""}`,
        cell("faint", this.placeWidth, places[row]),
        cell("sign", 2, isChanged && sign),
        titled(element("span", "text", ...words), text),
      );
    });
    const remark = [pair.lines[row], isChanged && pair.remarks[row]].filter(Boolean).join("  ");
    return element("div", "", ...halves, titled(element("span", "text faint", remark), remark));
  }
}

/**
 * A text, with the words that another lacks marked.
 * @param {string} text
 * @param {string} other
 */
function differing(text, other) {
  const others = new Set(other.split(/(\w+)/));
  return text
    .split(/(\w+)/)
    .map((word, at) => (at % 2 && !others.has(word) ? element("mark", "", word) : word));
}

/**
 * @param {Pair} pair
 * @param {(row: number) => void} jump
 */
function summary(pair, jump) {
  const opcodes = pair.opcodes.slice(0, MAX_OPCODES).map(([opcode, change]) => {
    const [tone, sign] = change > 0 ? ["added", "+"] : ["removed", "−"];
    return element("span", `badge ${tone}`, `${sign}${grouped(Math.abs(change))} ${opcode}`);
  });
  const groups = pair.groups.map(({ what, count, row, at, text }) => {
    const code = at && element("code", "", element("b", "", at), " ", text);
    return button(
      "evidence",
      () => jump(row),
      element("span", "", `${grouped(count)} × ${what}`),
      code,
    );
  });
  const more = (/** @type {number} */ count) =>
    count > 0 && element("p", "faint", `${grouped(count)} more`);
  const body = element(
    "div",
    "scroller cards",
    pair.verdict && element("p", "card verdict", pair.verdict),
    element("p", "opcodes", ...opcodes),
    more(pair.opcodes.length - MAX_OPCODES),
    ...groups,
    more(pair.moreGroups),
    groups.length === 0 && element("p", "faint", "No instruction does anything else."),
  );
  return pane("side", [element("h2", "", "What changed")], body);
}

/**
 * @param {Pair} pair
 * @returns {Screen}
 */
export function pairScreen(pair) {
  const hunks = new Hunks(pair);
  const step = (/** @type {number} */ by) =>
    hunks.select(nextAmong(hunks.starts, hunks.selected, by) ?? 0);
  /** @type {(label: string, setting: "isWhole" | "showsScheduling") => HTMLElement} */
  const option = (label, setting) =>
    toggle("choice", label, hunks[setting], (isOn) => {
      hunks[setting] = isOn;
      hunks.fold();
      hunks.select(hunks.selected);
    });
  const doubt =
    pair.unknown > 0 && `${counted(pair.unknown, "unknown instruction")}, compared by text`;
  const facts = element(
    "div",
    "facts",
    statusBadge(pair.status),
    ...[pair.target, ...pair.facts].map((fact) => element("span", "fact", fact)),
    doubt && element("span", "fact worse", doubt),
    element("span", "wide"),
    element(
      "span",
      "choices",
      option("Scheduling", "showsScheduling"),
      option("All rows", "isWhole"),
    ),
    button("framed", () => step(-1), "Previous change"),
    button("framed", () => step(1), "Next change"),
  );
  const side = summary(pair, (row) => {
    branch();
    hunks.select(row);
  });
  const head = ["Old", "New", "Source"].map((heading) => element("h2", "", heading));
  const code = pane("hunks code", head, hunks.rows.element);
  const texts = () =>
    pair.changes.map(
      (_, row) =>
        `${pair.old.texts[row] ?? ""} ${pair.new.texts[row] ?? ""} ${pair.lines[row] ?? ""}`,
    );
  return {
    element: element("div", "screen", facts, element("div", "beside", side, code)),
    crumb: pair.name,
    search: finder(
      "Find in the code",
      texts,
      () => hunks.selected,
      (row) => hunks.select(row),
    ),
    keys: [
      ...listKeys((rows) => hunks.move(rows), hunks.rows),
      [["]", "["], "Next or previous change", (key) => step(key === "]" ? 1 : -1)],
    ],
    gestures: [["Click a fold", "Show its instructions"]],
    follow: (place) =>
      hunks.select(Number.parseInt(place.get("at") ?? `${hunks.starts[0]}`, 10) || 0),
  };
}
