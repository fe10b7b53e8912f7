// The reader's place, kept whole after the `#` of the address. Each part of a screen says here how
// its state is read and restored, so links, reloading, back and forward need no code of their own.

/**
 * `step`: a change makes a step for Back. `cursor`: it does not. `view`: nor does it, and it is
 * restored last, as what is in sight depends on all else.
 * @typedef {"step" | "cursor" | "view"} Kind
 */

/**
 * @typedef {object} Part
 * @property {string} name
 * @property {() => string | null} read `null` is the default, which the address leaves out.
 * @property {(value: string | null) => void} write
 * @property {Kind} kind
 */

/** What goes along from screen to screen: how the page looks, and the overview's state. */
const LASTING = new Set([
  ...["theme", "panel", "source", "ptx", "charts", "counts", "controls"],
  ...["panel-size", "source-size", "ptx-size", "charts-size", "map-size", "top-size"],
  ...["targets-size", "times-size", "errors", "warnings"],
  ...["arch", "family", "name", "tiles", "q", "sort", "reversed", "row", "top"],
]);
/** Browsers refuse to have their history rewritten at every key. */
const REST_MS = 120;

let place = new URLSearchParams(location.hash.slice(1));
/** Those of the whole page, and those of the screen. @type {[Part[], Part[]]} */
const parts = [[], []];
/** @type {AbortController | null} */
let life = null;
let [isRestored, wantsStep, isUnwritten, isResting] = [false, false, false, false];
let onMove = () => {};

/** The key of the kernel that is asked for. */
export const kernelKey = () => place.get("kernel");

/** Is aborted when the screen closes. */
export const screenLife = () => life?.signal;

/** Closes the screen. What is kept from now on belongs to the next. */
export function beginScreen() {
  life?.abort();
  [life, parts[1], isRestored] = [new AbortController(), [], false];
  for (const { name, write } of parts[0]) write(place.get(name));
  return life.signal;
}

/**
 * Keeps a part of the screen's state in the address, or of the page's if there is no screen yet.
 * @param {string} name
 * @param {Part["read"]} read
 * @param {Part["write"]} write Takes any text, as an address can be typed.
 * @param {Kind} kind
 */
export function keep(name, read, write, kind = "step") {
  parts[life ? 1 : 0].push({ name, read, write, kind });
  if (isRestored || !life) write(place.get(name));
}

/**
 * The same for a text that needs nothing done until all are restored.
 * @param {string} name
 * @param {Kind} [kind]
 */
export function keptText(name, kind) {
  /** @type {{ value: string | null }} */
  const kept = { value: null };
  const write = (/** @type {string | null} */ value) => {
    kept.value = value;
  };
  keep(name, () => kept.value, write, kind);
  return kept;
}

/** Shows what the address asks for. @param {() => void} [beforeViews] */
export function restore(beforeViews) {
  const isFirst = !isRestored;
  isRestored = true;
  for (const { name, read, write, kind } of parts.flat()) {
    if (kind !== "view" && (isFirst || read() !== place.get(name))) write(place.get(name));
  }
  beforeViews?.();
  for (const { name, write, kind } of parts.flat()) if (kind === "view") write(place.get(name));
  [place, wantsStep] = [present(), false];
}

/** Makes the change that is under way a step for Back, whatever its kind. */
export function branch() {
  wantsStep = true;
}

/** Brings the address up to date. That happens by itself after all that the reader does. */
export function note() {
  const now = present();
  const isStep = wantsStep || parts.flat().some((it) => it.kind === "step" && differs(it, now));
  wantsStep = false;
  if (String(now) === String(place)) return;
  if (isStep) return push(now);
  [place, isUnwritten] = [now, true];
  writeSoon();
}

/** The address of a kernel, or else of the overview. @param {string | null} key */
export function hashOf(key) {
  return spell(placeOf(key));
}

/** Goes there. @param {string | null} key */
export function go(key) {
  note();
  const next = placeOf(key);
  if (String(next) !== String(place)) push(next);
  onMove();
}

/** @param {() => void} listener Hears of links, back and forward. */
export function listen(listener) {
  onMove = listener;
}

export function reload() {
  note();
  settle();
  location.reload();
}

/** @param {string | null} key */
function placeOf(key) {
  const next = new URLSearchParams(key ? { kernel: key } : {});
  for (const [name, value] of place) if (LASTING.has(name)) next.set(name, value);
  const left = kernelKey();
  if (key) next.delete("row");
  else if (left) next.set("row", left);
  return next;
}

/** What no part keeps yet, as that of a tab that was never opened, stays as it is. */
function present() {
  const now = new URLSearchParams(place);
  for (const { name, read } of isRestored ? parts.flat() : parts[0]) {
    const value = read();
    if (value) now.set(name, value);
    else now.delete(name);
  }
  return now;
}

/** @type {(part: Part, now: URLSearchParams) => boolean} */
const differs = ({ name }, now) => now.get(name) !== place.get(name);

/** @param {URLSearchParams} place */
const spell = (place) => `#${String(place).replace(/%2C|%3A|%7E/g, decodeURIComponent)}`;

/** @param {URLSearchParams} next */
function push(next) {
  settle();
  place = next;
  record("pushState");
}

function writeSoon() {
  if (isResting || !isUnwritten) return;
  settle();
  isResting = true;
  setTimeout(() => {
    isResting = false;
    writeSoon();
  }, REST_MS);
}

function settle() {
  if (isUnwritten) record("replaceState");
}

/** @param {"pushState" | "replaceState"} how */
function record(how) {
  isUnwritten = false;
  try {
    history[how](null, "", new URL(spell(place), location.href));
  } catch {
    // In a frame, as in a notebook, the page may have no address of its own.
  }
}

addEventListener("popstate", () => {
  [place, isUnwritten] = [new URLSearchParams(location.hash.slice(1)), false];
  onMove();
});
// Followed here, since a link was made before the reader's last moves.
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(new URLSearchParams(link.getAttribute("href")?.slice(1)).get("kernel"));
});
for (const type of ["click", "dblclick", "pointerup", "wheel", "input", "keydown"]) {
  addEventListener(type, note);
}
// These do not bubble.
for (const type of ["scroll", "toggle"]) addEventListener(type, note, true);
