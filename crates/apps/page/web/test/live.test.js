// Saved and served pages of `.live` files that are large or odd.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BROWSER, launch } from "./browser.js";
import {
  hoverText,
  liveFile,
  liveInk,
  range,
  rowsInSight,
  saved,
  served,
  settled,
  withPage,
} from "./support.js";

const small = liveFile("small.s.live", "VGPR|SGPR", 4, (x) => [
  "^_",
  ":",
  x % 2 ? "s_nop 0;" : "// Note;",
]);

const isDark = (page) =>
  page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);

test("plot_liveness serves a dark page, with comments filtered", async (t) => {
  const url = await served(t, "compat", "plot_liveness", small, "--filter_comments");
  await withPage(url, async (page) => {
    assert.equal((await hoverText(page, 0, 0.9))[0], "Line 13 (x=1): s_nop 0");
    assert(await isDark(page));
    await page.click("#theme");
    assert(!(await isDark(page)));
  });
});

test("a served report follows the system's theme", async (t) => {
  const url = await served(t, "report", small, "--serve");
  await withPage(url, async (light) => {
    assert(!(await isDark(light)));
    let page = light;
    if (BROWSER === "firefox") {
      // Its driver cannot change the theme of a running browser.
      const dark = await launch({ "layout.css.prefers-color-scheme.content-override": 0 });
      t.after(() => dark.close());
      page = await dark.newPage();
      await page.goto(url);
    } else await page.emulateMedia({ colorScheme: "dark" });
    await page.getByText("Light theme").waitFor();
    assert(await isDark(page));
  });
});

test("a kernel without ACCVGPRs has a chart of zeros", () =>
  withPage(saved(small), async (page) => {
    const [, counts] = await hoverText(page, 2, 0.5);
    assert.equal(counts, "Living reg: 0, Allocated reg: 0, Max allocated reg ID: -1");
    const columns = await page.locator(".listing .head > :not(.loops)").allTextContents();
    assert.deepEqual(columns, ["Line", "VGPR", "SGPR", "Instruction"]);
  }));

test("a file with nothing left after filtering says so", () => {
  const file = liveFile("notes.live", "SGPR", 2, () => [":", "// Note;"]);
  return withPage(saved(file, "--filter-comments"), async (page) => {
    assert.match(await page.textContent("#status"), /no instructions/);
  });
});

test("text from the file, and its name, stay text", () => {
  const text = '</script><!--<script> <img src="x" onerror="console.log(1)"> // &lt; \u2028 é';
  const name = process.platform === "win32" ? "&amp; it.live" : "<b>&amp; <!--.live";
  return withPage(saved(liveFile(name, "VGPR", 1, () => [":", text])), async (page) => {
    assert.equal(await page.textContent("h1"), name);
    assert.equal(await page.textContent(".listing .row .text"), text);
    assert.equal((await hoverText(page, 0, 0.5))[0], `Line 10 (x=0): ${text}`);
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("of 100,000 instructions, the one at the peak shows and can be reached", () => {
  const file = liveFile("long.s.live", "ACCVGPR|VGPR|SGPR", 100_000, (x) => [
    "x",
    ":".repeat(x === 61_803 ? 40 : x % 7),
    "v_",
    `v_mov_b32 v0, ${x};`,
  ]);
  return withPage(saved(file), async (page) => {
    assert.equal(await page.textContent(".range"), "100,000 rows");
    const spike = await liveInk(page, 0, 0.5);
    assert(spike.length > 0 && spike.every((at) => Math.abs(at - 0.618) < 0.01), String(spike));
    assert((await rowsInSight(page)).includes(61_803));
    assert((await page.locator(".listing .row").count()) < 50);

    for (let step = 0; step < 14; step++) await page.keyboard.press("+");
    // Eight rows are in view, and the selected one has stayed where it was.
    assert.deepEqual(await range(page), [61_798, 61_806]);
    assert.deepEqual(await hoverText(page, 0, 0.618), [
      "Line 61813 (x=61803): v_mov_b32 v0, 61803;",
      "Living reg: 40, Allocated reg: 40, Max allocated reg ID: 39",
    ]);

    await page.hover("h1");
    await page.locator(".listing .rows").evaluate((listing) => listing.scrollTo(0, 20 * 30_000));
    assert.equal((await rowsInSight(page))[0], 30_000);
    await page.keyboard.press("End");
    assert.equal((await rowsInSight(page)).at(-1), 99_999);
  });
});

test("a listing too tall for a browser still scrolls from end to end", () =>
  withPage(saved(liveFile("tall.live", "SGPR", 450_000, () => [":", "s_nop"])), async (page) => {
    await page
      .locator(".listing .rows")
      .evaluate((listing) => listing.scrollTo(0, listing.scrollHeight));
    await settled(page);
    assert.equal((await rowsInSight(page)).at(-1), 449_999);
    await page.keyboard.press("ArrowDown");
    assert((await rowsInSight(page)).includes(1));
  }));
