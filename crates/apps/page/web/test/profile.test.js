// A profile on the page. Its numbers are made up.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP, trace } from "./kernels.js";
import { pageOf, saved, selected, settled, texts, withPage } from "./support.js";

const slow = trace("slow.csv", 800);
const url = saved(slow);

/** The heat of all that a selector finds. */
async function heats(page, selector) {
  await settled(page);
  const heat = (all) => all.map((it) => Number(it.style.getPropertyValue("--heat")));
  return page.locator(selector).evaluateAll(heat);
}

test("it opens at the stall, and a cause leads to its load", () =>
  withPage(url, async (page) => {
    assert.equal(await selected(page), 2);
    const cause = page.locator(".profile .evidence").first();
    assert.match(await cause.textContent(), /^80% wait for the global load at wait\.py:1/);
    assert.equal(await cause.locator("code").textContent(), `wait.py:1  x = load() # ${MARKUP}`);
    await cause.click();
    assert.equal(await selected(page), 1);
    await page.locator('.listing .row[data-row="2"] .place').click();
    assert.equal(await page.getAttribute('.listing .row[data-row="1"]', "data-mark"), "awaited");
    assert.equal(await page.locator("img").count(), 0);
  }));

test("the listing, the source and the flow have heat, and estimates look otherwise", () =>
  withPage(`${url}#tab=flow`, async (page) => {
    const hottest = (all) => all.indexOf(Math.max(...all));
    assert.equal(hottest(await heats(page, ".listing .row .measured.hot")), 2);
    assert.deepEqual(await texts(page, ".source .weight.estimated"), ["~84%", "~12%", "~4%"]);
    await page.locator(".stage .node").first().waitFor();
    assert.equal(hottest(await heats(page, ".stage .node")), 1);
    const style = (selector) =>
      page
        .locator(`.listing .row ${selector}`)
        .first()
        .evaluate((it) => getComputedStyle(it).fontStyle);
    assert.notEqual(await style(".estimated"), await style(".measured"));
  }));

test("a comparison says where the time moved", () =>
  withPage(pageOf("diff", slow, trace("fast.csv", 300)), async (page) => {
    assert.deepEqual(await texts(page, ".times h3"), ["total: 1,000 → 500 cycles (-50.0%)"]);
    assert.deepEqual((await texts(page, ".times td")).slice(5), [
      "~-500",
      "~800",
      "~300",
      "global memory",
      "wait.py:1",
    ]);
  }));
