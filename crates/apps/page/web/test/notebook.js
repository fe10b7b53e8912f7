// Drives a file with two reports in frames, as a notebook has them. Python's tests make that file.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 1500 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  const url = pathToFileURL(process.argv[2]).href;
  await page.goto(url);
  const [build, kernel] = [0, 1].map((at) => page.frameLocator("iframe").nth(at));
  await kernel.locator(".listing").getByText("S2R").first().waitFor();
  await build.locator(".table .name", { hasText: "reverse" }).click();
  await build.locator(".listing").getByText("STL").first().click();
  assert.deepEqual([page.url(), faults], [url, []]);
} finally {
  await browser.close();
}
