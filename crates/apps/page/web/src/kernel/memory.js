// The accesses to shared and global memory, with the lanes of the selected one drawn.

import { button, element, fill } from "../dom.js";
import { counted, nextAmong, sentence } from "../numbers.js";
import { scroller } from "../widgets/scroll.js";
import { splitter } from "../widgets/splitter.js";
import { lanes } from "./lanes.js";
import { related } from "./traces.js";

/** @import { Accesses, AccessKind, Kernel } from "../documents.js" */
/** @import { Leads, View } from "./view.js" */

/** @param {AccessKind} kind */
const cost = ({ cost, isFinding }) => element("span", isFinding ? "excess" : "", cost);

/**
 * The accesses of a row. A copy has two.
 * @param {Accesses} accesses
 * @param {number} row
 */
const accessesAt = ({ all }, row) => all.filter(([own]) => own === row);

/**
 * What a row's accesses cost, for the line under the listing.
 * @param {Kernel} kernel
 * @param {number} row
 */
export function costsAt({ accesses }, row) {
  if (!accesses) return [];
  const kinds = accessesAt(accesses, row).map(([, kind]) => accesses.kinds[kind]);
  return kinds.map((kind) => element("span", "access", cost(kind), `: ${kind.pattern}`));
}

/**
 * @param {Accesses} accesses
 * @param {View} view
 */
export function memory(accesses, view) {
  const { all, kinds, pictures, notes } = accesses;
  /** @type {number[][]} */
  const rowsOf = kinds.map(() => []);
  for (const [row, kind] of all) rowsOf[kind].push(row);
  const leads = view.leads("memory");
  const items = kinds.map((kind, at) => item(kind, rowsOf[at], view, leads));
  const drawn = scroller("lanes", "drawn");
  const show = () => {
    const own = accessesAt(accesses, view.selected);
    const cards = own.map(([, at, picture]) =>
      card(kinds[at], picture === null ? null : lanes(pictures[picture])),
    );
    fill(
      drawn,
      ...cards,
      !own.length && element("p", "faint", "Select an access to see its lanes."),
    );
    for (const [at, each] of items.entries()) {
      each.ariaPressed = String(own.some(([, kind]) => kind === at));
    }
  };
  view.subscribe((change) => change === "selection" && show());
  show();
  const list = scroller(
    "memory",
    "cards",
    element("div", "card", ...items),
    ...notes.map((note) => element("p", "faint", sentence(note))),
  );
  return element("div", "memory", drawn, splitter("lanes", drawn), list);
}

/**
 * @param {AccessKind} kind
 * @param {number[]} rows
 * @param {View} view
 * @param {Leads} leads
 */
function item(kind, rows, view, leads) {
  const show = leads(
    () => related(kind.opcode, counted(rows.length, "instruction"), rows),
    () => (rows.includes(view.selected) ? nextAmong(rows, view.selected, 1) : rows[0]),
  );
  const name = `${rows.length > 1 ? `${rows.length} × ` : ""}${kind.opcode}`;
  const place = element("code", "", element("b", "", name), " ", kind.line);
  return button("evidence", show, place, cost(kind));
}

/**
 * @param {AccessKind} kind
 * @param {Element | null} picture
 */
function card(kind, picture) {
  return element(
    "article",
    "card",
    element("h3", "", cost(kind)),
    element("p", "", sentence(kind.pattern)),
    picture,
    ...kind.basis.map((text) => element("p", "faint", sentence(text))),
  );
}
