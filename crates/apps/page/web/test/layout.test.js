// Each screen in windows from half a laptop's to a whole desk's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SCREENS } from "./screens.js";
import { doubleClick, opened, settled, withPage } from "./support.js";

/** Runs in the page. It scrolls only what a reader can. */
function faults() {
  const all = [];
  const { scrollWidth, clientWidth, scrollHeight, clientHeight } = document.documentElement;
  if (scrollWidth > clientWidth || scrollHeight > clientHeight) all.push("the page scrolls");
  for (const control of document.querySelectorAll("button:not(.tile), summary, input, .splitter")) {
    if (!control.checkVisibility()) continue;
    control.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { x, y, width, height } = control.getBoundingClientRect();
    const isReached = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    if (!isReached) all.push(`${control.className} ${control.textContent} is out of reach`);
  }
  for (const pane of document.querySelectorAll("section")) {
    const isCut =
      pane.scrollWidth > pane.clientWidth + 1 || pane.scrollHeight > pane.clientHeight + 1;
    if (isCut && getComputedStyle(pane).overflow === "hidden") all.push(`${pane.className} is cut`);
  }
  const [list, text] = [".listing .rows", ".listing .row .text"].map((it) =>
    document.querySelector(it),
  );
  const room = list && list.getBoundingClientRect().right - text.getBoundingClientRect().left;
  // 25 characters, and 5 rows.
  if (list && (room < 180 || list.clientHeight < 128)) all.push(`the listing has ${room} pixels`);
  return all;
}

for (const [name, [url]] of Object.entries(SCREENS)) {
  test(`${name}: nothing is cut off`, () =>
    withPage(url, async (page) => {
      for (const width of [700, 960, 1100, 1366, 1920]) {
        await page.setViewportSize({ width, height: 768 });
        await opened(page);
        assert.deepEqual(await page.evaluate(faults), [], `at ${width} pixels`);
      }
    }));
}

test("a splitter is dragged, moved by keys and reset", () =>
  withPage(SCREENS.kernel[0], async (page) => {
    const width = async () => {
      await settled(page);
      return (await page.locator(".side").boundingBox()).width;
    };
    const [usual, splitter] = [await width(), page.getByLabel("Size of the panel")];
    const { x, y } = await splitter.boundingBox();
    await page.mouse.move(x + 4, y + 100);
    await page.mouse.down();
    await page.mouse.move(x + 104, y + 100);
    await page.mouse.up();
    assert(Math.abs((await width()) - usual - 100) < 2);
    await splitter.press("ArrowLeft");
    assert(Math.abs((await width()) - usual - 76) < 3);
    await doubleClick(splitter);
    assert.equal(await width(), usual);
  }));
