// Makes pages with the program, and opens them in a Chromium that notes errors and requests.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const program = process.env.ISASCOPE_PROGRAM;
assert(program, "ISASCOPE_PROGRAM must name the program; `cargo xtask page` sets it");

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.ISASCOPE_CHROMIUM ?? onPath.find(existsSync);
assert(executablePath, "put chromium on PATH, or name it in ISASCOPE_CHROMIUM");

const scratch = mkdtempSync(join(tmpdir(), "isascope-page-"));
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Writes a `.live` file whose row X is line X + 10. `rowAt` gives a row's columns and text. */
export function liveFile(name, columns, count, rowAt) {
  const rows = Array.from({ length: count }, (_, x) => {
    const cells = rowAt(x);
    return [...cells.slice(0, -1), ` ${x + 10}. ${cells.at(-1)}`].join("|");
  });
  const path = join(scratch, name);
  writeFileSync(path, [`${columns}|Instruction`, ...rows, "\n"].join("\n"));
  return path;
}

/** The address of a saved report. */
export function saved(file, ...flags) {
  execFileSync(program, ["report", file, "-o", `${file}.html`, ...flags]);
  return pathToFileURL(`${file}.html`).href;
}

/** The address of a page that is served until the test ends. */
export async function served(test, ...words) {
  const server = spawn(program, [...words, "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  test.after(() => server.kill());
  const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  return String(line).match(/http:\/\/127\.0\.0\.1:\d+\//)[0];
}

/** Runs `use` on a page, which must log no error and request nothing but itself. */
export async function withPage(url, use) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== url && !request.url().startsWith("data:")) faults.push(request.url());
  });
  try {
    await page.goto(url);
    await page.locator("#theme", { hasText: /Light|Dark/ }).waitFor();
    await settled(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until events have been handled and drawn. */
export function settled(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/** Moves the pointer to a fraction of the way across a chart, counted from 0. */
export async function pointAt(page, chart, fraction) {
  const { x, y, width, height } = await page.locator(".area").nth(chart).boundingBox();
  await page.mouse.move(x + fraction * width, y + height / 2);
}

export async function hoverText(page, chart, fraction) {
  await pointAt(page, chart, fraction);
  return page.locator("#tooltip:visible > div").allTextContents();
}

/** The first and the last row in view, or `null` if all are. */
export async function range(page) {
  await settled(page);
  const found = (await page.textContent("#range")).replaceAll(",", "").match(/(\d+) to (\d+)/);
  return found && [Number(found[1]), Number(found[2])];
}

/** The rows of the listing that are wholly in sight. */
export async function rowsInSight(page) {
  await settled(page);
  return page.evaluate(() => {
    const frame = document.querySelector("#listing").getBoundingClientRect();
    const isInSight = (box) => box.top > frame.top - 2 && box.bottom < frame.bottom + 2;
    return [...document.querySelectorAll("#rows .row")]
      .filter((row) => isInSight(row.getBoundingClientRect()))
      .map((row) => Number(row.dataset.row));
  });
}

/** The fractions across a chart at which it has the live series' colour, a fraction down it. */
export async function liveInk(page, chart, down) {
  await settled(page);
  const read = (area, down) => {
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight, previousSibling: canvas } = area;
    const y = offsetTop + Math.round(down * offsetHeight);
    // Chromium warns in the console if one canvas is read often.
    const copy = new OffscreenCanvas(offsetWidth, 1).getContext("2d");
    copy.drawImage(canvas, -offsetLeft, -y);
    const { data } = copy.getImageData(0, 0, offsetWidth, 1);
    const isBlue = (x) => data[4 * x + 3] > 0 && data[4 * x + 2] > data[4 * x] + 100;
    return [...Array(offsetWidth).keys()].filter(isBlue).map((x) => x / offsetWidth);
  };
  return page.locator(".area").nth(chart).evaluate(read, down);
}
