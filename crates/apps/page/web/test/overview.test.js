// The overview of many kernels, saved, served and watched.

import assert from "node:assert/strict";
import { test } from "node:test";
import { amdKernel, MARKUP } from "./kernels.js";
import { addressHas, opened, sample, saved, served, texts, withPage, written } from "./support.js";

const inputs = [
  amdKernel("total.s", { name: MARKUP }),
  sample("filters.cubin"),
  sample("matmul.fatbin"),
];
const url = saved(...inputs);

const names = (page) => texts(page, ".table .name");

async function column(page, heading) {
  const at = (await texts(page, ".table .head > *")).indexOf(heading);
  return texts(page, `.table .rows .row > :nth-child(${at + 1})`);
}

test("the worst kernel is first, and a heading sorts both ways", () =>
  withPage(url, async (page) => {
    assert.equal((await names(page))[0], "filters");
    assert.match((await column(page, "Findings"))[0], /^1 highSpills/);
    const registers = async () => (await column(page, "Registers")).map(Number).filter(Boolean);
    await page.getByRole("button", { name: "Registers" }).click();
    const falling = await registers();
    assert.deepEqual(
      falling,
      falling.toSorted((one, other) => other - one),
    );
    assert(falling[0] > falling.at(-1));
    await page.getByRole("button", { name: "Registers" }).click();
    assert.deepEqual(await registers(), falling.toReversed());
  }));

test("a search, an architecture and a tile each narrow the table", () =>
  withPage(url, async (page) => {
    const all = await names(page);
    await page.locator(".targets").getByText("gfx942").click();
    assert.deepEqual(await names(page), [MARKUP]);
    assert.deepEqual(await texts(page, ".tile b"), [`gfx942 ${MARKUP}`]);
    await page.click(".facts .chip");
    await page.fill("#search", "SM_90 spills");
    assert.deepEqual(await names(page), ["filters"]);
    await page.fill("#search", "");
    await page.locator(".tile", { hasText: "kernels" }).first().click();
    const family = await names(page);
    assert(family.length > 1 && family.every((name) => name.startsWith("matmul")), String(family));
    await page.goBack();
    await page.locator(".facts .chip").waitFor({ state: "detached" });
    assert.deepEqual(await names(page), all);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("the tiles' areas are as the kernels' sizes", () =>
  withPage(
    saved(sample("filters.cubin"), sample("spill.fatbin"), "--arch", "sm_90"),
    async (page) => {
      const board = await page.locator(".board").boundingBox();
      const tile = await page.locator(".tile", { hasText: "filters" }).boundingBox();
      const kibibytes = (text) => Number.parseFloat(text) / (text.includes("KiB") ? 1 : 1024);
      const sizes = (await column(page, "Code")).filter((text) => text !== "–").map(kibibytes);
      // `readelf -S` gives 4,736 bytes for .text.filters.
      const share = 4736 / 1024 / sizes.reduce((sum, size) => sum + size);
      assert(
        share < 0.9 &&
          Math.abs((tile.width * tile.height) / (board.width * board.height) - share) < 0.02,
      );
    },
  ));

test("keys open a kernel, and Back returns to the search and the row", () =>
  withPage(url, async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("script");
    await page.keyboard.press("Enter");
    await page.locator("#crumb", { hasText: MARKUP }).waitFor();
    assert.equal(await page.title(), `${MARKUP} – total.s, filters.cubin, matmul.fatbin`);
    await page.goBack();
    await page.locator(".table").waitFor();
    assert.deepEqual(await texts(page, ".table .selected .name"), [MARKUP]);
    assert.equal(await page.inputValue("#search"), "script");
    await page.goForward();
    await page.locator(".listing").waitFor();
    await page.click("#home");
    await addressHas(page, "kernel", null);
  }));

test("two clicks lead from the overview to the line that spills", () =>
  withPage(url, async (page) => {
    await page.locator(".table .rows .row").first().click();
    await page.locator(".evidence").first().click();
    // The 40 sums are what does not fit.
    assert.match((await texts(page, ".source .selected"))[0], /sum\.x \+= x \* tap\.x/);
  }));

test("a page that cannot hold every kernel says which it holds, and how to choose", () =>
  withPage(saved(...inputs, "--max-kernels", "1"), async (page) => {
    assert.match(
      await page.textContent(".notice"),
      /the worst 1 of \d+ kernels in full.*-k.*--serve/,
    );
    assert.deepEqual(await texts(page, ".table a"), ["filters"]);
    await page.locator(".targets").getByText("gfx942").click();
    await page.click(".tile");
    await page.locator("#status", { hasText: "does not hold that kernel" }).waitFor();
    await page.evaluate(() => location.assign("#kernel=../none"));
    await page.locator("#status", { hasText: "no such kernel" }).waitFor();
  }));

test("a served page lists kernels, then findings, and works out any kernel and graph", async (t) => {
  const broken = written("cut.cubin", Buffer.from("\x7fELF\x02\x01\x01"));
  await withPage(
    await served(t, "report", ...inputs, broken, "--serve", "--max-kernels", "1"),
    async (page) => {
      await page.getByText("1 high").first().waitFor();
      assert.match(await page.textContent(".notice"), /1 part could not be read.*cut\.cubin: /);
      await page.getByRole("link", { name: MARKUP }).click();
      await page.getByText("Flow").click();
      await page.locator(".stage .node", { hasText: "bb2" }).waitFor();
    },
  );
});

test("a watched page shows a rebuilt kernel, at the same place", async (t) => {
  const address = await served(t, "report", amdKernel("watched.s"), "--watch");
  await withPage(`${address}#at=6`, async (page) => {
    assert.match((await texts(page, ".listing .selected .text"))[0], /^v_add_f32_e32 v1, v2, v1/);
    amdKernel("watched.s", { addend: "2.0" });
    await page.locator(".listing .selected", { hasText: "v1, 2.0, v1" }).waitFor();
    await opened(page);
  });
});
