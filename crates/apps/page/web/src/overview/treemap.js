// Code size as areas: by template family, then by its instances, and then by target.

import { keptText } from "../address.js";
import { button, element, fill, pane, titled } from "../dom.js";
import { counted, grouped, size } from "../numbers.js";
import { isGrave } from "./columns.js";
import { distinctions } from "./labels.js";
import { squarify } from "./squarify.js";

/** @import { Row } from "../types.js" */
/** @import { Library } from "./library.js" */
/** @import { Box } from "./squarify.js" */

/** @typedef {"family" | "name" | null} Level What the kernels of a tile share. `null` is for single ones. */
/** @typedef {{ label: string, title: string, rows: Row[], bytes: number, open: () => void }} Tile */

const MAX_TILES = 200;
/** The pixels that a name needs. */
const LABELLED = { width: 32, height: 18 };

/** What a kernel shares with its builds for other targets. @param {Row} row */
export const instanceOf = ({ selector }) =>
  [selector.symbol, selector.variant].filter(Boolean).join("/");

/** @type {[Level, string, (row: Row) => string][]} */
const LEVELS = [
  ["family", "family", (row) => row.family],
  ["name", "kernel", instanceOf],
  [null, "target", (row) => row.key],
];

/** @param {Row[]} rows */
export const bytesOf = (rows) => rows.reduce((sum, row) => sum + (row.bytes ?? 0), 0);

/**
 * @param {Library} library
 * @param {(level: Level, value: string) => void} onChoice Without a level, the value is a kernel's key.
 */
export function treemap(library, onChoice) {
  const [heading, board] = [element("h2", "wide"), element("div", "board")];
  /** How many times the reader has gone on to the tiles that were too small to draw. */
  const page = keptText("tiles");
  /** @type {Tile[]} */
  let all = [];

  const turnTo = (/** @type {number} */ number) => {
    page.value = number > 0 ? String(number) : null;
    draw();
  };
  const back = titled(
    button("chip", () => turnTo(0)),
    "Show the largest too",
  );
  const draw = () => {
    const asked = Number.parseInt(page.value ?? "", 10);
    const number = asked > 0 && asked * MAX_TILES < all.length ? asked : 0;
    const tiles = all.slice(number * MAX_TILES);
    const rest = tiles.splice(MAX_TILES);
    if (rest.length > 0) {
      const [label, rows] = [`${grouped(rest.length)} smaller`, rest.flatMap((it) => it.rows)];
      tiles.push({
        label,
        title: label,
        rows,
        bytes: bytesOf(rows),
        open: () => turnTo(number + 1),
      });
    }
    fill(back, `without the ${grouped(number * MAX_TILES)} largest`).hidden = number === 0;
    const room = { x: 0, y: 0, width: board.clientWidth, height: board.clientHeight };
    const weights = tiles.map((it) => it.bytes);
    const boxes = room.width * room.height > 0 ? squarify(weights, room) : [];
    fill(board, ...boxes.map((box, at) => tile(tiles[at], box, at === MAX_TILES)));
    if (tiles.length === 0) fill(board, element("p", "aside", "No machine code to show."));
  };
  new ResizeObserver(draw).observe(board);

  const show = (/** @type {Row[]} */ shown) => {
    const sized = shown.filter((row) => row.bytes);
    const differs = (/** @type {(typeof LEVELS)[0]} */ [, , keyOf]) =>
      sized.some((row) => keyOf(row) !== keyOf(sized[0]));
    const [level, noun, keyOf] = LEVELS.find(differs) ?? LEVELS[1];
    const groups = [...Map.groupBy(sized, keyOf)];
    const firsts = groups.map(([, rows]) => rows[0]);
    const titleOf = (/** @type {Row} */ row) => {
      if (level) return level === "family" ? row.family : row.name;
      return [row.target, library.fileOf(row)].filter(Boolean).join(", ");
    };
    const labels = level === "name" ? distinctions(firsts, titleOf) : firsts.map(titleOf);
    all = groups.map(([value, rows], at) => {
      const open = () => (rows.length > 1 ? onChoice(level, value) : onChoice(null, rows[0].key));
      return { label: labels[at], title: titleOf(rows[0]), rows, bytes: bytesOf(rows), open };
    });
    all.sort((one, other) => other.bytes - one.bytes);
    heading.textContent = `Code size by ${noun}`;
    draw();
  };
  const legend = element("span", "swatch grave", "has a finding of high severity");
  const rewind = () => {
    page.value = null;
  };
  return { element: pane("treemap", [heading, back, legend], board), show, rewind };
}

/**
 * @param {Tile} tile
 * @param {Box} box
 * @param {boolean} isRest
 */
function tile({ label, title, rows, bytes, open }, { x: left, y: top, width, height }, isRest) {
  const amount = `${size(bytes)}, ${rows.length > 1 ? counted(rows.length, "kernel") : rows[0].target}`;
  const made = button(isRest ? "tile rest" : rows.some(isGrave) ? "tile grave" : "tile", open);
  if (width >= LABELLED.width && height >= LABELLED.height) {
    fill(
      made,
      element("b", "", label),
      height > 2 * LABELLED.height && element("span", "", amount),
    );
  } else {
    // The table has them all, in fewer stops.
    made.tabIndex = -1;
  }
  for (const [side, pixels] of Object.entries({ left, top, width, height })) {
    made.style.setProperty(side, `${pixels}px`);
  }
  return titled(made, `${title}\n${amount}`);
}
