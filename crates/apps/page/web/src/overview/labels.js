// Short names for kernels of one family, whose whole names differ only far from their start.

/** @import { Row } from "../types.js" */

const WORDS = /[\w.]+/g;
/** What the vendors' types start with, as in `__nv_bfloat16`. */
const TYPE_PREFIX = /\b__(nv_|hip_)?/g;
/** The numbers among a mangled name's template arguments, and its capitalised words. */
const MANGLED_WORDS = /(?<=L[a-z])\d+(?=E)|[A-Z][a-z_]{2,}/g;

/**
 * Of each list of words, those that are not the same in all.
 * @param {string[][]} all
 */
function differing(all) {
  const isShared = (/** @type {number} */ at) => all.every((it) => it.at(at) === all[0].at(at));
  const shortest = all.reduce((least, it) => Math.min(least, it.length), all[0]?.length ?? 0);
  let tail = 0;
  while (tail < shortest && isShared(-1 - tail)) tail++;
  /** @type {boolean[]} */
  const shared = [];
  const isOwn = (/** @type {string} */ _, /** @type {number} */ at) => {
    shared[at] ??= isShared(at);
    return !shared[at];
  };
  return all.map((it) => it.slice(0, it.length - tail).filter(isOwn));
}

/**
 * What sets each apart from the others. A long name lacks its middle, which its symbol still has.
 * @param {Row[]} rows
 * @param {(row: Row) => string} describe
 */
export function distinctions(rows, describe) {
  const labels = (/** @type {(row: Row) => string[] | null} */ words) =>
    differing(rows.map((row) => words(row) ?? [])).map((it) => it.join(" "));
  const plain = labels((row) => describe(row).replace(TYPE_PREFIX, "").match(WORDS));
  const count = (/** @type {string[]} */ all) => new Set(all).size;
  const mangled =
    count(plain) < rows.length ? labels((row) => row.selector.symbol.match(MANGLED_WORDS)) : [];
  const best = count(mangled) > count(plain) ? mangled : plain;
  return best.map((label, at) => label || describe(rows[at]));
}
