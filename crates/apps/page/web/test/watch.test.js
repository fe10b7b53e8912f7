// Pages that are served, and made again after each build.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { amdKernel, family } from "./kernels.js";
import {
  addressHas,
  opened,
  range,
  rowsInSight,
  sample,
  served,
  texts,
  withPage,
  written,
} from "./support.js";

test("a watched page shows a rebuilt kernel, at the same place", async (t) => {
  const address = await served(t, "report", amdKernel("watched.s"), "--watch");
  await withPage(`${address}#at=6`, async (page) => {
    assert.match((await texts(page, ".listing .selected .text"))[0], /^v_add_f32_e32 v1, v2, v1/);
    amdKernel("watched.s", { addend: "2.0" });
    await page.locator(".listing .selected", { hasText: "v1, 2.0, v1" }).waitFor();
    await opened(page);
  });
});

test("a rebuild keeps scroll, theme, panes and zoom", async (t) => {
  const cubin = readFileSync(sample("filters.cubin"));
  await withPage(
    await served(t, "report", written("kept.cubin", cubin), "--watch"),
    async (page) => {
      await page.getByRole("button", { name: "Panel" }).click();
      for (const key of ["t", "+"]) await page.keyboard.press(key);
      await page.locator(".listing .rows").evaluate((it) => it.scrollTo(0, 210));
      await addressHas(page, "code-top", "10.5");
      const state = async () => [
        await rowsInSight(page),
        await range(page),
        await page.isHidden(".side"),
        await page.getAttribute("html", "data-theme"),
      ];
      const [before, version] = [await state(), await page.getAttribute("html", "data-version")];
      written("kept.cubin", cubin);
      await page.locator(`html:not([data-version="${version}"]) .listing`).waitFor();
      assert.deepEqual(await state(), before);
    },
  );
});

test("a half-written build leaves the last good page, which says that it is stale", async (t) => {
  const whole = readFileSync(sample("spill.fatbin"));
  await withPage(
    await served(t, "report", written("half.fatbin", whole), "--watch"),
    async (page) => {
      written("half.fatbin", whole.subarray(0, 3000));
      await page.locator("#stale", { hasText: /stale.*half\.fatbin: truncated/ }).waitFor();
      await page.reload();
      await page.locator("#stale:visible").waitFor();
      assert.equal(await page.locator(".table .row").count(), 8);
      written("half.fatbin", whole);
      await page.locator("#stale").waitFor({ state: "hidden" });
      await opened(page);
    },
  );
});

test("a Triton kernel stays open when its variant changes", async (t) => {
  const build = (warps) => {
    const launch = { name: "total", hash: "0", num_warps: warps, num_stages: 2, shared: 0 };
    const target = { backend: "hip", arch: "gfx942", warp_size: 64 };
    written("cache/A/total.json", JSON.stringify({ ...launch, target }));
    return amdKernel("cache/A/total.amdgcn");
  };
  const inputs = [dirname(dirname(build(4))), sample("filters.cubin")];
  await withPage(await served(t, "report", ...inputs, "--watch"), async (page) => {
    await page.getByRole("link", { name: /^total w4/ }).click();
    await page.click('.listing .row[data-row="7"] .place');
    build(8);
    await page.locator("#crumb", { hasText: "total w8" }).waitFor();
    assert.match((await texts(page, ".listing .selected .text"))[0], /^v_add_u32/);
    assert.match(await page.textContent("main .notice"), /variant .* is not in this build/);
  });
});

test("a row that comes late is shown once it has come", async (t) => {
  // A server gives 2,000 rows at a time.
  const many = family("many.s", 2100, () => 8);
  await withPage(await served(t, "report", many, "--serve"), async (page) => {
    await page.locator(".facts:not(:has(.unlisted))").waitFor();
    await page.keyboard.press("End");
    const [name] = await texts(page, ".table .selected .name");
    await page.waitForURL(/row=/);
    await page.reload();
    await page.locator(".table .selected", { hasText: name }).waitFor();
  });
});

test("a served page asks first for the findings of the rows on screen", async (t) => {
  const address = await served(
    t,
    "report",
    family("many.s", 200, () => 8),
    "--serve",
  );
  await withPage(address, async (page) => {
    // The findings are held back until then, as those of a large library would be.
    await page.addInitScript(() => {
      const [ask, { promise, resolve }] = [window.fetch, Promise.withResolvers()];
      window.fetch = async (path) => {
        if (path.includes("wanted/")) {
          window.wanted ??= [path.split("-").length, document.querySelectorAll(".waiting").length];
          resolve();
        }
        if (path.includes("findings/")) await promise;
        return ask(path);
      };
    });
    await page.reload();
    await page.locator(".table:has(.opens):not(:has(.waiting))").waitFor();
    const [asked, waiting] = await page.evaluate(() => window.wanted);
    assert.equal(asked, waiting);
    assert.ok(asked > 5 && asked < 100, String(asked));
  });
});
