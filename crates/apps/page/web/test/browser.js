// Starts the Chromium that is installed, with no window.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.ISASCOPE_CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "put chromium on PATH, or name it in ISASCOPE_CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
