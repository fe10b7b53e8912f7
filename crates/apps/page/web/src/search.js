// The search box in the header. Each screen says what it looks through.

import { branch, keep } from "./address.js";
import { byId } from "./dom.js";
import { grouped, nextAmong } from "./numbers.js";

/** @import { Screen, Search } from "./types.js" */

export const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/** All that is typed at one go is one step for Back. */
let isTyping = false;

/** @param {() => Screen | null} current */
export function addSearch(current) {
  searchBox.addEventListener("input", () => {
    if (!isTyping) branch();
    isTyping = true;
    current()?.search?.find(searchBox.value);
  });
  searchBox.addEventListener("blur", () => {
    isTyping = false;
  });
  searchBox.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    // The browser would empty it.
    event.preventDefault();
    const screen = current();
    searchBox.blur();
    screen?.list?.focus({ preventScroll: true });
    if (event.key === "Escape") return;
    if (event.shiftKey) screen?.search?.step(-1);
    else screen?.search?.accept();
  });
}

/** Gives the box to a new screen. @param {Search} [search] */
export function useSearch(search) {
  searchBox.value = "";
  searchBox.hidden = !search;
  showMatches("", 0, -1);
  if (!search) return;
  searchBox.placeholder = `${search.hint} ( / )`;
  const write = (/** @type {string | null} */ text) => {
    [searchBox.value, isTyping] = [text ?? "", false];
    search.restore(searchBox.value);
  };
  keep(search.name, () => searchBox.value || null, write, "cursor");
}

/**
 * @param {string} text What was looked for.
 * @param {number} count
 * @param {number} index Of the match that is shown, or -1.
 */
export function showMatches(text, count, index) {
  const which = index < 0 ? "" : `${grouped(index + 1)} of `;
  const found = count > 0 ? `${which}${grouped(count)}` : "no match";
  byId("matches").textContent = text.trim() && found;
}

/**
 * Tests whether a text has every word of a search, in any case.
 * @param {string} search
 */
export function matcher(search) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {string} */ text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/**
 * Returns what gives the numbers of the texts that a search finds.
 * @param {() => string[]} makeTexts Is called once, and only when something is looked for.
 */
export function searchable(makeTexts) {
  /** @type {string[] | undefined} */
  let texts;
  return (/** @type {string} */ search) => {
    if (!search.trim()) return [];
    texts ??= makeTexts();
    const isMatch = matcher(search);
    return texts.flatMap((text, at) => (isMatch(text) ? at : []));
  };
}

/**
 * Things that have numbers.
 * @typedef {object} Findable
 * @property {(search: string) => number[]} mark Marks those that match, and returns them in order.
 * @property {() => number} selected
 * @property {(number: number) => void} select
 */

/**
 * A search that steps through them from the selected one. `count` is for when that has changed, and
 * `refresh` for when they have.
 * @param {string} hint
 * @param {Findable} things
 */
export function finder(hint, { mark, selected, select }) {
  /** @type {number[]} */
  let found = [];
  let search = "";
  const count = () => showMatches(search, found.length, found.indexOf(selected()));
  const restore = (/** @type {string} */ text) => {
    [search, found] = [text, mark(text)];
    count();
  };
  const step = (/** @type {number} */ by) => {
    const next = nextAmong(found, selected(), by);
    if (next !== undefined) select(next);
    count();
  };
  const accept = () => (found.includes(selected()) ? select(selected()) : step(1));
  const find = (/** @type {string} */ text) => {
    restore(text);
    accept();
  };
  return { name: "find", hint, restore, find, accept, step, count, refresh: () => restore(search) };
}
