// What bounds each loop, and the roles of specialised warps.

import { bar, button, element, titled } from "../dom.js";
import { capital, counted, grouped, sentence } from "../numbers.js";
import { trace } from "./traces.js";

/** @import { LoopBounds, LoopCard, RoleCard } from "../documents.js" */
/** @import { View } from "./view.js" */

/**
 * @param {LoopBounds} bounds
 * @param {View} view
 */
export function cycles({ summary, roles, loops, moreLoops, pipes, disclaimer }, view) {
  const line = (/** @type {string[]} */ [name, ...loads]) =>
    element("tr", "", element("td", "", name), ...loads.map((it) => element("td", "number", it)));
  const counters = element(
    "article",
    "card",
    element("h3", "", "How busy each pipe was"),
    element("table", "", line(["", "By the rates", "Counter"]), ...pipes.map(line)),
  );
  return element(
    "div",
    "scroller cards cycles",
    element("p", "card summary", summary),
    ...roles.map((role) => roleCard(role, view)),
    ...loops.map((loop, at) => loopCard(loop, at === 0, view)),
    moreLoops > 0 && element("p", "faint", `and ${grouped(moreLoops)} more`),
    pipes.length > 0 && counters,
    element("p", "faint", disclaimer),
  );
}

/**
 * A button that leads to some rows, and marks them.
 * @param {string} text
 * @param {[title: string, words: string]} legend
 * @param {number[]} rows
 * @param {View} view
 */
function lead(text, [title, words], rows, view) {
  const show = () => {
    view.jump(rows[0]);
    view.mark(trace(title, [{ words, mark: "related", rows }]));
  };
  return button("evidence", show, text);
}

/**
 * @param {RoleCard} role
 * @param {View} view
 */
function roleCard({ title, facts, main }, view) {
  return element(
    "article",
    "card role",
    element("h3", "", title),
    ...facts.map((text) => element("p", "", sentence(text))),
    main && lead(`Its main loop: ${main[1]}`, ["Main loop", "from and to"], main[0], view),
  );
}

/**
 * @param {LoopCard} loop
 * @param {boolean} isOpen
 * @param {View} view
 */
function loopCard({ title, facts, bound, ends, units, work, chain, assumes }, isOpen, view) {
  const bars = units.map(([name, amount, share, meaning]) => {
    const parts = [element("span", "name", name), element("span", "number", amount)];
    const made = element("div", share === 1 ? "unit bounds" : "unit", ...parts, bar("", share));
    return titled(made, capital(meaning));
  });
  const made = element(
    "details",
    "card loop",
    element("summary", "", `${title}: `, element("span", "faint", bound)),
    lead(facts, [title, "from and to"], ends, view),
    element("p", "", `Bound by ${units[0][3]}. The least cycles by each unit:`),
    ...bars,
    ...work.map((text) => element("p", "", sentence(text))),
    chain && lead(capital(chain[0]), ["Chain", counted(chain[1].length, "link")], chain[1], view),
    ...assumes.map((text) => element("p", "faint", sentence(text))),
  );
  made.open = isOpen;
  return made;
}
