// The keyboard, and the dialog that lists what it does.

import { go, place } from "./address.js";
import { around, button, byId, element, fill } from "./dom.js";
import { searchBox } from "./search.js";
import { switchTheme } from "./theme.js";

/** @import { Binding, Screen } from "./types.js" */

const SYMBOLS = new Map([
  ["ArrowUp", "↑"],
  ["ArrowDown", "↓"],
  ["ArrowLeft", "←"],
  ["ArrowRight", "→"],
  ["PageUp", "PgUp"],
  ["PageDown", "PgDn"],
  ["Escape", "Esc"],
]);

/** @type {Binding} */
const BACK = [["o"], "Back to the overview", () => go({})];

const dialog = /** @type {HTMLDialogElement} */ (byId("keys"));

/** @param {() => Screen | null} current */
export function addKeys(current) {
  /** @returns {Binding[]} */
  const bindings = () => [
    ...(current()?.keys ?? []),
    [["/"], "Search", () => searchBox.select()],
    [["n", "N"], "Next or previous match", (key) => current()?.search?.step(key === "n" ? 1 : -1)],
    ...(place().has("kernel") ? [BACK] : []),
    [["t"], "Light or dark", switchTheme],
    [["?"], "This list", help],
  ];
  const help = () => showHelp(bindings(), current()?.gestures ?? []);
  byId("help").addEventListener("click", help);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

  addEventListener("keydown", (event) => {
    const isTheBrowsers = event.ctrlKey || event.metaKey || event.altKey || dialog.open;
    const isTheTargets =
      (event.target === searchBox && !/^Arrow(Up|Down)$/.test(event.key)) ||
      (event.key === "Enter" && around(event, "button, a, summary"));
    if (isTheBrowsers || isTheTargets) return;
    const key = event.key === "=" ? "+" : event.key;
    const binding = bindings().find(([keys]) => keys.includes(key));
    if (!binding) return;
    event.preventDefault();
    binding[2](key);
  });
}

/**
 * @param {Binding[]} bindings
 * @param {[string, string][]} gestures
 */
function showHelp(bindings, gestures) {
  const keys = bindings.flatMap(([keys, meaning]) => [
    element("dt", "", ...keys.map((key) => element("kbd", "", SYMBOLS.get(key) ?? key))),
    element("dd", "", meaning),
  ]);
  const pointer = gestures.flatMap(([how, meaning]) => [
    element("dt", "", how),
    element("dd", "", meaning),
  ]);
  const close = button("framed", () => dialog.close(), "Close");
  const lists = [keys, pointer].map((items) => items.length > 0 && element("dl", "", ...items));
  const caption = element("div", "caption", element("h2", "wide", "Keys"), close);
  fill(dialog, element("div", "", caption, element("div", "lists", ...lists))).showModal();
}

/**
 * The keys that move along a list.
 * @param {(rows: number) => void} move
 * @param {{ inSight: number, count: number }} list
 * @returns {Binding[]}
 */
export function listKeys(move, list) {
  return [
    [["ArrowUp", "ArrowDown"], "Up or down a row", (key) => move(key === "ArrowUp" ? -1 : 1)],
    [["PageUp", "PageDown"], "A page", (key) => move(list.inSight * (key === "PageUp" ? -1 : 1))],
    [["Home", "End"], "First or last row", (key) => move(list.count * (key === "Home" ? -1 : 1))],
  ];
}
