// An instruction's text in pieces: its opcode, registers, targets and comments.

import { element } from "../dom.js";
import { runNamed } from "./traces.js";

/** @import { Kernel } from "../types.js" */
/** @import { Run } from "./traces.js" */

/** More than fit across any screen. The whole text is shown below the listing. */
const MAX_CHARACTERS = 400;

/**
 * Splitting at a group leaves what it matches at the odd places.
 * A register's suffix, as in `R4.reuse`, is no part of it.
 */
const WORD = /(\b[a-z]+\[\d+:\d+\]|(?<![\w.])\.[\w$]+|[%$]?[\w$]+)/;
const COMMENT = /(\/\/[^;]*;?)/;
const GUARD_AND_OPCODE = /^((?:@\S+\s+)?)(\S*)(.*)$/s;

/**
 * @param {Kernel} kernel
 * @param {number} row
 */
export function wordsOf(kernel, row) {
  const text = kernel.texts[row].slice(0, MAX_CHARACTERS);
  /** Those of the registers that it names, in order. @type {Run[]} */
  const operands = [];
  if (!kernel.about) {
    const pieces = text
      .split(COMMENT)
      .map((piece, at) => (at % 2 ? element("span", "faint", piece) : piece));
    return { pieces, operands };
  }
  const word = (/** @type {string} */ piece, /** @type {number} */ at) => {
    const target =
      at % 2 ? kernel.targets[row]?.find((it) => kernel.labels[it] === piece) : undefined;
    const run = at % 2 && target === undefined ? runNamed(kernel.defUse, piece) : null;
    if (target === undefined && !run) return piece;
    const made = element("span", run ? "register" : "target", piece);
    made.dataset.index = String(run ? operands.push(run) - 1 : target);
    return made;
  };
  const [, guard, opcode, rest] = text.match(GUARD_AND_OPCODE) ?? [];
  const kind = kernel.glossary[kernel.operations[row]][1];
  // The guard is a source, so it is counted after the results.
  const after = rest.split(WORD).map(word);
  const pieces = [
    ...guard.split(WORD).map(word),
    element("span", `opcode ${kind}`, opcode),
    ...after,
  ];
  return { pieces, operands };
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
