// What a reader must know to trust a screen.

import { element, fill } from "../dom.js";
import { counted, grouped } from "../numbers.js";
import { fold } from "./switches.js";

/** @import { Problems } from "../documents.js" */

/** The errors and warnings, to which `show` adds those that are new. @param {Problems} first */
export function problemsNotice(first) {
  /** @type {(kind: keyof Problems, title: (count: number) => string) => [HTMLElement, (all: Problems) => void]} */
  const list = (kind, title) => {
    const [summary, items] = [element("summary", ""), element("ul", "")];
    const made = fold(`notice ${kind}`, [kind, false], summary, items);
    let shown = "";
    const show = (/** @type {Problems} */ { [kind]: all }) => {
      made.hidden = all.length === 0;
      if (shown === String(all)) return;
      shown = String(all);
      fill(summary, `${title(all.length)}: `, element("span", "faint", all[0]));
      fill(items);
      for (const text of all) items.append(element("li", "", text));
    };
    return [made, show];
  };
  const lists = [
    list("errors", (count) => `${counted(count, "part")} could not be read`),
    list("warnings", (count) => counted(count, "warning")),
  ];
  const show = (/** @type {Problems} */ problems) => {
    for (const [, own] of lists) own(problems);
  };
  show(first);
  return { element: element("div", "contents", ...lists.map(([made]) => made)), show };
}

/**
 * @param {number} held
 * @param {number} all
 */
export function heldNotice(held, all) {
  if (held >= all) return null;
  return element(
    "p",
    "notice",
    `This page holds ${grouped(held)} of ${counted(all, "kernel")} in full: the worst, and those `,
    "that lead a column. Their names are links. A click on any other gives the command that shows it.",
  );
}
