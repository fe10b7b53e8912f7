// The findings, each leading to its evidence.

import { button, element, titled } from "../dom.js";
import { counted, grouped, sentence } from "../numbers.js";
import { trace } from "./traces.js";

/** @import { About, Card, Evidence, Kernel } from "../documents.js" */
/** @import { View } from "./view.js" */

/** So few that the advice under them is in sight. */
const FIRST_PLACES = 3;

const STATIC = "This is static analysis: nothing was run or timed.";
const RANKED = "These are found in the code and ranked by the profile. What never ran is left out.";

/**
 * @param {Kernel} kernel
 * @param {About} about
 * @param {View} view
 */
export function findings({ bounds, profile }, about, view) {
  const { findings, minorFindings, notChecked, innerLoop } = about;
  const cards = (findings ?? []).map((finding) => card(finding, true, view));
  const minor = minorFindings.map((finding) => card(finding, false, view));
  const verdict = findings
    ? ["No findings.", "Nothing that matters."][Number(minor.length > 0)]
    : "There are no findings to tell, as the registers of this code are not known.";
  const loop =
    innerLoop &&
    element(
      "article",
      "card",
      element(
        "h3",
        "",
        button("link", () => view.jump(innerLoop[0]), "The inner loop"),
      ),
      ...innerLoop[1].map((text) => element("p", "", sentence(text))),
    );
  return element(
    "div",
    "scroller cards",
    bounds && element("p", "card summary", bounds.summary),
    cards.length === 0 && element("p", "card", verdict),
    ...cards,
    minor.length > 0 && element("p", "faint", `${counted(minor.length, "minor finding")}:`),
    ...minor,
    loop,
    ...notChecked.map((text) =>
      element("p", "unchecked", element("b", "", "Not checked: "), `${text}.`),
    ),
    element("p", "faint", profile?.total ? RANKED : STATIC),
  );
}

/**
 * @param {Card} finding
 * @param {boolean} isOpen
 * @param {View} view
 */
function card({ severity, cost, title, advice, parts }, isOpen, view) {
  const body = parts.flatMap(({ sentences, places, more }) => [
    ...sentences.map((text) => element("p", "", sentence(text))),
    ...shortened([
      ...places.map((place) => evidence(place, view)),
      ...(more > 0 ? [element("p", "faint", `and ${grouped(more)} more`)] : []),
    ]),
  ]);
  const made = element(
    "details",
    "card finding",
    element("summary", "", element("span", `badge ${severity}`, severity), title),
    cost && element("p", "estimated", cost),
    ...body,
    advice && element("p", "", element("b", "", "Try: "), `${advice}.`),
  );
  made.open = isOpen;
  return made;
}

/** The first few, and a button for the rest. @param {HTMLElement[]} items */
function shortened(items) {
  if (items.length <= FIRST_PLACES + 1) return items;
  const rest = button("link", () => rest.replaceWith(...items.slice(FIRST_PLACES)), "Show more");
  return [...items.slice(0, FIRST_PLACES), rest];
}

/**
 * @param {Evidence} place
 * @param {View} view
 */
function evidence({ what, at, text, rows }, view) {
  const show = () => {
    view.jump(rows[0]);
    view.mark(trace(at, [{ words: what, mark: "related", rows }]));
  };
  const code = titled(element("code", "", element("b", "", at), " ", text), text ?? "");
  const made = button("evidence", show, element("span", "", what), code);
  made.disabled = rows.length === 0;
  return made;
}
