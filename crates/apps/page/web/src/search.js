// The search box in the header. Each screen says what it looks through.

import { byId } from "./dom.js";
import { grouped } from "./numbers.js";

/** @import { Screen } from "./types.js" */

export const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/** @param {() => Screen | null} current */
export function addSearch(current) {
  searchBox.addEventListener("input", () => current()?.search?.find(searchBox.value));
  searchBox.addEventListener("keydown", (event) => {
    if (event.key === "Enter") current()?.search?.step(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    // The browser would empty it.
    event.preventDefault();
    searchBox.blur();
  });
}

/** @param {Screen | null} screen */
export function resetSearch(screen) {
  searchBox.value = "";
  searchBox.hidden = !screen?.search;
  searchBox.placeholder = `${screen?.search?.hint} ( / )`;
  showMatches("", 0, -1);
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
 * A search that steps through numbered things.
 * @param {string} hint
 * @param {() => string[]} texts One for each.
 * @param {(found: number[]) => number} onFound Returns the one to go on from.
 * @param {(index: number) => void} show
 */
export function finder(hint, texts, onFound, show) {
  /** @type {number[]} */
  let found = [];
  let [search, at] = ["", -1];
  const goTo = (/** @type {number} */ wanted) => {
    at = found.length > 0 ? (wanted + found.length) % found.length : -1;
    showMatches(search, found.length, at);
    if (at >= 0) show(found[at]);
  };
  const find = (/** @type {string} */ text) => {
    const isMatch = matcher(text);
    search = text;
    found = text.trim() ? texts().flatMap((each, index) => (isMatch(each) ? index : [])) : [];
    const from = onFound(found);
    const ahead = found.findIndex((index) => index >= from);
    goTo(Math.max(0, ahead));
  };
  return { hint, find, step: (/** @type {number} */ step) => goTo(at + step) };
}
