// The header's buttons, and the keys.

import { byId, grouped } from "./dom.js";
import { forgetColours } from "./plot.js";

/** @import { Listing } from "./listing.js" */
/** @import { View } from "./view.js" */

const ZOOM_STEP = 2;
/** Of the view's width. */
const PAN_STEP = 0.2;

/** @param {View} view */
export function addZoomButtons(view) {
  byId("zoom-in").addEventListener("click", () => view.zoom(ZOOM_STEP));
  byId("zoom-out").addEventListener("click", () => view.zoom(1 / ZOOM_STEP));
  byId("reset").addEventListener("click", () => view.reset());
  const describe = () => {
    const all = `${grouped(view.rows)} ${view.rows === 1 ? "row" : "rows"}`;
    const part = `x = ${grouped(view.rowAt(0))} to ${grouped(view.rowAt(1))} of `;
    byId("range").textContent = view.span < view.rows ? part + all : all;
  };
  describe();
  view.subscribe((change) => change === "range" && describe());
}

/** @param {View} view */
export function addThemeButton(view) {
  const [button, settings] = [byId("theme"), document.documentElement.dataset];
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (settings.theme === "system" ? system.matches : settings.theme === "dark");
  const update = () => {
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    forgetColours();
    view.announce("theme");
  };
  button.addEventListener("click", () => {
    settings.theme = isDark() ? "light" : "dark";
    update();
  });
  system.addEventListener("change", update);
  update();
}

/**
 * @param {View} view
 * @param {Listing} listing
 */
export function addKeys(view, listing) {
  const step = (/** @type {number} */ rows) => view.select(view.selected + rows, "cursor");
  const actions = new Map([
    ["+", () => view.zoom(ZOOM_STEP)],
    ["=", () => view.zoom(ZOOM_STEP)],
    ["-", () => view.zoom(1 / ZOOM_STEP)],
    ["0", () => view.reset()],
    ["ArrowLeft", () => view.pan(-PAN_STEP)],
    ["ArrowRight", () => view.pan(PAN_STEP)],
    ["ArrowUp", () => step(-1)],
    ["ArrowDown", () => step(1)],
    ["PageUp", () => step(-listing.rowsInSight)],
    ["PageDown", () => step(listing.rowsInSight)],
    ["Home", () => step(-view.rows)],
    ["End", () => step(view.rows)],
  ]);
  addEventListener("keydown", (event) => {
    const action = actions.get(event.key);
    const isTheBrowsers = event.ctrlKey || event.metaKey || event.altKey;
    if (!action || isTheBrowsers || event.target === byId("detail")) return;
    event.preventDefault();
    action();
  });
}
