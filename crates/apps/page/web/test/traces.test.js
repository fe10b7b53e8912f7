// What a click traces, against the chains that `disasm --deps` prints.

import assert from "node:assert/strict";
import { test } from "node:test";
import { twoArms } from "./kernels.js";
import { SEED, seeded } from "./random.js";
import { fixture, printed, sample, saved, withPage } from "./support.js";

const MAP_CLICKS = 30;
/** The line under the listing links to no more rows than this, and counts the rest. */
const LINKS = 8;

/** Its rows, each with the rows that can have written each register that it reads. -1 is the start. */
function chainsOf(words) {
  const { kernels } = JSON.parse(printed("disasm", ...words, "--deps", "--format=json"));
  const all = kernels[0].instructions;
  const rowAt = (offset) => all.findIndex((it) => it.offset === offset);
  const writersOf = ({ registers, made_at, from_start }) =>
    registers.map((name) => [name, [...(from_start ? [-1] : []), ...made_at.map(rowAt)]]);
  return all.map((it) => ({
    ...it,
    place: it.line ? String(it.line) : `0x${it.offset.toString(16).padStart(4, "0")}`,
    writers: new Map((it.inputs ?? []).flatMap(writersOf)),
  }));
}

/** What the page must say of a value. `parts` has the writers of each of its registers. */
function expected(rows, parts) {
  const writers = [...new Set(parts.flatMap(([, own]) => own))].sort((one, other) => one - other);
  const readers = [...rows.keys()].filter((row) =>
    parts.some(([name, own]) => rows[row].writers.get(name)?.some((it) => own.includes(it))),
  );
  const listed = (all) => ({
    places: all.slice(0, LINKS).map((row) => rows[row].place),
    more: Math.max(0, all.length - LINKS),
  });
  const written = writers.filter((row) => row >= 0);
  return { fromStart: writers.includes(-1), written: listed(written), read: listed(readers) };
}

/** Runs in the page. */
function shownTrace() {
  const [chip, written, read] = document.querySelector(".trace").children;
  const listed = (group) => ({
    places: [...group.children].map((link) => link.textContent),
    more: Number(group.textContent.match(/and (\d+) more/)?.[1] ?? 0),
  });
  const fromStart = written?.textContent.includes("from the start");
  return chip
    ? [chip.textContent, { fromStart, written: listed(written), read: listed(read) }]
    : [];
}

/** Runs in the page. For each register in the listing: its row, where it is in the text, and its trace. */
async function clickAll() {
  const [list, all] = [document.querySelector(".listing .rows"), []];
  const rowAt = (row) => list.querySelector(`.row[data-row="${row}"]`);
  for (let row = 0; ; row++) {
    if (!rowAt(row)) list.scrollTop = 20 * row;
    for (let frame = 0; frame < 2 && !rowAt(row); frame++) await new Promise(requestAnimationFrame);
    if (!rowAt(row)) return all;
    let column = 0;
    for (const piece of rowAt(row).querySelector(".text").childNodes) {
      if (piece.classList?.contains("register")) {
        piece.click();
        all.push([row, column, ...shownTrace()]);
      }
      column += piece.textContent.length;
    }
  }
}

/** The registers of a title such as `R4-R7`. */
function namesIn(title) {
  const [, file, first, last] = title.match(/^(\D+)(\d+)-\D+(\d+)$/) ?? [];
  if (!file) return title.split("-");
  return Array.from({ length: last - first + 1 }, (_, at) => file + (Number(first) + at));
}

/** The operand that a column of an instruction's text lies in. A guard is none. */
function operandAt({ text, operands }, column) {
  let end = text.match(/^(@\S+ )?\S+/)[0].length;
  return operands.find((operand) => {
    const start = text.indexOf(operand.text, end);
    end = start + operand.text.length;
    return start <= column && column < end;
  });
}

/**
 * The rows and registers whose writers `--deps` tells: those of a read, and those above it for as
 * long as nothing joins, leaves or writes the register.
 */
function knownPoints(rows, file) {
  const isTarget = new Set(rows.map((it) => it.target));
  return rows.flatMap(({ writers }, reader) =>
    [...writers].flatMap(([name, own]) => {
      const points = new RegExp(`^${file}\\d+$`).test(name) ? [[reader, name, own]] : [];
      for (let row = reader; points.length > 0 && row > 0; row--) {
        const [above, joins] = [rows[row - 1], rows[row].label || isTarget.has(rows[row].offset)];
        const leaves = above.target !== null || /EXIT|RET|CALL|endpgm/.test(above.text);
        if (joins || leaves || own.includes(row - 1)) break;
        points.push([row - 1, name, own]);
      }
      return points;
    }),
  );
}

for (const [title, file, words] of [
  ["NVIDIA, with a loop", "R", [sample("filters.cubin")]],
  [
    "NVIDIA, with guards",
    "R",
    [fixture("compat/triton-disasm/collatz-sm100/collatz.sm_100.cubin")],
  ],
  ["AMD, compiled", "v", [sample("saxpy.hipfb"), "--arch=gfx942", "--kernel=saxpy"]],
  ["AMD, with two arms", "v", [twoArms()]],
]) {
  const [rows, url] = [chainsOf(words), saved(...words)];

  test(`${title}: every operand is traced as by --deps`, () =>
    withPage(url, async (page) => {
      const all = await page.evaluate(`{ ${shownTrace}; (${clickAll})() }`);
      const named = rows.filter((it) => it.operands.some((own) => own.registers.length > 0));
      assert(new Set(all.map(([row]) => row)).size >= 0.9 * named.length);
      for (const [row, column, chip, trace] of all) {
        const [names, operand] = [namesIn(chip), operandAt(rows[row], column)];
        const where = `${chip} in ${rows[row].place} ${rows[row].text}`;
        assert(!operand || names.every((name) => operand.registers.includes(name)), where);
        const isResult = operand?.written && operand.kind !== "memory";
        const parts = names.map((it) => [it, isResult ? [row] : (rows[row].writers.get(it) ?? [])]);
        assert.deepEqual(trace, expected(rows, parts), where);
      }
    }));

  test(`${title}: the map is traced as by --deps (seed ${SEED})`, () =>
    withPage(`${url}#charts-size=45&panel=0&map-size=70`, async (page) => {
      const [{ among }, points] = [seeded(title), knownPoints(rows, file)];
      const label = await page.locator(".map canvas").getAttribute("aria-label");
      const count = Number(label.match(/each of (\d+) registers/)[1]);
      const length = Number((await page.textContent(".range")).match(/\d+/)[0]);
      const { x, y, width, height } = await page.locator(".map .area").boundingBox();
      // Half of the clicks go where control flow matters.
      const joined = points.filter(([row, , own]) => own.length > 1 || own[0] > row);
      for (let click = 0; click < MAP_CLICKS; click++) {
        const [row, name, own] = among(click % 2 && joined.length > 0 ? joined : points);
        const up = (Number(name.slice(file.length)) + 0.5) / count;
        await page.mouse.click(x + (width * (row + 0.5)) / length, y + height * (1 - up));
        const where = `${name} at ${rows[row].place}`;
        assert.deepEqual(
          await page.evaluate(shownTrace),
          [name, expected(rows, [[name, own]])],
          where,
        );
      }
    }));
}

test("a value in one arm of a branch does not come from the other", () =>
  withPage(`${saved(twoArms())}#mark=held:10:v1`, async (page) => {
    // Row 10 is in the second arm. The nearest write above it, in row 7, is in the first.
    const marked = page.locator('.listing [data-mark="write"]');
    assert.deepEqual(await marked.evaluateAll((all) => all.map((it) => it.dataset.row)), [
      "1",
      "14",
    ]);
  }));
