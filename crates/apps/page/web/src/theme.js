// Light and dark, and the style sheet's colours for those who draw on a canvas.

import { keep } from "./address.js";
import { byId } from "./dom.js";

const settings = document.documentElement.dataset;
const system = matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<string, string>} */
const colours = new Map();

const isDark = () => (settings.theme === "system" ? system.matches : settings.theme === "dark");

function update() {
  byId("theme").textContent = isDark() ? "Light theme" : "Dark theme";
  colours.clear();
  dispatchEvent(new Event("themechange"));
}

export function switchTheme() {
  settings.theme = isDark() ? "light" : "dark";
  update();
}

export function addThemeButton() {
  byId("theme").addEventListener("click", switchTheme);
  system.addEventListener("change", update);
  const usual = settings.theme;
  const read = () => (settings.theme === usual ? null : (settings.theme ?? null));
  keep("theme", read, (theme) => {
    settings.theme = theme === "light" || theme === "dark" ? theme : usual;
    update();
  });
}

/**
 * A canvas cannot resolve `light-dark()`, so an element does.
 * @param {string} name
 */
export function colour(name) {
  const known = colours.get(name);
  if (known) return known;
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  colours.set(name, resolved);
  return resolved;
}
