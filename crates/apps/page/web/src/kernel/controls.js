// NVIDIA's scheduling controls, as cells and in words.

import { counted } from "../numbers.js";

const SCOREBOARDS = [0, 1, 2, 3, 4, 5];
const NO_SCOREBOARD = 7;

/**
 * @typedef {object} Control
 * @property {string} heading
 * @property {number} width In characters.
 * @property {(packed: number) => [text: string, meaning: string]} read
 */

/**
 * @param {string} heading
 * @param {number} shift
 * @param {string} until
 * @returns {Control}
 */
function scoreboard(heading, shift, until) {
  const read = (/** @type {number} */ packed) => {
    const number = (packed >> shift) & 7;
    const isNone = number === NO_SCOREBOARD;
    const meaning = `Holds ${isNone ? "no scoreboard" : `scoreboard ${number}`} until it has ${until}.`;
    return /** @type {[string, string]} */ ([isNone ? "·" : String(number), meaning]);
  };
  return { heading, width: 3, read };
}

/** In the order of `packed` in `crates/apps/render/src/page/code.rs`. @type {Control[]} */
export const CONTROLS = [
  {
    heading: "wait",
    width: 7,
    read: (packed) => {
      const awaited = SCOREBOARDS.filter((number) => (packed >> number) & 1);
      const text = SCOREBOARDS.map((number) => (awaited.includes(number) ? number : "·")).join("");
      const which = `${awaited.length > 1 ? "scoreboards" : "scoreboard"} ${awaited.join(", ")}`;
      if (awaited.length === 0) return [text, "Waits for no scoreboard."];
      return [text, `Waits for ${which} before it issues. Click to see what holds it up.`];
    },
  },
  scoreboard("rd", 6, "read its sources"),
  scoreboard("wr", 9, "written its result"),
  {
    heading: "y",
    width: 2,
    read: (packed) => {
      const yields = (packed >> 12) & 1;
      return [
        yields ? "Y" : "·",
        `Asks the scheduler to prefer ${yields ? "another" : "this"} warp next.`,
      ];
    },
  },
  {
    heading: "st",
    width: 3,
    read: (packed) => [
      String(packed >> 13),
      `Stalls: the warp's next instruction may issue after ${counted(packed >> 13, "cycle")}.`,
    ],
  },
];
