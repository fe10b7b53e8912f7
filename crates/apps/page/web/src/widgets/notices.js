// What a reader must know to trust a screen.

import { element } from "../dom.js";
import { counted, grouped } from "../numbers.js";

const MAX_ERRORS = 100;

/** @param {string[]} errors */
export function errorsNotice(errors) {
  if (errors.length === 0) return null;
  const summary = element("summary", "", `${counted(errors.length, "part")} could not be read`);
  const items = errors.slice(0, MAX_ERRORS).map((error) => element("li", "", error));
  return element("details", "notice", summary, element("ul", "", ...items));
}

/**
 * @param {number} held
 * @param {number} all
 * @param {boolean} canServe
 */
export function heldNotice(held, all, canServe) {
  const code = (/** @type {string} */ flag) => element("code", "", flag);
  if (held >= all) return null;
  return element(
    "p",
    "notice",
    `This page holds the worst ${grouped(held)} of ${counted(all, "kernel")} in full: `,
    "those whose names are links. Choose others with ",
    ...[code("-k"), " and ", code("--arch"), ", or raise ", code("--max-kernels")],
    ...[" and ", code("--max-size"), "."],
    ...(canServe ? [" ", code("--serve"), " has them all."] : []),
  );
}
