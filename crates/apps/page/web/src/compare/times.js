// Where the time moved between two profiles.

import { element } from "../dom.js";
import { scroller } from "../widgets/scroll.js";

/** @import { MovedTime } from "../documents.js" */

const HEADINGS = ["Change", "Old", "New", "Spent on", "Most at"];

/** @param {string[]} cells */
function line([change, old, now, kind, place]) {
  const tone = change.includes("+") ? "worse" : "better";
  return element(
    "tr",
    "",
    element("td", `number estimated ${tone}`, change),
    element("td", "number estimated", old),
    element("td", "number estimated", now),
    element("td", "", kind),
    element("td", "", place),
  );
}

/** @param {MovedTime[]} all */
export function times(all) {
  const headings = () =>
    element("tr", "faint", ...HEADINGS.map((it, at) => element("td", at < 3 ? "number" : "", it)));
  const cards = all.map(({ name, headline, rows, notes }) =>
    element(
      "article",
      "card",
      element("h3", "", `${name}: ${headline}`),
      rows.length > 0 && element("table", "", headings(), ...rows.map(line)),
      ...notes.map((note) => element("p", "faint", note)),
    ),
  );
  return all.length > 0 ? element("section", "times", scroller("times", "", ...cards)) : null;
}
