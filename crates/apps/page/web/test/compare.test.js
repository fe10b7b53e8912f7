// Two builds compared.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { amdKernel, editedLoops, family, MARKUP, manyLoops } from "./kernels.js";
import { column, pageBy, pageOf, texts, withPage, written } from "./support.js";

const loops = readFileSync(manyLoops(20), "utf8");
const edited = readFileSync(editedLoops(20), "utf8");

/** A file of two kernels. */
function build(file, text, options) {
  return written(
    file,
    `${text}\n${readFileSync(amdKernel(file, { name: MARKUP, ...options }), "utf8")}`,
  );
}

const [old, changed] = [build("old.s", loops), build("new.s", edited, { addend: "2.0" })];
const url = pageOf("diff", old, changed);

test("the kernels that differ are listed, and one opens at its change", () =>
  withPage(url, async (page) => {
    assert.match(await page.textContent(".facts"), /^2 kernels: 2 changed/);
    await page.fill("#search", "script");
    await page.getByRole("link", { name: MARKUP }).click();
    await page.locator(".hunks").waitFor();
    assert.deepEqual(await texts(page, ".selected .removed mark"), ["v2"]);
    assert.deepEqual(await texts(page, ".selected .added .text"), ["v_add_f32_e32 v1, 2.0, v1"]);
    assert.match(await page.textContent(".evidence"), /total\.py:4 sum \+= x/);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("what is alike is folded, and keys step from change to change", () =>
  withPage(url, async (page) => {
    await page.getByRole("link", { name: "loops" }).click();
    await page.locator(".hunks").waitFor();
    // Of 82 instructions, the 24th and the 64th differ. Three are shown on either side.
    const folds = (...counts) => counts.map((count) => `${count} instructions alike`);
    assert.deepEqual(await texts(page, ".fold"), folds(20, 33, 15));
    await page.keyboard.press("]");
    assert.deepEqual(await texts(page, ".selected mark"), ["15", "51"]);
    await page.getByText("Previous change").click();
    assert.deepEqual(await texts(page, ".selected mark"), ["5", "55"]);
    await page.getByText("15 instructions alike").click();
    await page.fill("#search", "endpgm");
    assert.deepEqual(await texts(page, ".selected .half .text"), ["s_endpgm", "s_endpgm"]);
    await page.getByText("All rows").click();
    await page.keyboard.press("Home");
    assert.deepEqual(await texts(page, ".fold"), []);
    await page.click(".evidence");
    assert.deepEqual(await texts(page, ".selected mark"), ["5", "55"]);
  }));

test("builds that are the same say so", () =>
  withPage(pageOf("diff", old, build("same.s", loops)), async (page) => {
    assert.match(await page.textContent("main"), /2 identical.*No kernel differs/);
  }));

test("a column sorts by how much worse it got, and its leaders open", () => {
  // The Nth has 4 N + 8 registers before. Only the last six grow, and the 36th the most.
  const grown = (at) => (at === 36 ? 400 : at > 33 ? 5 * at + 8 : 8);
  const builds = [family("before.s", 40), family("after.s", 40, grown)];
  written("after.s", readFileSync(builds[1], "utf8").replaceAll("v0, v1", "2.0, v1"));
  return withPage(pageOf("diff", ...builds, "--max-kernels=4"), async (page) => {
    await page.getByRole("button", { name: "Registers" }).click();
    assert.deepEqual((await column(page, "Registers")).slice(0, 3), [
      "152 → 400",
      "164 → 203",
      "160 → 198",
    ]);
    assert.equal(await page.locator(".table .row").first().locator("a").count(), 1);
    await page.getByRole("button", { name: "Registers" }).click();
    assert.equal((await column(page, "Registers"))[0], "140 → 8");
    await page.locator(".table .row:not(:has(a))").first().click();
    const [command, name] = [await page.textContent(".command"), await page.textContent("#crumb")];
    await withPage(pageBy(command), async (own) =>
      assert.equal(await own.textContent("#crumb"), name),
    );
  });
});
