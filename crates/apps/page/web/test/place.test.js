// The reader's place: what makes a step for Back, what keys act on, and what stays still.

import assert from "node:assert/strict";
import { test } from "node:test";
import { manyLoops } from "./kernels.js";
import { SCREENS } from "./screens.js";
import {
  addressHas,
  opened,
  pointAt,
  rowsInSight,
  saved,
  selected,
  texts,
  travel,
  withPage,
} from "./support.js";

const [[overview], [kernel], [pair]] = [SCREENS.overview, SCREENS.kernel, SCREENS.pair];
const top = (page) => page.locator(".table .rows").evaluate((it) => it.scrollTop);

test("a sort and a filter are a step each, and start at the top", () =>
  withPage(overview, async (page) => {
    const first = await texts(page, ".table .name");
    await page.getByRole("button", { name: "Code" }).click();
    const sorted = await texts(page, ".table .name");
    await page.keyboard.press("End");
    assert((await top(page)) > 0);
    await page.keyboard.press("/");
    await page.keyboard.type("tile");
    assert.equal(await top(page), 0);
    await addressHas(page, "q", "tile");
    await travel(page, -1);
    await addressHas(page, "q", null);
    await page.keyboard.press("Escape");
    await page.keyboard.press("Home");
    assert.deepEqual(await texts(page, ".table .name"), sorted);
    await travel(page, -1);
    await addressHas(page, "sort", null);
    assert.deepEqual(await texts(page, ".table .name"), first);
  }));

test("Enter opens the kernel after a click on a heading, and o returns to all as it was", () =>
  withPage(`${overview}#q=tile&theme=dark`, async (page) => {
    await page.getByRole("button", { name: "Registers" }).click();
    for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
    const before = await texts(page, ".table .row");
    await page.keyboard.press("Enter");
    await page.locator("#crumb", { hasText: "tile<float, 38, 64>" }).waitFor();
    await page.reload();
    await opened(page);
    await page.keyboard.press("o");
    await page.locator(".table .selected", { hasText: "tile<float, 38, 64>" }).waitFor();
    assert.deepEqual(await texts(page, ".table .row"), before);
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  }));

test("Enter follows the branch after a click on a button, and fires one that Tab has reached", () =>
  withPage(`${kernel}#at=0x0050`, async (page) => {
    await page.getByRole("button", { name: "Charts" }).click();
    await page.keyboard.press("Enter");
    // cuobjdump has `@P0 BRA 0x2b0` there.
    assert.equal(await selected(page), 0x2b0 / 16);
    assert(await page.isHidden(".charts"));
    for (const key of ["3", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.deepEqual(
      await texts(page, ".trace .chip"),
      (await texts(page, ".mix .name")).slice(0, 1),
    );
  }));

test("n goes on from the selection, also straight after Enter", () =>
  withPage(saved(manyLoops(20)), async (page) => {
    // Row 4 N + 2 adds.
    await page.keyboard.press("Home");
    await page.keyboard.press("/");
    await page.keyboard.type("v_add");
    await page.keyboard.press("Enter");
    assert.equal(await selected(page), 2);
    await page.keyboard.press("n");
    assert.deepEqual([await selected(page), await page.inputValue("#search")], [6, "v_add"]);
    await page.click('.listing .row[data-row="15"] .place');
    await page.keyboard.press("n");
    assert.deepEqual([await selected(page), await page.textContent("#matches")], [18, "5 of 20"]);
  }));

test("a search finds what is in sight, and not the name of each row's file", () =>
  withPage(`${kernel}#ptx=1`, async (page) => {
    const find = async (text) => {
      await page.fill("#search", text);
      return page.textContent("#matches");
    };
    assert.equal(await find("filters.cu"), "1 of 1");
    assert.deepEqual(await texts(page, ".pointed"), ["filters.cu"]);
    await find("* 0.1;");
    assert.match((await texts(page, ".source .selected.found"))[0], /\* 0\.1;/);
    await find("cvt.rn.f32.f64");
    assert.match((await texts(page, ".listing .selected .text"))[0], /^F2F/);
    await find("filters.cu:10");
    assert.deepEqual(await texts(page, ".source .selected .place"), ["10"]);
    await page.getByRole("button", { name: "PTX" }).click();
    assert.equal(await find("cvt.rn.f32.f64"), "no match");
    await find("0x000002c0");
    assert.equal(await selected(page), 0x2c0 / 16);
  }));

test("the pointer over a chart leaves the listing where it is", () =>
  withPage(kernel, async (page) => {
    const before = await rowsInSight(page);
    await pointAt(page, 0, 0.01);
    assert.deepEqual(await rowsInSight(page), before);
  }));

test("the flow opens the fold of a row that was selected while it was hidden", () =>
  withPage(saved(manyLoops(20)), async (page) => {
    // Loop N starts at block 3 N + 1, and its addition is row 4 N + 2.
    await page.click('.listing .row[data-row="10"] .place');
    await page.keyboard.press("2");
    await page.locator(".trail", { hasText: "Loop at bb7" }).waitFor();
    assert.match((await texts(page, ".stage .selected"))[0], /^bb8/);
    await page.keyboard.press("End");
    await page.locator(".stage .selected", { hasText: "bb61" }).waitFor();
    const [stage, node] = await Promise.all(
      [".stage", ".stage .selected"].map((it) => page.locator(it).boundingBox()),
    );
    assert(node.y >= stage.y && node.y + node.height <= stage.y + stage.height && node.height > 20);
  }));

test("a fold of a comparison opens by a click or a key, and moves no selection", () =>
  withPage(pair, async (page) => {
    const before = await texts(page, ".hunks .selected");
    await page.getByText("33 instructions alike").click();
    assert.deepEqual(await texts(page, ".hunks .selected"), before);
    await addressHas(page, "unfolded", "27-59");
    for (const key of ["Home", "Enter"]) await page.keyboard.press(key);
    assert.deepEqual(
      await texts(page, ".hunks .selected .half .text"),
      Array(2).fill("s_mov_b32 s0, 0"),
    );
  }));

test("an address with nonsense in it opens all the same", () => {
  const names = "at mark zoom tab fold view file match code-top source-top panel-size theme".split(
    " ",
  );
  const all = ["-1", "1e99,1e99,1e99", "held:0x0:R1:", "findings:constructor", "~x"];
  return withPage(kernel, async (page) => {
    for (const value of all) {
      const hash = new URLSearchParams(names.map((name) => [name, value]));
      await page.evaluate((hash) => location.assign(`#${hash}`), String(hash));
      await page.keyboard.press("2");
      await page.locator(".stage .node").first().waitFor({ state: "attached" });
      assert((await rowsInSight(page)).length > 5, value);
    }
  });
});
