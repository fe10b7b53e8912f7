// rocRoller's graphs: one pass at a time, with what it changed.

import { branch, note, place } from "../address.js";
import { Failure, load } from "../data.js";
import { button, choices, element, fill, pane, titled } from "../dom.js";
import { clamp, counted, grouped } from "../numbers.js";
import { finder, searchBox } from "../search.js";
import { Picture } from "../widgets/picture.js";

/** @import { Pass, PassGraph } from "../documents.js" */
/** @import { Screen } from "../types.js" */

const CHANGES = [
  ["added", "+"],
  ["removed", "−"],
  ["changed", "~"],
];
/** A larger graph opens at its changes. */
const MAX_WHOLE_NODES = 150;
const PAN_PIXELS = 120;
const TOO_LARGE = "This graph is too large for a saved page. --serve draws it.";

/** @param {Pass} pass */
function badges({ changes }) {
  return CHANGES.map(([change, sign], at) => {
    const badge = element("span", `badge ${change}`, `${sign}${grouped(changes[at])}`);
    return changes[at] > 0 && titled(badge, `Nodes and edges that were ${change}`);
  });
}

/**
 * @param {Pass[]} passes
 * @returns {Screen}
 */
export function graphsScreen(passes) {
  let [current, wanted] = [0, ""];
  /** @type {PassGraph["nodes"]} */
  let nodes = [];
  const [heading, sizes] = [element("h2", ""), element("span", "wide faint")];
  const [detail, warnings] = [element("div", "detail"), element("div", "notices")];

  const textOf = (/** @type {string} */ name) =>
    [...(picture.groups.get(name)?.querySelectorAll("text") ?? [])]
      .map((it) => it.textContent)
      .join(" ");
  const select = (/** @type {string} */ name) => {
    const node = nodes.find((it) => it[0] === name);
    if (!node) return;
    for (const [each, group] of picture.groups) group.classList.toggle("selected", each === name);
    fill(
      detail,
      node[1] && element("span", `badge ${node[1]}`, node[1]),
      element("b", "", name),
      " ",
      textOf(name),
    );
    note({ node: name });
    picture.reveal(name);
  };
  const picture = new Picture(select);
  const markFound = (/** @type {number[]} */ found) => {
    const all = new Set(found);
    for (const [at, [name]] of nodes.entries())
      picture.groups.get(name)?.classList.toggle("found", all.has(at));
    return 0;
  };
  const texts = () => nodes.map(([name]) => `${name} ${textOf(name)}`);
  const search = finder("Find a node", texts, markFound, (at) => select(nodes[at][0]));

  const draw = async (/** @type {string} */ name) => {
    nodes = [];
    picture.say("Drawing…");
    fill(warnings);
    fill(detail, element("span", "faint", "Click a node, or search for one."));
    try {
      /** @type {PassGraph} */
      const graph = await load(name, TOO_LARGE);
      if (wanted !== name) return;
      nodes = graph.nodes;
      picture.show(graph.picture);
      for (const [node, change] of nodes)
        picture.groups.get(node)?.classList.add("node", change ?? "same");
      fill(warnings, ...graph.warnings.map((warning) => element("p", "notice", warning)));
      search.find(searchBox.value);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (wanted === name) picture.say(error.message);
    }
  };
  const follow = async (/** @type {URLSearchParams} */ place) => {
    current = clamp(Number.parseInt(place.get("pass") ?? "", 10) || 0, 0, passes.length - 1);
    const pass = passes[current];
    const hasChanges = pass.changes.some(Boolean);
    const asked = place.get("show") ?? (pass.nodes > MAX_WHOLE_NODES ? "changes" : "all");
    const isPart = hasChanges && asked === "changes";
    for (const [at, each] of list.entries()) each.ariaPressed = String(at === current);
    list[current].scrollIntoView({ block: "nearest" });
    forms.mark(Number(isPart));
    forms.buttons[1].disabled = !hasChanges;
    fill(heading, pass.title);
    fill(sizes, `${counted(pass.nodes, "node")}, ${counted(pass.edges, "edge")}`);
    const name = `graph/${current}/${isPart ? "changes" : "all"}`;
    if (name !== wanted) {
      wanted = name;
      await draw(name);
    }
    select(place.get("node") ?? "");
  };
  const change = (/** @type {import("../address.js").Changes} */ changes) => {
    branch();
    note(changes);
    follow(place());
  };
  const step = (/** @type {number} */ by) =>
    passes[current + by] && change({ pass: String(current + by) });

  const forms = choices(["Whole graph", "Changes"], (at) =>
    change({ show: ["all", "changes"][at] }),
  );
  const list = passes.map((pass, at) => {
    const name = titled(element("span", "name", pass.title), pass.title);
    return button("pass", () => change({ pass: String(at) }), name, ...badges(pass));
  });
  const steppers = [
    button("framed", () => step(-1), "Previous"),
    button("framed", () => step(1), "Next"),
  ];
  const side = pane(
    "side",
    [element("h2", "wide", "Passes"), ...steppers],
    element("div", "scroller", ...list),
  );
  const legend = CHANGES.map(([name]) => element("span", `swatch ${name}`, name));
  const stage = pane(
    "pass-graph",
    [heading, sizes, ...legend, forms.element],
    picture.element,
    detail,
  );
  /** @type {Record<string, [number, number]>} */
  const pans = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  return {
    element: element("div", "screen", warnings, element("div", "beside", side, stage)),
    search,
    keys: [
      [["]", "["], "Next or previous pass", (key) => step(key === "]" ? 1 : -1)],
      [["+", "-"], "Zoom", (key) => picture.zoom(key === "+" ? 1.5 : 1 / 1.5)],
      [["0"], "Fit", () => picture.fit()],
      [
        Object.keys(pans),
        "Pan",
        (key) => picture.pan(pans[key][0] * PAN_PIXELS, pans[key][1] * PAN_PIXELS),
      ],
    ],
    gestures: [
      ["Wheel", "Zoom"],
      ["Drag", "Pan"],
    ],
    follow,
  };
}
