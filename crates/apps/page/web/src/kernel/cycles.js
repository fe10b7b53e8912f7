// What bounds each loop, and the roles of specialised warps.

import { bar, button, element, titled } from "../dom.js";
import { capital, counted, grouped, sentence } from "../numbers.js";
import { scroller } from "../widgets/scroll.js";
import { fold } from "../widgets/switches.js";
import { linked } from "./places.js";
import { related } from "./traces.js";

/** @import { LoopBounds, LoopCard, RoleCard } from "../documents.js" */
/** @import { Leads, View } from "./view.js" */

/**
 * @param {LoopBounds} bounds
 * @param {View} view
 */
export function cycles({ summary, roles, loops, moreLoops, pipes, disclaimer }, view) {
  const leads = view.leads("cycles");
  const line = (/** @type {string[]} */ [name, ...loads]) =>
    element("tr", "", element("td", "", name), ...loads.map((it) => element("td", "number", it)));
  const counters = element(
    "article",
    "card",
    element("h3", "", "How busy each pipe was"),
    element("table", "", line(["", "By the rates", "Counter"]), ...pipes.map(line)),
  );
  return scroller(
    "cycles",
    "cards cycles",
    element("p", "card summary", ...linked(summary, view)),
    ...roles.map((role) => roleCard(role, leads)),
    ...loops.map((loop, at) => loopCard(loop, at, leads)),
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
 * @param {Leads} leads
 */
function lead(text, [title, words], rows, leads) {
  const show = leads(() => related(title, words, rows));
  return button("evidence", show, text);
}

/**
 * @param {RoleCard} role
 * @param {Leads} leads
 */
function roleCard({ title, facts, main }, leads) {
  return element(
    "article",
    "card role",
    element("h3", "", title),
    ...facts.map((text) => element("p", "", sentence(text))),
    main && lead(`Its main loop: ${main[1]}`, ["Main loop", "from and to"], main[0], leads),
  );
}

/**
 * @param {LoopCard} loop
 * @param {number} at
 * @param {Leads} leads
 */
function loopCard({ title, facts, bound, ends, units, work, chain, assumes }, at, leads) {
  const bars = units.map(([name, amount, share, meaning]) => {
    const parts = [element("span", "name", name), element("span", "number", amount)];
    const made = element("div", share === 1 ? "unit bounds" : "unit", ...parts, bar("", share));
    return titled(made, capital(meaning));
  });
  return fold(
    "card loop",
    [`loop${at + 1}`, at === 0],
    element("summary", "", `${title}: `, element("span", "faint", bound)),
    lead(facts, [title, "from and to"], ends, leads),
    element("p", "", `Bound by ${units[0][3]}. The least cycles by each unit:`),
    ...bars,
    ...work.map((text) => element("p", "", sentence(text))),
    chain && lead(capital(chain[0]), ["Chain", counted(chain[1].length, "link")], chain[1], leads),
    ...assumes.map((text) => element("p", "faint", sentence(text))),
  );
}
