// An instruction's text in pieces: its opcode, registers, targets and comments.

import { element } from "../dom.js";

/** @import { Kernel } from "../documents.js" */

/** More than fit across any screen. The whole text is shown below the listing. */
export const MAX_CHARACTERS = 400;

/** In the rows of a `.live` file, which are no instructions. */
const COMMENT = /(\/\/[^;]*;?)/;

/**
 * The spans of the registers that a row names, with those of its guard last.
 * @param {Kernel} kernel
 * @param {number} row
 */
export function registersOf({ defUse }, row) {
  return (defUse.spans[row] ?? []).filter(([, , role]) => role === "read" || role === "write");
}

/**
 * @param {Kernel} kernel
 * @param {number} row
 */
export function piecesOf(kernel, row) {
  const text = kernel.texts[row].slice(0, MAX_CHARACTERS);
  if (!kernel.about) {
    return text.split(COMMENT).map((it, at) => (at % 2 ? element("span", "faint", it) : it));
  }
  const [registers, kind] = [registersOf(kernel, row), kernel.glossary[kernel.operations[row]][1]];
  let done = 0;
  const spans = kernel.defUse.spans[row].toSorted((one, other) => one[0] - other[0]);
  const pieces = spans.flatMap((span) => {
    const [start, end, role, [target]] = span;
    const style = role === "opcode" ? `opcode ${kind}` : role === "target" ? role : "register";
    const [before, made] = [
      text.slice(done, start),
      element("span", style, text.slice(start, end)),
    ];
    made.dataset.index = String(role === "target" ? target : registers.indexOf(span));
    done = end;
    return [before, made];
  });
  return [...pieces, text.slice(done)];
}

/**
 * What a row's opcode does.
 * @param {Kernel} kernel
 * @param {number} row
 */
export function meaningOf({ glossary, operations }, row) {
  const [opcode, kind, meaning] = glossary[operations[row]] ?? [];
  if (kind === "unknown") return "An instruction that isascope does not know.";
  return opcode === undefined
    ? null
    : `${opcode}: ${meaning ?? `of the class ${kind}, with no description`}.`;
}
