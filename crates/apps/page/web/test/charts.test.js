// The charts and the listing, driven as a reader would.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  doubleClick,
  hoverText,
  liveFile,
  liveInk,
  pointAt,
  range,
  rowsInSight,
  saved,
  withPage,
} from "./support.js";

// Row X has X % 10 live VGPRs, but 20 at row 70. Then come one dead, one free and one dead.
const url = saved(
  liveFile("saw.s.live", "ACCVGPR|VGPR|SGPR", 100, (x) => [
    "  ^_ ",
    `${":".repeat(x === 70 ? 20 : x % 10)}_ _`,
    "vx",
    `v_mov_b32 v0, ${x};`,
  ]),
);

async function drag(page, from, to) {
  await pointAt(page, 0, from);
  await page.mouse.down();
  await pointAt(page, 0, to);
  await page.mouse.up();
}

test("each chart has the original's series and hover text", () =>
  withPage(url, async (page) => {
    assert.deepEqual(await page.locator(".chart:not(.map) h2").allTextContents(), [
      "VGPR",
      "SGPR",
      "ACCVGPR",
    ]);
    const legend = await page.locator(".chart").nth(1).locator(".legend").allTextContents();
    assert.deepEqual(legend, ["Live SGPR", "Allocated SGPR", "Max Allocated SGPR"]);
    for (const [chart, counts] of [
      "Living reg: 4, Allocated reg: 6, Max allocated reg ID: 6",
      "Living reg: 2, Allocated reg: 2, Max allocated reg ID: 1",
      "Living reg: 1, Allocated reg: 2, Max allocated reg ID: 3",
    ].entries()) {
      const expected = ["Line 34 (x=24): v_mov_b32 v0, 24;", counts];
      assert.deepEqual(await hoverText(page, chart, 0.245), expected);
    }
    await page.hover("h1");
    assert(await page.isHidden("#tooltip"));
  }));

test("dragging zooms all charts, and a double click resets them", () =>
  withPage(url, async (page) => {
    await drag(page, 0.205, 0.395);
    assert.deepEqual(await range(page), [20, 39]);
    assert.match((await hoverText(page, 2, 0.01))[0], /\(x=20\)/);
    assert.deepEqual(await liveInk(page, 0, 0.3), []);
    await doubleClick(page.locator(".area").first());
    assert.equal(await range(page), null);
  }));

test("the wheel zooms around the pointer, and pans sideways", () =>
  withPage(url, async (page) => {
    await pointAt(page, 0, 0.25);
    await page.mouse.wheel(0, -240);
    assert.deepEqual(await range(page), [12, 62]);
    await page.mouse.wheel(5000, 0);
    assert.deepEqual(await range(page), [50, 99]);
  }));

test("a drag with Shift, or on the axis, pans", () =>
  withPage(url, async (page) => {
    await drag(page, 0.205, 0.395);
    await page.keyboard.down("Shift");
    await drag(page, 0.75, 0.75 - 10 / 19);
    await page.keyboard.up("Shift");
    assert.deepEqual(await range(page), [30, 49]);

    const { x, y, width, height } = await page.locator(".area").first().boundingBox();
    await page.mouse.move(x, y + height + 10);
    await page.mouse.down();
    await page.mouse.move(x + width, y + height + 10);
    await page.mouse.up();
    assert.deepEqual(await range(page), [11, 30]);
  }));

test("keys and buttons zoom around the selected row, pan and reset", () =>
  withPage(url, async (page) => {
    await page.keyboard.press("+");
    assert.deepEqual(await range(page), [35, 85]);
    await page.keyboard.press("ArrowLeft");
    assert.deepEqual(await range(page), [25, 75]);
    await page.keyboard.press("Home");
    assert.deepEqual(await range(page), [0, 49]);
    await page.keyboard.press("0");
    assert.equal(await range(page), null);
    await page.getByTitle("Zoom in").click();
    assert.deepEqual(await range(page), [0, 50]);
    await page.getByTitle("Show all rows").click();
    assert.equal(await range(page), null);
  }));

test("the listing and the charts share the cursor", () =>
  withPage(url, async (page) => {
    const selected = () => page.locator(".row.selected > :not(.loops)").allTextContents();
    assert.deepEqual(await selected(), ["80", "20", "2", "1", "v_mov_b32 v0, 70;"]);
    await pointAt(page, 1, 0.655);
    assert.equal(await page.getAttribute(".row.hovered", "data-row"), "65");

    await drag(page, 0.055, 0.055);
    assert((await rowsInSight(page)).includes(5));
    await page.click('.row[data-row="12"]');
    await page.keyboard.press("ArrowDown");
    assert.equal(await page.textContent(".detail"), "Line 23 (x=13): v_mov_b32 v0, 13;");
    const lefts = (cursors) => cursors.map((cursor) => cursor.style.left);
    const cursors = await page.locator(".cursor.selected").evaluateAll(lefts);
    assert.deepEqual(cursors, Array(4).fill("13.5%"));

    await page.getByText("20 live at line 80").click();
    assert.equal((await selected())[0], "80");
  }));

test("the peak is marked, and the legend hides a series", () =>
  withPage(url, async (page) => {
    // The scale ends at the 23 registers up to the highest allocated one. The mark is above 20.
    const mark = await liveInk(page, 0, 0.06);
    assert(mark.length > 0 && mark.every((at) => Math.abs(at - 0.705) < 0.01), String(mark));
    await page.getByText("Live VGPR").click();
    assert.deepEqual(await liveInk(page, 0, 0.9), []);
    await page.getByText("Live VGPR").click();
    assert.notDeepEqual(await liveInk(page, 0, 0.9), []);
  }));

test("the map has a bar for each live register, and says for how long it lives", () =>
  withPage(url, async (page) => {
    // Of 20 registers, v15 is live only at row 70, and v8 at every tenth row as well.
    const high = await liveInk(page, 3, 1 - 15.5 / 20);
    assert(high.length > 0 && high.every((at) => Math.abs(at - 0.705) < 0.01), String(high));
    const rows = new Set((await liveInk(page, 3, 1 - 8.5 / 20)).map((at) => Math.round(at * 10)));
    assert.equal(rows.size, 10);
    // The middle of the map is v10, or v9 just below it.
    assert.match((await hoverText(page, 3, 0.705))[1], /^v(9|10) is live from x=70 to 70$/);
    await page.locator(".map").getByText("SGPR").click();
    assert.match((await hoverText(page, 3, 0.705))[1], /^s[01] is live/);
  }));
