// What a profiler measured, with each cause leading to its instructions.

import { button, element, titled } from "../dom.js";
import { capital, counted } from "../numbers.js";
import { scroller } from "../widgets/scroll.js";
import { trace } from "./traces.js";

/** @import { Lead, Measurements } from "../documents.js" */
/** @import { Group } from "./traces.js" */
/** @import { Leads, View } from "./view.js" */

/**
 * @param {Measurements} measured
 * @param {View} view
 */
export function profile(measured, view) {
  const { launch, limiter, facts, notes, collect, total, unit } = measured;
  const leads = view.leads("profile");
  /** @type {(title: string, all: Lead[], words: string) => HTMLElement | false} */
  const list = (title, all, words) =>
    all.length > 0 &&
    element(
      "article",
      "card",
      element("h3", "", title),
      ...all.map((it) => lead(it, words, leads)),
    );
  return scroller(
    "profile",
    "cards profile",
    element(
      "article",
      "card",
      limiter && element("h3", "", `Limited by ${limiter}`),
      element("p", "", capital(launch)),
      ...facts.map(([name, text]) =>
        element("p", "", element("span", "faint", `${capital(name)}: `), text),
      ),
    ),
    list(`Stalls by cause, of ${counted(total, unit.slice(0, -1))}`, measured.causes, "caused by"),
    list("Hottest loops", measured.loops, "from and to"),
    list("Accesses with more wavefronts or sectors than they need", measured.excess, "at"),
    ...notes.map((note) => element("p", "faint", note)),
    collect && element("p", "faint", "To collect the rest: ", element("code", "", collect)),
  );
}

/**
 * @param {Lead} lead
 * @param {string} words What its rows are.
 * @param {Leads} leads
 */
function lead({ amount, isEstimate, sentence, quote, rows, waiter }, words, leads) {
  /** @type {Group[]} */
  const groups = [{ words, mark: waiter === null ? "related" : "awaited", rows }];
  if (waiter !== null && !rows.includes(waiter))
    groups.push({ words: "waiting most at", mark: "related", rows: [waiter] });
  const show = leads(() => trace(amount || "Loop", rows.length > 0 ? groups : groups.slice(1)));
  const figure = element("b", isEstimate ? "estimated" : "", isEstimate ? `~${amount}` : amount);
  const made = button(
    "evidence",
    show,
    element("span", "", figure, " ", sentence),
    quote && titled(element("code", "", quote), quote),
  );
  made.disabled = rows.length === 0 && waiter === null;
  return made;
}
