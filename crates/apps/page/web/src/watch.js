// Under `--watch`: reloads the page when there is a newer one, and says when it is stale.

import { reload } from "./address.js";
import { pause } from "./data.js";
import { byId, element, fill } from "./dom.js";

/** @import { Watch } from "./documents.js" */

const POLL_MS = 500;
const STALE = "This page is stale. It shows the last build that was whole";

/** @param {Watch | null} watch */
function staleness(watch) {
  if (!watch) return ["isascope no longer watches the build, so this page may be stale."];
  if (!watch.stale) return [];
  if (watch.stale.length === 0) return [`${STALE}, as the latest has no kernel.`];
  return [`${STALE}. Of the latest, this could not be read:`, ...watch.stale];
}

export async function followBuilds() {
  const { version } = document.documentElement.dataset;
  let shown = "";
  while (version) {
    await pause(POLL_MS);
    /** @type {Watch | null} */
    const watch = await fetch("data/watch")
      .then((answer) => answer.json())
      .catch(() => null);
    if (watch && String(watch.version) !== version) return reload();
    const lines = staleness(watch);
    if (String(lines) === shown) continue;
    shown = String(lines);
    const banner = fill(byId("stale"), ...lines.map((line) => element("p", "", line)));
    banner.hidden = lines.length === 0;
  }
}
