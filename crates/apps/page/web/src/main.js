// Shows the screen that the address asks for.

import { listen, place } from "./address.js";
import { pairScreen } from "./compare/pair.js";
import { comparisonScreen } from "./compare/screen.js";
import { Failure, load, reloadOnChange } from "./data.js";
import { byId, fill } from "./dom.js";
import { graphsScreen } from "./graphs/screen.js";
import { kernelScreen } from "./kernel/screen.js";
import { addKeys } from "./keys.js";
import { Library } from "./overview/library.js";
import { overviewScreen } from "./overview/screen.js";
import { addSearch, resetSearch } from "./search.js";
import { addThemeButton } from "./theme.js";
import { hideTooltip } from "./widgets/tooltip.js";

/** @import { Index } from "./documents.js" */
/** @import { Screen } from "./types.js" */
/** @typedef {(key: string | null, signal: AbortSignal) => Promise<Screen>} Opener */

const HOW_TO_CHOOSE = "Choose it with -k, or raise --max-kernels and --max-size.";
const NOT_HELD = `This page does not hold that kernel in full. ${HOW_TO_CHOOSE}`;
const TITLE = document.title;

/**
 * What opens a kernel by its key, or else the first screen. An only kernel is its own overview.
 * @param {Index} index
 * @returns {Opener}
 */
function opener(index) {
  if (index.kind === "graphs") return async () => graphsScreen(index.passes);
  if (index.kind === "live") {
    return async (_, signal) => kernelScreen("live", await load("kernel/live"), signal);
  }
  if (index.kind === "compare") {
    const hasMore = index.errors.length > 0 || index.times.length > 0;
    const isAlone = index.rows.length === 1 && index.rows[0].isHeld && !hasMore;
    return async (wanted) => {
      const key = wanted ?? (isAlone && index.rows[0].key);
      return key ? pairScreen(await load(`diff/${key}`, NOT_HELD)) : comparisonScreen(index);
    };
  }
  const library = new Library(index.held);
  return async (wanted, signal) => {
    const key = wanted ?? (await library.onlyKey());
    if (!key) return overviewScreen(library, signal);
    if (!(await library.has(key))) throw new Failure("This report has no such kernel.");
    return kernelScreen(key, await load(`kernel/${key}`, `${NOT_HELD} --serve has all.`), signal);
  };
}

/** @type {Screen | null} */
let screen = null;
/** @type {{ key: string | null, life: AbortController } | null} */
let opened = null;

/**
 * @param {Screen | null} next
 * @param {string} status
 */
function show(next, status = "") {
  screen = next;
  hideTooltip();
  resetSearch(next);
  fill(byId("status"), status).hidden = !status;
  fill(byId("crumb"), next?.crumb).title = next?.crumb ?? "";
  document.title = next?.crumb ? `${next.crumb} – ${TITLE}` : TITLE;
  fill(byId("main"), next?.element);
  next?.follow?.(place());
}

/** @param {unknown} error */
function fail(error) {
  show(null, error instanceof Failure ? error.message : `This report cannot be opened: ${error}`);
  if (!(error instanceof Failure)) reportError(error);
}

/** @param {Opener} open */
async function follow(open) {
  const key = place().get("kernel");
  if (opened?.key === key) return screen?.follow?.(place());
  opened?.life.abort();
  opened = { key, life: new AbortController() };
  const { signal } = opened.life;
  show(null, "Opening…");
  try {
    const next = await open(key, signal);
    if (!signal.aborted) show(next);
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

byId("home").textContent = TITLE;
addThemeButton();
addKeys(() => screen);
addSearch(() => screen);
reloadOnChange();
load("index").then((index) => {
  const open = opener(index);
  listen(() => follow(open));
  return follow(open);
}, fail);
