// One request as a picture: a row for each lane, and a column for each bank or sector.

import { fill, shape } from "../dom.js";
import { counted } from "../numbers.js";

/** @import { LanePicture } from "../documents.js" */

const [LEFT, TOP, WIDTH, HEIGHT, GAP, MAX_ROW] = [20, 14, 256, 176, 4, 10];

/** @param {LanePicture} picture */
export function lanes({ unit, columns, columnBytes, laneBytes, groups }) {
  const gaps = GAP * (groups.length - 1);
  const row = Math.min(MAX_ROW, (HEIGHT - gaps) / groups.flat().length);
  const perByte = WIDTH / (columns * columnBytes);
  let y = TOP;
  const parts = groups.flatMap((group) => {
    const [top, height] = [y, group.length * row];
    y += height + GAP;
    const lines = Array.from({ length: columns }, (_, at) => {
      return `M${LEFT + at * columnBytes * perByte} ${top}v${height}`;
    });
    const marks = group.map(([lane, start, isAtFault], at) => {
      const mark = shape("rect", {
        class: isAtFault ? "lane excess" : "lane",
        x: LEFT + start * perByte,
        y: top + at * row,
        width: Math.max(2, laneBytes * perByte),
        height: 0.9 * row,
      });
      const column = Math.floor(start / columnBytes);
      return fill(mark, fill(shape("title", {}), `Lane ${lane}: ${unit} ${column}`));
    });
    return [
      shape("path", { class: "grid", d: lines.join("") }),
      shape("rect", { class: "group", x: LEFT, y: top, width: WIDTH, height }),
      label(LEFT - 3, top + 8, "end", String(group[0][0])),
      ...marks,
    ];
  });
  const across =
    unit === "bank" ? `banks 0 to ${columns - 1}` : `${counted(columns, unit)} touched`;
  const down = groups.length > 1 ? `lanes, in ${groups.length} groups` : "lanes";
  const picture = shape("svg", {
    class: "lanes",
    viewBox: `0 0 ${LEFT + WIDTH + 2} ${y}`,
    role: "img",
    "aria-label": `${down}, against ${across}`,
  });
  const axes = [label(0, 9, "start", `↓ ${down}`), label(LEFT + WIDTH, 9, "end", `${across} →`)];
  return fill(picture, ...axes, ...parts);
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string} anchor
 * @param {string} text
 */
function label(x, y, anchor, text) {
  return fill(shape("text", { x, y, "text-anchor": anchor }), text);
}
