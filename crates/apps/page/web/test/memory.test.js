// The accesses of the sample's transposes, and their lanes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sample, saved, texts, withPage } from "./support.js";

const pageFor = (name) =>
  `${saved(sample("transpose.cubin"), "-k", name, "--threads", "32,8")}#tab=memory`;

async function lanesOf(page, opcode) {
  await page.locator(".memory .evidence", { hasText: opcode }).first().click();
  return texts(page, ".lanes .lane title");
}

const each = (name) => Array.from({ length: 32 }, (_, lane) => `Lane ${lane}: ${name(lane)}`);

test("a column of a tile is drawn in one bank, and a row across all", () =>
  withPage(pageFor("tiled"), async (page) => {
    assert.deepEqual(
      await lanesOf(page, "LDS"),
      each(() => "bank 0"),
    );
    assert.equal(await page.locator(".lane.excess").count(), 32);
    assert.deepEqual(await texts(page, ".detail .access"), [
      "32 wavefronts where 1 would do: lanes are 128 bytes apart",
    ]);
    assert.deepEqual(
      await lanesOf(page, "STS"),
      each((lane) => `bank ${lane}`),
    );
    assert.equal(await page.locator(".lane.excess").count(), 0);
  }));

test("lanes share sectors only if they are side by side", () =>
  withPage(pageFor("naive"), async (page) => {
    assert.deepEqual(
      await lanesOf(page, "LDG"),
      each((lane) => `sector ${lane >> 3}`),
    );
    assert.deepEqual(
      await lanesOf(page, "STG"),
      each((lane) => `sector ${lane}`),
    );
    assert.deepEqual(await texts(page, ".drawn .faint"), [
      "That holds unless `param2` is below 8.",
    ]);
    await page.keyboard.press("Home");
    assert.deepEqual(await texts(page, ".drawn"), ["Select an access to see its lanes."]);
  }));
