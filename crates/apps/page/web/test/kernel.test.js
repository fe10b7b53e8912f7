// The kernel view, on NVIDIA's code, AMD's and PTX.

import assert from "node:assert/strict";
import { test } from "node:test";
import { amdKernel, MARKUP, manyLoops, ptxKernel, twoArms } from "./kernels.js";
import {
  addressHas,
  hoverText,
  opened,
  placing,
  pointAt,
  sample,
  saved,
  selected,
  settled,
  texts,
  travel,
  withPage,
  written,
} from "./support.js";

const nvidia = saved(sample("filters.cubin"));
const amd = saved(amdKernel("total.s", { name: MARKUP }));
const ptx = saved(ptxKernel());

const row = (page, index) => page.locator(`.listing .row[data-row="${index}"]`);
const sourceLine = async (page, pane = "source") =>
  (await texts(page, `.${pane} .selected .text`))[0].trim();

async function rowsWith(page, selector) {
  await settled(page);
  return page
    .locator(`.listing .row${selector}`)
    .evaluateAll((rows) => rows.map((it) => Number(it.dataset.row)));
}

const marked = (page, mark) => rowsWith(page, `[data-mark="${mark}"]`);

async function tooltipOf(page, locator) {
  await locator.hover();
  return page.textContent("#tooltip:visible");
}

for (const [name, url, { init, load, add, branch, store, sum, opcode }] of [
  ["AMD", amd, { init: 1, load: 3, add: 6, branch: 9, store: 10, sum: "v1", opcode: "v_add_f32" }],
  ["PTX", ptx, { init: 1, load: 2, add: 3, branch: 5, store: 6, sum: "%sum", opcode: "add" }],
]) {
  test(`${name}: a selection shows in the source, the listing, the charts and the graph`, () =>
    withPage(`${url}#tab=flow`, async (page) => {
      await row(page, store).locator(".place").click();
      assert.equal(await sourceLine(page), "return sum");
      await page.locator(".source").getByText("sum = 0").click();
      assert.equal(await selected(page), 0);
      assert.deepEqual(await marked(page, "related"), [...Array(load).keys()]);

      await page.locator(".stage .node", { hasText: "bb1" }).click();
      assert.equal(await selected(page), load);
      assert.equal(await sourceLine(page), `for x in data: # ${MARKUP}`);
      assert.match((await texts(page, ".stage .selected"))[0], /^bb1/);
      const left = await page
        .locator(".cursor.selected")
        .first()
        .evaluate((it) => Number.parseFloat(it.style.left));
      assert(Math.abs(left - (100 * (load + 0.5)) / (store + 2)) < 0.01);

      const { width, height } = await page.locator(".area").first().boundingBox();
      await page
        .locator(".area")
        .first()
        .click({ position: { x: width - 2, y: height / 2 } });
      assert.equal(await selected(page), store + 1);
      assert.match((await texts(page, ".stage .selected"))[0], /^bb2/);
      assert.equal(await page.locator("img").count(), 0);
    }));

  test(`${name}: a register leads to its writes and reads, round the loop`, () =>
    withPage(url, async (page) => {
      const operands = row(page, add).locator(".register", { hasText: sum });
      await operands.last().click();
      assert.deepEqual(await marked(page, "write"), [init, add]);
      assert.equal((await marked(page, "read")).at(-1), store);
      await operands.first().click();
      assert.deepEqual(await marked(page, "write"), [add]);
      await page.locator(".trace .read .link").last().click();
      assert.equal(await selected(page), store);
      await page.keyboard.press("Escape");
      assert.deepEqual(await marked(page, "write"), []);
    }));

  test(`${name}: the loop has a bar and an arrow, which can be followed and gone back from`, () =>
    withPage(url, async (page) => {
      assert.equal(
        await page.locator(`.arrows .back[data-from="${branch}"][data-to="${load}"]`).count(),
        1,
      );
      assert.equal(await tooltipOf(page, row(page, add).locator(".loops")), "In 1 loop");
      await row(page, store).locator(".loops").hover();
      assert(await page.isHidden("#tooltip"));
      await row(page, branch).getByText("again").click();
      assert.equal(await selected(page), load);
      await addressHas(page, "at", String(load));
      await travel(page, -1);
      await row(page, branch).and(page.locator(".selected")).waitFor();
      await travel(page, 1);
      await row(page, load).and(page.locator(".selected")).waitFor();
    }));

  test(`${name}: opcodes are explained, counted and found`, () =>
    withPage(url, async (page) => {
      assert.match(
        await tooltipOf(page, row(page, add).locator(".opcode")),
        new RegExp(`^${opcode}: Adds`),
      );
      await page.getByText("Mix").click();
      await page.locator(".tally", { hasText: /^store/ }).click();
      assert.deepEqual(await marked(page, "related"), [store]);
      await page.keyboard.press("/");
      await page.keyboard.type("GLOBAL");
      assert.deepEqual(await rowsWith(page, ".found"), [load, store]);
      assert.equal(await page.textContent("#matches"), "2 of 2");
      await page.keyboard.press("Enter");
      await page.keyboard.press("n");
      assert.equal(await selected(page), load);
    }));
}

test("AMD: a wait shows what it is for, and a finding leads to it", () =>
  withPage(amd, async (page) => {
    assert.equal(await page.textContent("#crumb"), MARKUP);
    await row(page, 2).locator(".opcode").click();
    assert.deepEqual(await marked(page, "awaited"), [0]);
    await page.locator(".finding", { hasText: "awaited" }).locator(".evidence").click();
    assert.equal(await selected(page), 5);
    assert.equal(await sourceLine(page), "sum += x");
    await page.keyboard.press("w");
    assert.deepEqual(await marked(page, "awaited"), [3]);
  }));

test("AMD: the chart has the occupancy steps, and the map leads to a value", () =>
  withPage(amd, async (page) => {
    // 512 registers, in eights: 64 for each of 8 waves, and 72 for each of 7.
    const label = await page.locator("canvas").first().getAttribute("aria-label");
    assert.match(label, /At 72: ≤72: 7 waves\. At 64: ≤64: 8 waves\.$/);
    // The map has v0 to v2. v1 is its middle third.
    assert.equal((await hoverText(page, 1, 3.5 / 12))[1], "v1 is live from x=1 to 10");
    await page.mouse.down();
    await page.mouse.up();
    // It comes from before the loop, or from its last iteration.
    assert.deepEqual([await marked(page, "write"), await marked(page, "read")], [[1, 6], [10]]);
    await pointAt(page, 1, 8.5 / 12);
    await page.mouse.down();
    await page.mouse.up();
    assert.deepEqual(await marked(page, "write"), [6]);
    await page.locator(".chart").getByText("SGPR").click();
    // s4 to s6 are live in the loop.
    assert.equal((await hoverText(page, 0, 5.5 / 12))[1], "3 SGPR live");
  }));

test("the keyboard alone follows registers and branches, and lists itself", () =>
  withPage(`${amd}#at=9`, async (page) => {
    await page.keyboard.press("Enter");
    assert.equal(await selected(page), 3);
    await page.keyboard.press("r");
    await page.keyboard.press("]");
    assert.equal(await selected(page), 6);
    await page.keyboard.press("3");
    await addressHas(page, "tab", "mix");
    await page.keyboard.press("?");
    assert.match(await page.textContent("dialog[open]"), /Follow the branch/);
    await page.keyboard.press("Escape");
    await page.keyboard.press("t");
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  }));

test("NVIDIA: controls are explained, and a wait shows what holds its scoreboard", () =>
  withPage(`${nvidia}#at=0x0040`, async (page) => {
    // The first instruction loads R1, and this is the first to read it.
    assert.deepEqual(await texts(page, ".listing .selected .text"), ["IADD3 R1, R1, -0xa0, RZ"]);
    assert.match(
      await tooltipOf(page, row(page, 0).locator(".wr")),
      /^Holds scoreboard 0 until it has written/,
    );
    assert.match(await tooltipOf(page, row(page, 4).locator(".st")), /after 11 cycles/);
    assert.match(await tooltipOf(page, row(page, 4).locator(".opcode")), /^IADD3: Adds three/);
    assert.match(await tooltipOf(page, row(page, 4).locator(".wait")), /^Waits for scoreboard 0 /);
    await row(page, 4).locator(".wait").click();
    assert.deepEqual(await marked(page, "awaited"), [0]);
    await row(page, 4).locator(".register").last().click();
    assert.deepEqual([await marked(page, "write"), await marked(page, "read")], [[0], [4]]);
    // `ULDC.64 UR4` writes a pair.
    await row(page, 2).locator(".register").click();
    assert.equal(await page.textContent(".trace .chip"), "UR4-UR5");
    await row(page, 5).locator(".target").click();
    assert.deepEqual(await texts(page, ".listing .selected .label"), [".L0"]);
  }));

test("NVIDIA: source, PTX and SASS are linked, and a finding leads to all three", () =>
  withPage(
    nvidia,
    async (page) => {
      const minor = page.locator(".finding", { hasText: "Double precision" });
      await minor.locator("summary").click();
      await minor.locator(".evidence").click();
      assert.match((await texts(page, ".listing .selected .text"))[0], /^DMUL/);
      assert.match(await sourceLine(page, "ptx"), /^mul\.f64/);
      assert.match(await sourceLine(page), /\* 0\.1;$/);
      await page.locator(".ptx .has-code", { hasText: "cvt.rn.f32.f64" }).click();
      assert.match((await texts(page, ".listing .selected .text"))[0], /^F2F\.F32\.F64/);

      // 65,536 registers are 32 for each thread of 64 warps.
      assert.match(
        await page.locator("canvas").first().getAttribute("aria-label"),
        /≤32: 64 warps/,
      );
      await page.keyboard.press("3");
      await page.locator(".tally", { hasText: /^DMUL/ }).click();
      assert.deepEqual(await marked(page, "related"), [await selected(page)]);
      await page.keyboard.press("2");
      await page.locator(".stage .selected", { hasText: "filters.cu" }).waitFor();
      await page.getByRole("button", { name: "PTX" }).click();
      assert(await page.isHidden(".ptx"));
    },
    1920,
  ));

test("a link names an instruction, and opens at it", () =>
  withPage(nvidia, async (page) => {
    await page.keyboard.press("Home");
    await page.keyboard.press("ArrowDown");
    await addressHas(page, "at", "0x0010");
    await page.reload();
    await opened(page);
    assert.equal(await selected(page), 1);
  }));

test("--no-source keeps the lines and leaves out their text", () =>
  withPage(saved(sample("filters.cubin"), "--no-source"), async (page) => {
    assert.doesNotMatch(await page.textContent("main"), /signal|sum\.x/);
    assert.deepEqual(await texts(page, ".source .selected .place"), ["10"]);
  }));

test("a large graph has its loops folded, and pans and zooms", () =>
  withPage(`${saved(manyLoops(20))}#tab=flow`, async (page) => {
    await page.locator(".stage svg").waitFor();
    assert.equal(await page.locator(".stage .folded").count(), 20);
    const first = await selected(page);
    await page.locator(".folded", { hasText: "Loop at bb31" }).click();
    await page.locator(".trail", { hasText: "Loop at bb31" }).waitFor();
    assert.equal(await page.locator(".stage .block").count(), 3);
    assert.equal(await selected(page), first);

    const [before, { x, y }] = [await placing(page), await page.locator(".stage").boundingBox()];
    await page.mouse.move(x + 5, y + 5);
    await page.mouse.down();
    await page.mouse.move(x + 45, y + 25);
    await page.mouse.up();
    assert.equal(Math.round((await placing(page)).x - before.x), 40);
    await page.mouse.wheel(0, -300);
    await settled(page);
    assert.equal(((await placing(page)).scale / before.scale).toFixed(2), "2.00");
    await page.getByText("Fit").click();
    assert.deepEqual(await placing(page), before);
    await page.locator(".trail").getByText("Kernel").click();
    await page.locator(".folded", { hasText: "Loop at bb31" }).waitFor();
  }));

test("each half of a v_dual has a result and sources of its own", () => {
  const dual = written(
    "dual.s",
    `.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
    v_mov_b32 v0, 1                                  // 0
    v_mov_b32 v1, 2                                  // 1
    v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0   // 2
    global_store_b64 v[2:3], v[0:1], off             // 3
    s_endpgm`,
  );
  return withPage(saved(dual), async (page) => {
    for (const [operand, writer] of [2, 1, 2, 0].entries()) {
      await row(page, 2).locator(".register").nth(operand).click();
      assert.deepEqual(await marked(page, "write"), [writer]);
    }
  });
});

test("a source that is also a half of the result is traced as a source", () => {
  // cuobjdump has `IMAD.WIDE.U32 R12, R13, 0x4, R2` here.
  const at = 0x5c0 / 16;
  const matmul = saved(sample("matmul.fatbin"), "--arch=sm_90", "--kind=cubin");
  return withPage(`${matmul}#at=${at}`, async (page) => {
    const traced = async (name) => {
      await row(page, at).locator(".register").getByText(name, { exact: true }).click();
      return [await page.textContent(".trace .chip"), (await marked(page, "write")).includes(at)];
    };
    assert.deepEqual(await traced("R13"), ["R13", false]);
    assert.deepEqual(await traced("R12"), ["R12-R13", true]);
    assert.deepEqual(await traced("R2"), ["R2-R3", false]);
  });
});

test("a spill's cause leads to its place, where the live and the spilled make up its need", () =>
  withPage(nvidia, async (page) => {
    const cause = page.locator(".finding p", { hasText: "Cause:" });
    const [, place, need, spilled] = (await cause.textContent()).match(
      /at (0x\S+) .* need (\d+) .* the (\d+) that are spilled/,
    );
    await page.keyboard.press("Home");
    await cause.getByRole("button").click();
    assert.deepEqual(await texts(page, ".listing .selected :is(.place, .count)"), [
      place,
      String(need - spilled),
    ]);
  }));

test("the flow counts AGPRs as the listing does", () =>
  withPage(`${saved(twoArms())}#tab=flow&at=14`, async (page) => {
    // v0 to v3, and a0.
    assert.deepEqual(await texts(page, ".listing .selected .count"), ["5"]);
    await page.locator(".stage .selected", { hasText: "5 VGPR+AGPR" }).waitFor();
  }));
