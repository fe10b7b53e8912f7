// Opens the data and puts the panes together.

import { chart } from "./chart.js";
import { addKeys, addThemeButton, addZoomButtons } from "./controls.js";
import { loadKernel } from "./data.js";
import { byId } from "./dom.js";
import { Listing } from "./listing.js";
import { View } from "./view.js";

/** @param {import("./data.js").Kernel} kernel */
function show(kernel) {
  const firstPeak = kernel.files.find((file) => file.live.peakRow !== null)?.live.peakRow;
  const view = new View(kernel.texts.length, firstPeak ?? 0);
  addThemeButton(view);
  if (view.rows === 0) {
    byId("status").textContent = "There are no instructions to show.";
    return;
  }
  byId("status").hidden = true;
  byId("main").hidden = false;
  byId("charts").append(...kernel.files.map((file) => chart(kernel, file, view)));
  addZoomButtons(view);
  addKeys(view, new Listing(kernel, view));
}

byId("title").textContent = document.title;
try {
  show(await loadKernel());
} catch (error) {
  byId("status").textContent = `This report cannot be opened: ${error}`;
  throw error;
}
