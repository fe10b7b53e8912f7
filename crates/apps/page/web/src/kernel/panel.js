// The tabs beside the code: any profile, the findings, flow, mix, accesses and cycles.

import { element, pane } from "../dom.js";
import { keptChoices } from "../widgets/switches.js";
import { cycles } from "./cycles.js";
import { findings } from "./findings.js";
import { Flow } from "./flow.js";
import { memory } from "./memory.js";
import { mix } from "./mix.js";
import { profile } from "./profile.js";

/** @import { About } from "../documents.js" */
/** @import { Binding } from "../types.js" */
/** @import { View } from "./view.js" */

/**
 * Each is made when it is first needed.
 * @param {string} key
 * @param {About} about
 * @param {View} view
 */
export function panel(key, about, view) {
  const { profile: measured, accesses, bounds } = view.kernel;
  // It must hear of the selections that are made while it is hidden.
  const flow = new Flow(key, view);
  const byName = {
    ...(measured && { Profile: () => profile(measured, view) }),
    Findings: () => findings(about, view),
    Flow: () => flow.element,
    Mix: () => mix(about, view),
    ...(accesses && { Memory: () => memory(accesses, view) }),
    ...(bounds && { Cycles: () => cycles(bounds, view) }),
  };
  const [labels, makers] = [Object.keys(byName), Object.values(byName)];
  const names = labels.map((label) => label.toLowerCase());
  /** @type {HTMLElement[]} */
  const made = [];
  const make = (/** @type {number} */ at) => {
    made[at] ??= Object.assign(body.appendChild(makers[at]()), { hidden: true });
  };
  const show = (/** @type {number} */ at) => {
    make(at);
    made.forEach((part, index) => void part.toggleAttribute("hidden", index !== at));
    side.dataset.tab = names[at];
  };
  const [tabs, body] = [keptChoices("tab", labels, show, names), element("div", "stack")];
  const side = pane("side", [tabs.element], body);
  view.onUnknownMark = (kind) => names.includes(kind) && make(names.indexOf(kind));

  // From there, Tab leads into the panel, and the other keys work as before.
  body.tabIndex = -1;
  const enter = (/** @type {string} */ digit) => {
    tabs.choose(Number(digit) - 1);
    body.focus();
  };
  /** @type {Binding} */
  const binding = [
    names.map((_, at) => String(at + 1)),
    `The panel's tab: ${names.join(", ")}`,
    enter,
  ];
  return { element: side, binding };
}
