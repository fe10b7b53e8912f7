// What stands in for a kernel that a saved page does not hold: the command that shows it.

import { button, element } from "./dom.js";

/** @import { Selector } from "./documents.js" */
/** @import { Screen } from "./types.js" */

/** As a POSIX shell takes it. @param {string} word */
function quoted(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A pattern for `-k` that has no other kernel's name in it. @param {Selector} selector */
function pattern({ symbol, variant }) {
  return variant ? `${symbol}/${variant}` : `^${symbol.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
}

/**
 * @param {"report" | "diff"} verb
 * @param {string[]} inputs
 * @param {Selector[]} selectors One for each build.
 */
function command(verb, inputs, selectors) {
  const options = selectors.flatMap((it) => [
    `--kernel=${quoted(pattern(it))}`,
    ...(it.arch ? [`--arch=${quoted(it.arch)}`] : []),
    `--kind=${it.kind}`,
  ]);
  const paths = inputs.map((path) => quoted(path.startsWith("-") ? `./${path}` : path));
  return ["isascope", verb, ...paths, ...new Set(options), "-o kernel.html"].join(" ");
}

/**
 * @param {{ name: string, target: string }} row
 * @param {string} why
 * @param {Parameters<typeof command>} request
 * @returns {Screen}
 */
export function absentScreen({ name, target }, why, ...request) {
  const code = element("code", "command", command(...request));
  const copy = async () => {
    getSelection()?.selectAllChildren(code);
    // Where the browser refuses, the text is selected for the reader to copy.
    await navigator.clipboard?.writeText(code.textContent).catch(() => {});
  };
  const card = element(
    "section",
    "absent-kernel",
    element("h2", "", `${name}, for ${target}`),
    element("p", "", `${why} This command makes a page of it:`),
    code,
    element("p", "", button("framed", copy, "Copy")),
    element(
      "p",
      "faint",
      "A page does not know the folders of its inputs, so put those in, and any options of the launch.",
    ),
  );
  return { element: element("div", "screen", card), crumb: name };
}
