// The reader's place, kept after the `#` of the address: links, back and forward all use it.

/** @typedef {Record<string, string | null>} Changes A `null` takes a name out. */

/** Browsers refuse to have their history rewritten at every key. */
const SETTLE_MS = 150;

/** @type {{ hash: string, timer: number } | null} */
let pending = null;
let onMove = () => {};

export function place() {
  return new URLSearchParams((pending?.hash ?? location.hash).slice(1));
}

/**
 * @param {Changes} changes
 * @param {URLSearchParams} base
 */
export function hashOf(changes, base = new URLSearchParams()) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) base.set(name, value);
    else base.delete(name);
  }
  return `#${base}`;
}

/**
 * Notes where the reader has gone, with no step for Back.
 * @param {Changes} changes
 */
export function note(changes) {
  const hash = hashOf(changes, place());
  forget();
  pending = { hash, timer: setTimeout(settle, SETTLE_MS) };
}

/** Makes Back return to the place as it is now. What is noted next is a new step. */
export function branch() {
  settle();
  write("pushState", location.hash || "#");
}

/**
 * Goes to another screen.
 * @param {Changes} changes
 */
export function go(changes) {
  settle();
  location.hash = hashOf(changes);
}

/** @param {() => void} listener Hears of links, back and forward. */
export function listen(listener) {
  onMove = listener;
}

function forget() {
  clearTimeout(pending?.timer);
  pending = null;
}

function settle() {
  if (pending) write("replaceState", pending.hash);
  forget();
}

/**
 * @param {"pushState" | "replaceState"} how
 * @param {string} hash
 */
function write(how, hash) {
  try {
    history[how](null, "", hash);
  } catch {
    // In a frame, as in a notebook, the page has no address of its own.
  }
}

addEventListener("popstate", () => {
  forget();
  onMove();
});
// Followed here, since in a frame without an address a link would lead to the frame's host.
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  settle();
  location.hash = link.getAttribute("href") ?? "";
});
