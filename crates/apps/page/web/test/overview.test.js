// The overview of many kernels, saved, served and watched.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { amdKernel, family, MARKUP } from "./kernels.js";
import {
  addressHas,
  column,
  fixture,
  pageBy,
  printed,
  sample,
  saved,
  savedInPart,
  served,
  texts,
  travel,
  withPage,
  written,
} from "./support.js";

const inputs = [
  amdKernel("total.s", { name: MARKUP }),
  sample("filters.cubin"),
  sample("matmul.fatbin"),
];
const url = saved(...inputs);

const names = (page) => texts(page, ".table .name");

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
    assert.deepEqual(await texts(page, ".tile b"), [MARKUP]);
    await page.click(".facts .chip");
    await page.fill("#search", "SM_90 spills");
    assert.deepEqual(await names(page), ["filters"]);
    await page.fill("#search", "");
    await page.locator(".tile", { hasText: "kernels" }).first().click();
    const own = await names(page);
    assert(own.length > 1 && own.every((name) => name.startsWith("matmul")), String(own));
    await travel(page, -1);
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
    await travel(page, -1);
    await page.locator(".table").waitFor();
    assert.deepEqual(await texts(page, ".table .selected .name"), [MARKUP]);
    assert.equal(await page.inputValue("#search"), "script");
    await travel(page, 1);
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
    assert.match(await page.textContent("main .notice"), /holds 1 of \d+ kernels in full/);
    assert.deepEqual(await texts(page, ".table a"), ["filters"]);
    await page.locator(".targets").getByText("gfx942").click();
    await page.click(".tile");
    // The name is quoted for the shell, and for a regular expression.
    await withPage(
      pageBy((await page.textContent(".command")).replace(/ \S+\.(cubin|fatbin)/g, "")),
      async (own) => assert.equal(await own.textContent("#crumb"), MARKUP),
    );
    await page.evaluate(() => location.assign("#kernel=../none"));
    await page.locator("#status", { hasText: "no such kernel" }).waitFor();
  }));

test("a served page lists kernels, then findings, and works out any kernel and graph", async (t) => {
  const broken = written("cut.cubin", Buffer.from("\x7fELF\x02\x01\x01"));
  await withPage(
    await served(t, "report", ...inputs, broken, "--serve", "--max-kernels", "1"),
    async (page) => {
      await page.getByText("1 high").first().waitFor();
      assert.match(await page.textContent(".errors"), /1 part could not be read.*cut\.cubin: /);
      await page.getByRole("link", { name: MARKUP }).click();
      await page.getByText("Flow").click();
      await page.locator(".stage .node", { hasText: "bb2" }).waitFor();
    },
  );
});

test("a saved page holds the leaders of a column", () =>
  // Those with the most registers have the least code, and no findings.
  withPage(`${saved(family("leaders.s", 58), "--max-kernels=40")}#sort=Registers`, async (page) => {
    const top = (await names(page)).slice(0, 12);
    assert.equal(top[0], "tile<float, 57, 64>");
    assert.deepEqual((await texts(page, ".table a")).slice(0, 12), top);
  }));

test("the figures are those of ls", () => {
  const all = [sample("spill.fatbin"), sample("reduce.fatbin"), fixture("built/relocatable.cubin")];
  const [head, ...lines] = printed("ls", ...all, "--kind=cubin")
    .split("\n\n")[0]
    .split("\n")
    .map((it) => it.trim().split(/ {2,}/));
  const headings = {
    REGS: "Registers",
    SHARED: "Shared",
    STACK: "Stack",
    SPILLS: "Spills",
    OCCUPANCY: "Occupancy",
  };
  const inLs = lines.map((cells) =>
    Object.keys(headings)
      .map((it) => cells[head.indexOf(it)].replace("-", "–"))
      .join(),
  );
  return withPage(`${saved(...all, "--kind=cubin")}#top-size=5`, async (page) => {
    const columns = await Promise.all(Object.values(headings).map((it) => column(page, it)));
    const onPage = columns[0].map((_, row) => columns.map((cells) => cells[row]).join());
    assert(lines.some((cells) => cells.includes("func")) && inLs.some((it) => it.includes("+")));
    assert.deepEqual(onPage.sort(), inLs.sort());
  });
});

test("a filter finds a mangled name, and no file name that is not shown", () =>
  withPage(saved(family("hidden.s", 3)), async (page) => {
    await page.fill("#search", "hidden");
    assert.deepEqual(await names(page), []);
    await page.fill("#search", "_Z4tileIfLi2ELi64EEvv");
    assert.deepEqual(await names(page), ["tile<float, 2, 64>"]);
  }));

test("the tiles of a family are named by what differs, and the smallest can be reached", () =>
  withPage(
    saved(
      family("tiles.s", 210, () => 8),
      "--max-kernels=1",
    ),
    async (page) => {
      assert.deepEqual((await texts(page, ".tile b")).slice(0, 3), ["0", "1", "2"]);
      await page.click(".tile.rest");
      assert.deepEqual(
        await texts(page, ".tile b"),
        Array.from({ length: 10 }, (_, at) => String(200 + at)),
      );
    },
  ));

for (const how of ["saved", "served"]) {
  test(`a ${how} page tells files of one name apart, and has every error and warning`, async (t) => {
    const files = ["old", "new"].map((folder) => amdKernel(`${how}/${folder}/k.s`));
    const cut = Array.from({ length: 120 }, (_, at) =>
      written(`${how}/${at}.cubin`, Buffer.from("\x7fELF\x02\x01\x01")),
    );
    written(
      `${how}/new/k.s`,
      readFileSync(files[1], "utf8").replace("s_endpgm", ".long 0xffffffff\ns_endpgm"),
    );
    const url =
      how === "saved"
        ? savedInPart(...files, ...cut)
        : await served(t, "report", ...files, ...cut, "--serve");
    await withPage(url, async (page) => {
      await page.locator(".warnings", { hasText: /unknown/ }).waitFor();
      assert.deepEqual((await column(page, "File")).sort(), ["new/k.s", "old/k.s"]);
      assert.equal(await page.locator(".errors li").count(), 120);
    });
  });
}
