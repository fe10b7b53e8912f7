// A random walk through the controls of each screen. Every address on the way must bring back what was seen there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SEED, seeded } from "./random.js";
import { SCREENS } from "./screens.js";
import { opened, travel, withPage } from "./support.js";

const STEPS = Number(process.env.ISASCOPE_TEST_STEPS ?? 12);
const STEPS_TO_A_RELOAD = 6;
/** A little longer than the page puts off writing its address. */
const REST_MS = 140;

const COMMON = [".choice", "main button", ".row", "#theme"];
const KEYS =
  "ArrowDown PageDown End Home Enter ] [ r w s n N p o t + - ArrowRight 1 2 3 4 5 Escape";
const WORDS = ["1", "mov", "tile", "add", "sum", "x"];

/** Runs in the page. All that a reader can see of its state: words, and measures in pixels. */
function look() {
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const states = (it) => [
    [...it.classList].sort(),
    it.dataset.mark,
    it.dataset.order,
    it.ariaPressed,
    it.open,
  ];
  const box = (it) => ["x", "y", "width", "height"].map((side) => it.getBoundingClientRect()[side]);
  return {
    words: [
      `${document.documentElement.dataset.theme} ${document.querySelector("#search").value}`,
      // biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count.
      ...document.body.innerText.split("\n"),
      ...shown(".row, .node, button, details").map((it) => states(it).join()),
    ],
    pixels: [
      ...shown("section, .stage svg, .cursor.selected").flatMap(box),
      ...shown(".rows, .scroller").flatMap((it) => [it.scrollTop, it.scrollLeft]),
    ],
  };
}

/** Runs in the page. The middles of those that are not covered or scrolled away. */
function targets(selector) {
  return [...document.querySelectorAll(selector)].flatMap((it) => {
    const { x, y, width, height } = it.getBoundingClientRect();
    const point = [Math.round(x + Math.min(width / 2, 150)), Math.round(y + height / 2)];
    return it.contains(document.elementFromPoint(...point)) && !it.disabled ? [point] : [];
  });
}

/** Does one thing, and says what. */
async function act(page, own, { below, among }) {
  const point = async (selector) => among(await page.evaluate(targets, selector));
  const kind = among(["click", "click", "click", "click", "key", "key", "wheel", "type", "drag"]);
  if (kind === "key") {
    const key = among(KEYS.split(" "));
    await page.keyboard.press(key);
    return key;
  }
  if (kind === "type" && (await page.isVisible("#search"))) {
    const word = among(WORDS);
    await page.fill("#search", word);
    await page.keyboard.press("Escape");
    return `/${word}`;
  }
  const selector = { wheel: ".rows, .scroller, .area, .stage", drag: ".splitter, .stage, .area" }[
    kind
  ];
  const wanted = selector ?? among(below(3) > 0 ? own : COMMON);
  const at = (await point(wanted)) ?? (await point("#home"));
  await page.mouse.move(...at);
  if (kind === "wheel") await page.mouse.wheel(0, among([-240, 120, 600]));
  else {
    await page.mouse.down();
    if (kind === "drag") await page.mouse.move(at[0] + below(80) - 30, at[1] + below(60) - 20);
    await page.mouse.up();
  }
  return `${kind} ${wanted} at ${at}`;
}

/** The address and the looks, once neither changes. */
async function rest(page, pause = 0) {
  await page.mouse.move(1, 1);
  await page.waitForTimeout(pause);
  let last;
  for (;;) {
    await opened(page);
    const now = {
      hash: await page.evaluate(() => location.hash.slice(1)),
      ...(await page.evaluate(look)),
    };
    if (JSON.stringify(now) === last && !now.words.includes("Drawing…")) return now;
    last = JSON.stringify(now);
  }
}

function withoutSelection(hash) {
  return hash
    .split("&")
    .filter((it) => !/^(row|at|match|view|fold|(\w+-)?top)=/.test(it))
    .join("&");
}

function assertAlike(now, before, how) {
  const lost = now.words.flatMap((word, at) =>
    word === before.words[at] ? [] : [[word, before.words[at]]],
  );
  assert.deepEqual([now.words.length, lost.slice(0, 3)], [before.words.length, []], how);
  const moved = now.pixels.flatMap((it, at) =>
    Math.abs(it - before.pixels[at]) < 1.5 ? [] : [[at, it, before.pixels[at]]],
  );
  assert.deepEqual(moved, [], how);
}

for (const [name, [url, ...own]] of Object.entries(SCREENS)) {
  test(`${name}: reload, Back and Forward restore each state (seed ${SEED})`, () =>
    withPage(url, async (page) => {
      const [random, done, leftByClick] = [seeded(name), [], new Set()];
      const entries = () => page.evaluate(() => history.length);
      // The last state of each entry in the history.
      const [first, states] = [await entries(), [await rest(page)]];
      const check = async (how, state) => {
        const now = await rest(page);
        const story = `${how} to #${state.hash}, after: ${done.join("; ")}`;
        assert.equal(now.hash, state.hash, story);
        assertAlike(now, state, story);
      };
      for (let step = 1; step <= STEPS; step++) {
        done.push(await act(page, own, random));
        const now = await rest(page, REST_MS);
        const at = (await entries()) - first;
        assert(at <= states.length, `${done.at(-1)} made several steps`);
        // Nothing may change without the address.
        if (now.hash === states.at(-1).hash) assertAlike(now, states.at(-1), done.join("; "));
        if (at === states.length && /^click \.(row|register)/.test(done.at(-1)))
          leftByClick.add(at - 1);
        states[at] = now;
        if (step % STEPS_TO_A_RELOAD > 0) continue;
        await page.reload();
        await check("Reload", now);
      }
      assert(states.length > 1, `no step for Back, after: ${done.join("; ")}`);
      for (let at = states.length - 2; at >= 0; at--) {
        await travel(page, -1);
        // A click selects its row before it leaves, and Back returns to that row.
        const now = await rest(page);
        const isSelection = now.hash !== states[at].hash && leftByClick.has(at);
        if (isSelection)
          assert.equal(withoutSelection(now.hash), withoutSelection(states[at].hash));
        else await check("Back", states[at]);
        states[at] = now;
      }
      for (const state of states.slice(1)) {
        await travel(page, 1);
        await check("Forward", state);
      }
    }));
}
