// Starts an installed browser with no window: Chromium, or what `ISASCOPE_BROWSER` names.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

function find(variable, ...names) {
  const folders = process.env.PATH.split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert(path, `put ${names[0]} on PATH, or name it in ${variable}`);
  return path;
}

export const BROWSER = process.env.ISASCOPE_BROWSER ?? "chromium";

const LAUNCHERS = {
  chromium: () =>
    chromium.launch({
      executablePath: find("ISASCOPE_CHROMIUM", "chromium"),
      args: ["--disable-gpu", "--disable-quic"],
      // They take room from the panes, as they do for a reader.
      ignoreDefaultArgs: ["--hide-scrollbars"],
    }),
  // This channel drives Mozilla's own build, over WebDriver BiDi.
  firefox: (preferences) =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: find("ISASCOPE_FIREFOX", "firefox", "firefox-esr"),
      firefoxUserPrefs: { "general.smoothScroll": false, ...preferences },
    }),
};

/** `preferences` are Firefox's. */
export function launch(preferences) {
  assert(BROWSER in LAUNCHERS, "ISASCOPE_BROWSER is chromium or firefox");
  return LAUNCHERS[BROWSER](preferences);
}
