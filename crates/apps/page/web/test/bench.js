// Times the page in Chromium for `cargo xtask bench page`, and prints rows of its table.
// Usage: bench.js saved LABEL PAGE, or bench.js served LABEL PROGRAM LIBRARY

import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const OPENINGS = 5;
const SCROLL_STEPS = 300;

const [mode, label, ...paths] = process.argv.slice(2);
const browser = await launch();
const newPage = () => browser.newPage({ viewport: { width: 1920, height: 1080 } });

function print(what, milliseconds, runs) {
  const time =
    milliseconds < 1000 ? `${milliseconds.toFixed(1)}ms` : `${(milliseconds / 1000).toFixed(1)}s`;
  console.log(`| \`${label}\` | ${what} | ${time} | | | | | ${runs} |`);
}

const quantile = (times, share) =>
  times.toSorted((one, other) => one - other)[Math.floor(times.length * share)];

/** Runs in the page. The milliseconds from navigation until a frame with an element is painted. */
async function shown(selector) {
  const frame = () => new Promise(requestAnimationFrame);
  while (!document.querySelector(selector)) await frame();
  await frame();
  await new Promise((done) => setTimeout(done));
  return performance.now();
}

/** Runs in the page. For each step, the time from its scroll event until its frame is painted. */
async function scroll({ steps, pixels }) {
  const [list, times] = [document.querySelector(".listing .rows"), []];
  list.scrollTop = 0;
  for (let step = 1; step <= steps; step++) {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    list.scrollTop =
      (step * (pixels ?? 7 * list.clientHeight)) % (list.scrollHeight - list.clientHeight);
    const start = await new Promise((done) =>
      addEventListener("scroll", () => done(performance.now()), { capture: true, once: true }),
    );
    // A message is taken up once the frame's layout and paint are done.
    const channel = new MessageChannel();
    requestAnimationFrame(() => channel.port2.postMessage(0));
    await new Promise((done) => {
      channel.port1.onmessage = done;
    });
    times.push(performance.now() - start);
  }
  return times;
}

async function saved([path]) {
  const times = [];
  let page;
  for (let run = 0; run < OPENINGS; run++) {
    await page?.close();
    page = await newPage();
    await page.goto(pathToFileURL(path).href);
    times.push(await page.evaluate(shown, ".listing .row"));
  }
  print("The page opens", quantile(times, 0.5), OPENINGS);
  for (const [how, pixels] of [
    ["a wheel's notch", 120],
    ["a whole screen", null],
  ]) {
    const steps = await page.evaluate(scroll, { steps: SCROLL_STEPS, pixels });
    print(`95% of scroll steps of ${how}`, quantile(steps, 0.95), SCROLL_STEPS);
  }
}

async function served([program, library]) {
  const [page, start] = [await newPage(), performance.now()];
  const server = spawn(program, ["report", library, "--serve"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const reach = async (what, selector) => {
    await page.evaluate(shown, selector);
    print(what, performance.now() - start, 1);
  };
  try {
    const [line] = await once(server.stdout, "data");
    await page.goto(String(line).match(/http:\S+/)[0]);
    await reach("`report --serve`: the first rows", ".table .opens");
    await reach("All rows", ".facts:not(:has(.unlisted))");
    await reach("The findings on screen", ".table:not(:has(.waiting))");
    await reach("All findings", ".facts:not(:has(.progress))");
  } finally {
    server.kill();
  }
}

await { saved, served }[mode](paths);
await browser.close();
