// The passes in rocRoller's log.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { MARKUP } from "./kernels.js";
import {
  addressHas,
  placing,
  sample,
  saved,
  savedInPart,
  served,
  texts,
  travel,
  withPage,
  written,
} from "./support.js";

const text = readFileSync(sample("passes.log"), "utf8");
const log = written(
  "passes.log",
  text.replaceAll("Workitem", MARKUP).replaceAll("LowerLinear", "<b>Lower"),
);

async function stepThrough(page) {
  assert.deepEqual(await texts(page, ".pass .name"), ["Translate", "<b>Lower"]);
  await page.locator(".node", { hasText: "Barrier(6)" }).waitFor();
  assert.equal(await page.locator(".node:not(.same)").count(), 0);
  await page.keyboard.press("]");
  await page.locator(".node.added").first().waitFor();
  assert.deepEqual((await texts(page, ".node.added")).sort(), [
    `${MARKUP}(5)`,
    "Tile(6)",
    "Workgroup(4)",
  ]);
  assert.deepEqual((await texts(page, ".node.removed")).sort(), ["Barrier(6)", "Sequence(7)"]);
  assert.match((await texts(page, ".node.changed"))[0], /^LoadVGPR\(2\)was: LoadLinear\(2\)$/);
  const fill = (kind) =>
    page
      .locator(`.node.${kind} path`)
      .first()
      .evaluate((it) => getComputedStyle(it).fill);
  assert.equal(
    new Set(await Promise.all(["same", "added", "removed", "changed"].map(fill))).size,
    4,
  );
  assert.equal(await page.locator("img").count(), 0);
}

test("a saved page steps through the passes, with their changes coloured", () =>
  withPage(saved(log), async (page) => {
    await stepThrough(page);
    await addressHas(page, "pass", "1");
    await travel(page, -1);
    await page.locator("h2", { hasText: "Translate" }).waitFor();
  }));

test("so does a served one", async (t) =>
  withPage(await served(t, "report", log, "--serve"), stepThrough));

test("nodes are found, and the graph cut down to its changes, panned and zoomed", () =>
  withPage(`${saved(log)}#pass=1`, async (page) => {
    await page.locator(".node").first().waitFor();
    await page.fill("#search", "sequence");
    assert.equal(await page.textContent("#matches"), "1 of 2");
    await page.keyboard.press("Enter");
    await page.keyboard.press("n");
    assert.deepEqual(await texts(page, ".node.selected"), ["Sequence(7)"]);
    assert.match(await page.textContent(".detail"), /^removed/);
    await page.keyboard.press("Escape");

    const before = await placing(page);
    await page.keyboard.press("ArrowRight");
    assert((await placing(page)).x < before.x);
    await page.keyboard.press("+");
    assert((await placing(page)).scale > before.scale);
    await page.getByRole("button", { name: "Changes" }).click();
    await page.locator(".node", { hasText: "User(1)" }).waitFor({ state: "detached" });
    await page.locator(".node", { hasText: "Tile(6)" }).click();
    assert.match(await page.textContent(".detail"), /^added.*Tile\(6\)/);
  }));

test("a log that ends in the middle of a graph has a page of the passes before it", () =>
  withPage(
    savedInPart(written("cut.log", text.slice(0, text.lastIndexOf("cntrl3")))),
    async (page) => {
      assert.deepEqual(await texts(page, ".pass .name"), ["Translate"]);
      assert.match(await page.textContent(".errors"), /cut\.log: line \d+: .* left out/);
      await page.locator(".node", { hasText: "Barrier(6)" }).waitFor();
    },
  ));
