// The overview: all kernels, their architectures and their sizes.

import { go, keptText, screenLife } from "../address.js";
import { isServed } from "../data.js";
import { bar, button, element, fill, pane, titled } from "../dom.js";
import { counted, greatest, grouped, size } from "../numbers.js";
import { heldNotice } from "../widgets/notices.js";
import { scroller } from "../widgets/scroll.js";
import { splitter } from "../widgets/splitter.js";
import { Table } from "../widgets/table.js";
import { columns } from "./columns.js";
import { libraryNotice } from "./library.js";
import { bytesOf, instanceOf, treemap } from "./treemap.js";

/** @import { Row, Screen } from "../types.js" */
/** @import { Library } from "./library.js" */

/** While rows arrive. A click needs its row to stay from press to release. */
const REFRESH_MS = 600;

/**
 * @param {Library} library
 * @returns {Screen}
 */
export function overviewScreen(library) {
  const [facts, targets] = [element("div", "facts"), scroller("targets", "")];
  const filters = { arch: keptText("arch"), family: keptText("family"), name: keptText("name") };
  const { arch, family, name } = filters;
  /** @type {(filter: { value: string | null }, value: string | null) => void} */
  const narrow = (filter, value) => {
    filter.value = value;
    sizes.rewind();
    table.rearrange();
  };
  const sizes = treemap(library, (level, value) =>
    level ? narrow(filters[level], value) : go(value),
  );
  const isProfiled = library.rows.some((row) => row.launches !== null);
  // Findings that are still coming would move the rows from under the pointer.
  const worst = isServed ? "Spills" : "Findings";
  const isWanted = (/** @type {Row} */ row) =>
    row.target === (arch.value ?? row.target) &&
    row.family === (family.value ?? row.family) &&
    (!name.value || instanceOf(row) === name.value);
  const chip = (/** @type {{ value: string | null }} */ filter) => {
    const label = filter === name ? library.rows.find(isWanted)?.name : null;
    const made = button("chip", () => narrow(filter, null), label ?? filter.value);
    return filter.value && titled(made, "Show all");
  };
  const table = new Table({
    columns: () => columns(library),
    order: isProfiled ? "Time" : worst,
    items: () => library.rows.filter(isWanted),
    symbols: (row) => row.selector.symbol,
    isHeld: (row) => library.holds(row),
    onChange: (shown) => {
      fill(
        facts,
        ...totals(library, shown),
        ...Object.values(filters).map(chip),
        progress(library),
      );
      const focused = [...targets.children].indexOf(document.activeElement ?? targets);
      const buttons = architectures(library.rows, arch.value, (value) => narrow(arch, value));
      fill(targets, ...buttons);
      buttons[focused]?.focus();
      sizes.show(shown);
    },
  });
  onNews(library, () => table.refresh());

  const notices = [
    heldNotice(library.held?.size ?? Infinity, library.rows.length),
    libraryNotice(library),
  ];
  const covered = pane("targets", [element("h2", "", "Architectures")], targets);
  const top = element("div", "top split", covered, splitter("targets", covered), sizes.element);
  const both = element("div", "split down", top, splitter("top", top), table.element);
  return {
    element: element("div", "screen overview", facts, ...notices, both),
    list: table.rows.element,
    search: table.search,
    keys: table.keys,
    gestures: [
      ["Click a heading", "Sort by it; again to reverse"],
      ["Click an architecture or a tile", "Show only its kernels"],
      ["Drag between panes", "Resize them"],
    ],
    restored: () => table.refresh(),
  };
}

/**
 * Calls back when the library knows more, but seldom, and not while a button is down.
 * @param {Library} library
 * @param {() => void} refresh
 */
function onNews(library, refresh) {
  const signal = screenLife();
  let [isDue, last] = [false, -Infinity];
  const attempt = () => {
    if (document.querySelector("main:active")) setTimeout(attempt, REFRESH_MS);
    else if (!signal?.aborted) {
      refresh();
      [isDue, last] = [false, performance.now()];
    }
  };
  const onChange = () => {
    // Findings that the screen is waiting for are shown as they come.
    const pause = library.isListed && document.querySelector(".waiting") ? 0 : REFRESH_MS;
    if (!isDue) setTimeout(attempt, Math.max(0, last + pause - performance.now()));
    isDue = true;
  };
  library.addEventListener("change", onChange, { signal });
}

/**
 * @param {Library} library
 * @param {Row[]} shown
 */
function totals({ rows }, shown) {
  const part = shown.length < rows.length ? `${grouped(shown.length)} of ` : "";
  const [bytes, spilling] = [bytesOf(shown), shown.filter((row) => row.spills?.[0]).length];
  return [
    element("b", "fact", part + counted(rows.length, "kernel")),
    bytes > 0 && element("span", "fact", `${size(bytes)} of code`),
    spilling > 0 && element("span", "fact", `${grouped(spilling)} with spills`),
  ];
}

/** @param {Library} library */
function progress({ explained, isListed, isExplained, failure }) {
  if (isExplained && !failure) return null;
  const stage = isListed ? `Findings for ${grouped(explained)} so far…` : "Still listing…";
  return element("span", isListed ? "progress" : "progress unlisted", failure?.message ?? stage);
}

/**
 * @param {Row[]} rows
 * @param {string | null} chosen
 * @param {(arch: string | null) => void} onChoice
 */
function architectures(rows, chosen, onChoice) {
  const groups = [...Map.groupBy(rows, (row) => row.target)];
  groups.sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
  const most = greatest(groups.map(([, own]) => bytesOf(own)));
  return groups.map(([target, own]) => {
    const bytes = bytesOf(own);
    const made = button(
      "tally",
      () => onChoice(target === chosen ? null : target),
      element("span", "name", target),
      element("span", "number faint", counted(own.length, "kernel")),
      element("span", "number", bytes > 0 ? size(bytes) : "–"),
      bar("", bytes / (most || 1)),
    );
    made.ariaPressed = String(target === chosen);
    return made;
  });
}
