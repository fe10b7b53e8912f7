// The keyboard, and the dialog that lists what it does.

import { go, kernelKey } from "./address.js";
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
  ["Shift+ArrowLeft", "Shift ←"],
  ["Shift+ArrowRight", "Shift →"],
]);

const CONTROLS = "button, a, summary";
const SCROLL_KEYS = /^(Arrow|Page|Home|End)/;
const SIDEWAYS_PIXELS = 120;

/** @type {Binding} */
const BACK = [["o"], "Back to the overview", () => go(null)];

const dialog = /** @type {HTMLDialogElement} */ (byId("keys"));

/** @param {() => Screen | null} current */
export function addKeys(current) {
  /** @returns {Binding[]} */
  const bindings = () => [
    ...(current()?.keys ?? []),
    [["/"], "Search", () => searchBox.select()],
    [["n", "N"], "Next or previous match", (key) => current()?.search?.step(key === "n" ? 1 : -1)],
    ...(kernelKey() ? [BACK] : []),
    [["t"], "Light or dark", switchTheme],
    [["?"], "This list", help],
  ];
  const help = () => showHelp(bindings(), current()?.gestures ?? []);
  byId("help").addEventListener("click", help);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

  // A control keeps the focus only for a reader who has come to it by Tab, and until another key is
  // used. Otherwise Enter would fire it again.
  const focusList = () => current()?.list?.focus({ preventScroll: true });
  addEventListener("mousedown", (event) => {
    if (dialog.open || !around(event, `${CONTROLS}, .splitter`)) return;
    event.preventDefault();
    getSelection()?.removeAllRanges();
    focusList();
  });
  addEventListener("click", (event) => around(event, ".row") && focusList());

  // On the document, so that the address hears of a key after this has.
  document.addEventListener("keydown", (event) => {
    const { target, shiftKey } = event;
    const isTheBrowsers = event.ctrlKey || event.metaKey || event.altKey || dialog.open;
    const scrollsItself =
      target !== current()?.list && target === around(event, "[tabindex='0']:not(button)");
    const isTheTargets =
      event.defaultPrevented ||
      (target === searchBox && !/^Arrow(Up|Down)$/.test(event.key)) ||
      (event.key === "Enter" && around(event, CONTROLS)) ||
      (SCROLL_KEYS.test(event.key) && scrollsItself);
    if (isTheBrowsers || isTheTargets) return;
    const key = event.key === "=" ? "+" : event.key;
    const wanted = shiftKey && /^Arrow(Left|Right)$/.test(key) ? `Shift+${key}` : key;
    const binding = bindings().find(([keys]) => keys.includes(wanted));
    if (!binding) return;
    event.preventDefault();
    if (target !== searchBox && !["t", "?"].includes(key)) focusList();
    binding[2](wanted);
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
 * @param {import("./widgets/rows.js").Rows} list
 * @returns {Binding[]}
 */
export function listKeys(move, list) {
  return [
    [["ArrowUp", "ArrowDown"], "Up or down a row", (key) => move(key === "ArrowUp" ? -1 : 1)],
    [["PageUp", "PageDown"], "A page", (key) => move(list.inSight * (key === "PageUp" ? -1 : 1))],
    [["Home", "End"], "First or last row", (key) => move(list.count * (key === "Home" ? -1 : 1))],
    [
      ["Shift+ArrowLeft", "Shift+ArrowRight"],
      "Scroll sideways",
      (key) => list.element.scrollBy(key.endsWith("Left") ? -SIDEWAYS_PIXELS : SIDEWAYS_PIXELS, 0),
    ],
  ];
}
