// The gap between two panes, which is dragged to size one of them.

import { keep } from "../address.js";
import { element, titled } from "../dom.js";
import { clamp } from "../numbers.js";

/** Sizes are in hundredths of the window. The style sheet has the usual ones, and the direction. */
const [LEAST, MOST] = [5, 80];
const KEY_PIXELS = 24;

/** @type {Record<string, number>} */
const KEYS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/**
 * @param {string} name
 * @param {HTMLElement | null} pane
 * @param {"after" | "before"} side That of the pane on which the splitter lies.
 */
export function splitter(name, pane, side = "after") {
  if (!pane) return null;
  const made = titled(element("div", `splitter ${side}`), "Drag to resize; double-click to reset");
  Object.assign(made, { role: "separator", tabIndex: 0, ariaLabel: `Size of the ${name}` });
  const isUpright = () => made.offsetHeight > made.offsetWidth;
  const pixels = () => (isUpright() ? pane.offsetWidth : pane.offsetHeight);
  const along = (/** @type {MouseEvent} */ event) => (isUpright() ? event.x : event.y);
  const resize = (/** @type {string | number | null} */ wanted) => {
    const size = Number(wanted)
      ? String(Number(clamp(Number(wanted), LEAST, MOST).toFixed(1)))
      : "";
    pane.style.setProperty("--size", size);
    made.ariaValueNow = size || null;
  };
  /** @type {(from: number, by: number) => void} */
  const move = (from, by) => {
    const wanted = Math.max(1, from + (side === "after" ? by : -by));
    resize((100 * wanted) / (isUpright() ? innerWidth : innerHeight));
  };

  let drag = { from: 0, at: 0 };
  made.addEventListener("pointerdown", (event) => {
    drag = { from: pixels(), at: along(event) };
    made.setPointerCapture(event.pointerId);
  });
  made.addEventListener("pointermove", (event) => {
    if (made.hasPointerCapture(event.pointerId)) move(drag.from, along(event) - drag.at);
  });
  made.addEventListener("dblclick", () => resize(null));
  made.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(pixels(), KEYS[event.key] * KEY_PIXELS);
  });
  keep(`${name}-size`, () => pane.style.getPropertyValue("--size") || null, resize, "cursor");
  return made;
}
