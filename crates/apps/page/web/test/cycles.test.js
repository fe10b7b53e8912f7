// What bounds the sample's products and transposes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pageOf, sample, saved, texts, withPage } from "./support.js";

const transposes = sample("transpose.cubin");

test("the busiest unit of a loop comes first, and the loop leads to its code", () =>
  withPage(`${saved(sample("steps.cubin"), "-k", "vector_loads")}#tab=cycles`, async (page) => {
    // 512 FMAs at four in a cycle, and some instructions beside them.
    assert.deepEqual((await texts(page, ".loop[open] .unit .name")).slice(0, 2), ["issue", "fma"]);
    assert.match((await texts(page, ".loop[open] .unit .number"))[1], /^1(28|29|3\d)$/);
    await page.locator(".loop[open] .evidence").first().click();
    await page.keyboard.press("]");
    assert.match(await page.textContent(".listing .selected .text"), /BRA/);
  }));

test("the findings open with the bound, and the overview names it", () =>
  withPage(saved(transposes, "--threads", "32,8"), async (page) => {
    assert.match(await page.locator(".row", { hasText: "tiled" }).textContent(), /shared/);
    await page.getByRole("link", { name: /^tiled/ }).click();
    // Four stores, and four loads of 32 ways.
    assert.match(await page.textContent(".summary"), /bank conflicts.* 132 SM cycles/);
  }));

test("a comparison says whether a step helped", () =>
  withPage(
    pageOf("diff", transposes, transposes, "--old", "tiled", "--new", "padded"),
    async (page) => assert.match(await page.textContent(".verdict"), /^It helped/),
  ));
