// Makes pages with the program, and opens them in a browser that notes errors and requests.

import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { BROWSER, launch } from "./browser.js";

const program = process.env.ISASCOPE_PROGRAM;
assert(program, "ISASCOPE_PROGRAM must name the program; `cargo xtask page` sets it");

const scratch = mkdtempSync(join(tmpdir(), "isascope-page-"));
const browser = await launch();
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
  return written(name, [`${columns}|Instruction`, ...rows, "\n"].join("\n"));
}

/** The path of a new file. */
export function written(name, text) {
  mkdirSync(dirname(join(scratch, name)), { recursive: true });
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

export function sample(name) {
  return fileURLToPath(new URL(`../../../../../samples/${name}`, import.meta.url));
}

export function fixture(path) {
  return fileURLToPath(new URL(`../../../../isascope/tests/fixtures/${path}`, import.meta.url));
}

/** What a command prints. */
export function printed(...words) {
  return execFileSync(program, words, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** The address of the page of inputs that can be read only in part. */
export function savedInPart(...words) {
  const path = join(scratch, `${pages++}.html`);
  assert.throws(() => printed("report", ...words, "-o", path), { status: 2 });
  return pathToFileURL(path).href;
}

/** The address of the page that a line of the shell makes. */
export function pageBy(command) {
  const env = { PATH: `${dirname(program)}${delimiter}${process.env.PATH}` };
  execSync(command, { cwd: scratch, env, stdio: "pipe" });
  return pathToFileURL(join(scratch, command.split(" ").at(-1))).href;
}

let pages = 0;

/** The address of the page that a command saves. */
export function pageOf(...words) {
  const path = join(scratch, `${pages++}.html`);
  const roots = ["--source-root", scratch, "--source-root", sample("")];
  printed(...words, ...roots, "-o", path);
  return pathToFileURL(path).href;
}

export function saved(...words) {
  return pageOf("report", ...words);
}

/** The address of a page that is served until the test ends. */
export async function served(test, ...words) {
  const server = spawn(program, [...words, "--port", "0"], {
    stdio: ["ignore", "pipe", "pipe"],
  });
  test.after(() => server.kill());
  const told = [];
  server.stderr.on("data", (text) => told.push(text));
  const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  const [address] =
    String(line).match(/http:\/\/127\.0\.0\.1:\d+\/\w+\//) ?? assert.fail(told.join(""));
  return address;
}

/** Runs `use` on a page, which must log nothing, and request only itself and its server's documents. */
export async function withPage(url, use, width = 1366) {
  const page = await browser.newPage({ viewport: { width, height: 768 } });
  const [own] = url.split("#");
  const allowed = own.startsWith("http:") ? ["data:", `${own}data/`] : ["data:"];
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => {
    const [asked] = request.url().split("#");
    if (asked !== own && !allowed.some((start) => asked.startsWith(start))) faults.push(asked);
  });
  try {
    await page.goto(url);
    await opened(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits for a screen, or for the reason that there is none. */
export async function opened(page) {
  await page.locator("#status", { hasText: "Opening" }).waitFor({ state: "detached" });
  await settled(page);
}

/** The texts of all that a selector finds. */
export async function texts(page, selector) {
  await settled(page);
  return page.locator(selector).allTextContents();
}

/** Waits until the address has a value for a name. */
export function addressHas(page, name, value) {
  return page.waitForURL((url) => new URLSearchParams(url.hash.slice(1)).get(name) === value);
}

/** Goes back or forward. Firefox's driver does not always hear of such a step within one page. */
export function travel(page, by) {
  return page.evaluate((by) => {
    history.go(by);
    return new Promise((done) => addEventListener("popstate", () => done(), { once: true }));
  }, by);
}

/** Firefox's driver sends two single clicks, so there the event itself follows them. */
export async function doubleClick(locator) {
  await locator.dblclick();
  if (BROWSER === "firefox") await locator.dispatchEvent("dblclick");
}

/** How a picture is moved and scaled. */
export function placing(page) {
  return page.locator(".stage svg").evaluate((svg) => {
    const { a: scale, e: x, f: y } = new DOMMatrix(svg.style.transform);
    return { scale, x, y };
  });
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
  const found = (await page.textContent(".range")).replaceAll(",", "").match(/(\d+) to (\d+)/);
  return found && [Number(found[1]), Number(found[2])];
}

/** The selected row of the listing. */
export async function selected(page) {
  return Number(await page.getAttribute(".listing .selected", "data-row"));
}

/** The rows of the listing that are wholly in sight. */
export async function rowsInSight(page) {
  await settled(page);
  return page.evaluate(() => {
    const frame = document.querySelector(".listing .sheet").getBoundingClientRect();
    const isInSight = (box) => box.top > frame.top - 2 && box.bottom < frame.bottom + 2;
    return [...document.querySelectorAll(".listing .row")]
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

/** The cells of a table under a heading. */
export async function column(page, heading) {
  const at = (await texts(page, ".table .head > *")).indexOf(heading);
  return texts(page, `.table .rows .row > :nth-child(${at + 1})`);
}
