// The overview: all kernels, their architectures and their sizes.

import { branch, go, note, place } from "../address.js";
import { isServed } from "../data.js";
import { bar, button, element, fill, pane, titled } from "../dom.js";
import { counted, greatest, grouped, size } from "../numbers.js";
import { errorsNotice, heldNotice } from "../widgets/notices.js";
import { Table } from "../widgets/table.js";
import { columns } from "./columns.js";
import { treemap } from "./treemap.js";

/** @import { Row, Screen } from "../types.js" */
/** @import { Library } from "./library.js" */

/** While rows arrive. A click needs its row to stay from press to release. */
const REFRESH_MS = 600;

/**
 * @param {Library} library
 * @param {AbortSignal} signal
 * @returns {Screen}
 */
export function overviewScreen(library, signal) {
  const [facts, notices] = [element("div", "facts"), element("div", "notices")];
  const targets = element("div", "scroller");
  const opens = (/** @type {Row} */ row) => library.held?.has(row.key) ?? true;
  /** @type {(name: "arch" | "family", value: string | null) => void} */
  const narrow = (name, value) => {
    branch();
    note({ [name]: value });
    table.refresh();
  };
  const sizes = treemap(
    (family) => narrow("family", family),
    (row) => go({ kernel: row.key }),
  );
  const isProfiled = library.rows.some((row) => row.launches !== null);
  // Findings that are still coming would move the rows from under the pointer.
  const worst = isServed ? "Spills" : "Findings";
  const table = new Table({
    columns: columns(() => library.hasManyFiles, library.rows),
    order: isProfiled ? "Time" : worst,
    items: () => {
      const [arch, family] = [place().get("arch"), place().get("family")];
      const isWanted = (/** @type {Row} */ row) =>
        (!arch || row.target === arch) && (!family || row.family === family);
      return library.rows.filter(isWanted);
    },
    text: (row) => `${row.name} ${row.target} ${row.file} ${row.findings?.first ?? ""}`,
    opens,
    onChange: (shown) => {
      const chips = /** @type {const} */ (["arch", "family"]).map((name) => {
        const value = place().get(name);
        return (
          value &&
          titled(
            button("chip", () => narrow(name, null), value),
            "Show all",
          )
        );
      });
      fill(facts, ...totals(library, shown), ...chips, progress(library));
      fill(targets, ...architectures(library.rows, (arch) => narrow("arch", arch)));
      sizes.show(shown);
    },
  });

  let errorsShown = -1;
  const showNotices = () => {
    if (errorsShown === library.errors.length) return;
    errorsShown = library.errors.length;
    const held = heldNotice(library.held?.size ?? Infinity, library.rows.length, true);
    fill(notices, held, errorsNotice(library.errors));
  };
  showNotices();
  onNews(library, signal, () => {
    showNotices();
    table.refresh();
  });

  const covered = pane("targets", [element("h2", "", "Architectures")], targets);
  const top = element("div", "top", covered, sizes.element);
  return {
    element: element("div", "screen overview", facts, notices, top, table.element),
    search: table.search,
    keys: table.keys,
    gestures: [
      ["Click a heading", "Sort by it; again to reverse"],
      ["Click an architecture or a tile", "Show only its kernels"],
    ],
    follow: (place) => table.follow(place),
  };
}

/**
 * Calls back when the library knows more, but seldom, and not while a button is down.
 * @param {Library} library
 * @param {AbortSignal} signal
 * @param {() => void} refresh
 */
function onNews(library, signal, refresh) {
  let [isDue, last] = [false, -Infinity];
  const attempt = () => {
    if (document.querySelector("main:active")) setTimeout(attempt, REFRESH_MS);
    else if (!signal.aborted) {
      refresh();
      [isDue, last] = [false, performance.now()];
    }
  };
  const onChange = () => {
    if (!isDue) setTimeout(attempt, Math.max(0, last + REFRESH_MS - performance.now()));
    isDue = true;
  };
  library.addEventListener("change", onChange, { signal });
}

/** @param {Row[]} rows */
function bytesOf(rows) {
  return rows.reduce((sum, row) => sum + (row.bytes ?? 0), 0);
}

/**
 * @param {Library} library
 * @param {Row[]} shown
 */
function totals({ rows }, shown) {
  const part = shown.length < rows.length ? `${grouped(shown.length)} of ` : "";
  const [bytes, spilling] = [bytesOf(shown), shown.filter((row) => row.spills).length];
  return [
    element("b", "fact", part + counted(rows.length, "kernel")),
    bytes > 0 && element("span", "fact", `${size(bytes)} of code`),
    spilling > 0 && element("span", "fact", `${grouped(spilling)} with spills`),
  ];
}

/** @param {Library} library */
function progress({ rows, explained, isListed, failure }) {
  if (isListed && explained === rows.length) return null;
  const stage = isListed ? `Findings for ${grouped(explained)} so far…` : "Still listing…";
  return element("span", isListed ? "progress" : "progress unlisted", failure?.message ?? stage);
}

/**
 * @param {Row[]} rows
 * @param {(arch: string | null) => void} onChoice
 */
function architectures(rows, onChoice) {
  const groups = [...Map.groupBy(rows, (row) => row.target)];
  groups.sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
  const [most, chosen] = [greatest(groups.map(([, own]) => bytesOf(own))), place().get("arch")];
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
