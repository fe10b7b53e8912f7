// Shows the screen that the address asks for.

import { beginScreen, kernelKey, listen, restore } from "./address.js";
import { comparisonOpener } from "./compare/opener.js";
import { Failure, load } from "./data.js";
import { byId, fill } from "./dom.js";
import { graphsScreen } from "./graphs/screen.js";
import { kernelScreen } from "./kernel/screen.js";
import { addKeys } from "./keys.js";
import { libraryOpener } from "./overview/opener.js";
import { addSearch, useSearch } from "./search.js";
import { addThemeButton } from "./theme.js";
import { followBuilds } from "./watch.js";
import { hideTooltip } from "./widgets/tooltip.js";

/** @import { Index, Kernel } from "./documents.js" */
/** @import { Opener, Screen } from "./types.js" */

const TITLE = document.title;

/**
 * @param {Index} index
 * @returns {Opener}
 */
function opener(index) {
  if (index.kind === "kernels") return libraryOpener(index);
  if (index.kind === "compare") return comparisonOpener(index);
  if (index.kind === "graphs") return async () => () => graphsScreen(index);
  return async () => {
    /** @type {Kernel} */
    const kernel = await load("kernel/live");
    return () => kernelScreen("live", kernel);
  };
}

/** @type {Screen | null} */
let screen = null;
/** @type {string | null | undefined} */
let opened;

/**
 * @param {Screen | null} next
 * @param {string} status
 */
function show(next, status = "") {
  screen = next;
  hideTooltip();
  useSearch(next?.search);
  fill(byId("status"), status).hidden = !status;
  fill(byId("crumb"), next?.crumb).title = next?.crumb ?? "";
  document.title = next?.crumb ? `${next.crumb} – ${TITLE}` : TITLE;
  fill(byId("main"), next?.element);
  if (!next) return;
  restore(next.restored);
  // A frame must not take the keyboard from its notebook.
  if (top === self || document.hasFocus()) next.list?.focus({ preventScroll: true });
}

/** @param {unknown} error */
function fail(error) {
  beginScreen();
  show(null, error instanceof Failure ? error.message : `This report cannot be opened: ${error}`);
  if (!(error instanceof Failure)) reportError(error);
}

/** @param {Opener} open */
async function follow(open) {
  if (screen && opened === kernelKey()) return restore(screen.restored);
  opened = kernelKey();
  const signal = beginScreen();
  show(null, "Opening…");
  try {
    const make = await open(opened);
    if (!signal.aborted) show(make());
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

fill(byId("home"), TITLE).title = TITLE;
addThemeButton();
addKeys(() => screen);
addSearch(() => screen);
followBuilds();
load("index").then((index) => {
  const open = opener(index);
  listen(() => follow(open));
  return follow(open);
}, fail);
