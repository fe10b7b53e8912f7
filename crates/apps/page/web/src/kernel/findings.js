// The findings, each leading to its evidence.

import { keep } from "../address.js";
import { button, element, titled } from "../dom.js";
import { counted, grouped, sentence } from "../numbers.js";
import { scroller } from "../widgets/scroll.js";
import { fold } from "../widgets/switches.js";
import { linked } from "./places.js";
import { related } from "./traces.js";

/** @import { About, Card, Evidence } from "../documents.js" */
/** @import { Leads, View } from "./view.js" */

/** So few that the advice under them is in sight. */
const FIRST_PLACES = 3;

const STATIC = "This is static analysis: nothing was run or timed.";
const RANKED = "These are found in the code and ranked by the profile. What never ran is left out.";

/**
 * @param {About} about
 * @param {View} view
 */
export function findings(about, view) {
  const [{ bounds, profile }, leads] = [view.kernel, view.leads("findings")];
  const { findings, minorFindings, notChecked, innerLoop } = about;
  const cards = (findings ?? []).map((it, at) => card(it, [`finding${at + 1}`, true], view, leads));
  const minor = minorFindings.map((it, at) => card(it, [`minor${at + 1}`, false], view, leads));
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
  return scroller(
    "findings",
    "cards",
    bounds && element("p", "card summary", ...linked(bounds.summary, view)),
    cards.length === 0 && element("p", "card", verdict),
    ...cards,
    minor.length > 0 && element("p", "faint", `${counted(minor.length, "minor finding")}:`),
    ...minor,
    loop,
    ...notChecked.map((text) =>
      element("p", "unchecked", element("b", "", "Not checked: "), `${text}.`),
    ),
    element("p", "faint", profile?.total ? RANKED : STATIC),
    element("p", "faint", element("code", "", about.signature), ` in ${about.file}`),
  );
}

/**
 * @param {Card} finding
 * @param {[name: string, isOpen: boolean]} setting
 * @param {View} view
 * @param {Leads} leads
 */
function card({ severity, cost, title, advice, parts }, setting, view, leads) {
  const body = parts.flatMap(({ sentences, places, more }, at) => [
    ...sentences.map((text) => element("p", "", ...linked(sentence(text), view))),
    ...shortened(`${setting[0]}-more${at + 1}`, [
      ...places.map((place) => evidence(place, leads)),
      ...(more > 0 ? [element("p", "faint", `and ${grouped(more)} more`)] : []),
    ]),
  ]);
  return fold(
    "card finding",
    setting,
    element("summary", "", element("span", `badge ${severity}`, severity), title),
    cost && element("p", "estimated", cost),
    ...body,
    advice && element("p", "", element("b", "", "Try: "), `${advice}.`),
  );
}

/**
 * The first few, and a button for the rest.
 * @param {string} name
 * @param {HTMLElement[]} items
 */
function shortened(name, items) {
  if (items.length <= FIRST_PLACES + 1) return items;
  const rest = element("div", "", ...items.slice(FIRST_PLACES));
  const show = (/** @type {string | null} */ isShown) => {
    rest.hidden = !isShown;
    more.textContent = isShown ? "Show fewer" : "Show more";
  };
  const more = button("link", () => show(rest.hidden ? "1" : null));
  keep(name, () => (rest.hidden ? null : "1"), show);
  return [...items.slice(0, FIRST_PLACES), more, rest];
}

/**
 * @param {Evidence} place
 * @param {Leads} leads
 */
function evidence({ what, at, text, rows }, leads) {
  const code = titled(element("code", "", element("b", "", at), " ", text), text ?? "");
  const show = leads(() => related(at, what, rows));
  const made = button("evidence", show, element("span", "", what), code);
  made.disabled = rows.length === 0;
  return made;
}
