// Two builds of one kernel, side by side.

import { branch } from "../address.js";
import { button, element, fill, pane } from "../dom.js";
import { listKeys } from "../keys.js";
import { counted, grouped, nextAmong } from "../numbers.js";
import { finder, searchable } from "../search.js";
import { scroller } from "../widgets/scroll.js";
import { splitter } from "../widgets/splitter.js";
import { paneToggle, toggle } from "../widgets/switches.js";
import { Hunks } from "./hunks.js";
import { statusBadge } from "./screen.js";

/** @import { Pair } from "../documents.js" */
/** @import { Child } from "../dom.js" */
/** @import { Screen } from "../types.js" */

const MAX_OPCODES = 40;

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
  const body = scroller(
    "changes",
    "cards",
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
 * The parts of a row in full: the old instruction, the new one, and what is said of them.
 * @param {Pair} pair
 * @param {number} row
 */
function partsOf(pair, row) {
  const sides = [pair.old, pair.new].map(({ places, texts }) => [places[row], texts[row]]);
  return [...sides, [pair.lines[row], pair.remarks[row]]].map((it) =>
    it.filter(Boolean).join("  "),
  );
}

/**
 * @param {Pair} pair
 * @param {Child} notice
 * @returns {Screen}
 */
export function pairScreen(pair, notice) {
  const detail = element("section", "detail pair");
  detail.tabIndex = 0;
  const describe = () => {
    const [old, now, remark] = partsOf(pair, hunks.selected);
    const lines = [old && `Old ${old}`, now && `New ${now}`].map(
      (it) => it && element("code", "", it),
    );
    fill(detail, ...lines, element("span", "faint", remark));
    search.count();
  };
  const hunks = new Hunks(pair, describe);
  const findRows = searchable(() => pair.changes.map((_, row) => partsOf(pair, row).join(" ")));
  const search = finder("Find in the code", {
    mark: (text) => {
      hunks.found = new Set(findRows(text));
      hunks.rows.draw();
      return [...hunks.found];
    },
    selected: () => hunks.selected,
    select: (row) => hunks.select(row),
  });
  const step = (/** @type {number} */ by) =>
    hunks.select(nextAmong(hunks.starts, hunks.selected, by) ?? 0);
  /** @type {(label: string, name: string, setting: "isWhole" | "showsScheduling") => HTMLElement} */
  const option = (label, name, setting) => {
    const made = toggle("choice", label, [name, hunks[setting]], (isOn) => {
      hunks[setting] = isOn;
    });
    made.addEventListener("click", () => hunks.restore());
    return made;
  };
  const side = summary(pair, (row) => {
    branch();
    hunks.select(row);
  });
  const doubt =
    pair.unknown > 0 && `${counted(pair.unknown, "unknown instruction")}, compared by text`;
  const facts = element(
    "div",
    "facts",
    element(
      "div",
      "flowing",
      statusBadge(pair.status),
      ...[pair.target, ...pair.facts].map((fact) => element("span", "fact", fact)),
      doubt && element("span", "fact worse", doubt),
    ),
    element(
      "span",
      "choices",
      paneToggle("Panel", side, true),
      option("Scheduling", "scheduling", "showsScheduling"),
      option("All rows", "all", "isWhole"),
    ),
    button("framed", () => step(-1), "Previous change"),
    button("framed", () => step(1), "Next change"),
  );
  const code = element(
    "div",
    "stack",
    element("section", "hunks code", hunks.rows.element),
    detail,
  );
  const both = element("div", "split", side, splitter("panel", side), code);
  return {
    element: element("div", "screen changes", facts, notice, both),
    crumb: pair.name,
    list: hunks.rows.element,
    search,
    keys: [
      ...listKeys((rows) => hunks.move(rows), hunks.rows),
      [["]", "["], "Next or previous change", (key) => step(key === "]" ? 1 : -1)],
      [["Enter"], "Open the fold", () => hunks.open()],
    ],
    gestures: [["Click a fold", "Show its instructions"]],
    restored: () => hunks.restore(),
  };
}
