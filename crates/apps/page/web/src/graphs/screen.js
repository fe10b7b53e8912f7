// rocRoller's graphs: one pass at a time, with what it changed.

import { keep, keptText } from "../address.js";
import { Failure, load } from "../data.js";
import { button, choices, element, fill, pane, titled } from "../dom.js";
import { clamp, counted, grouped } from "../numbers.js";
import { finder, searchable } from "../search.js";
import { problemsNotice } from "../widgets/notices.js";
import { Picture } from "../widgets/picture.js";
import { scroller } from "../widgets/scroll.js";
import { splitter } from "../widgets/splitter.js";

/** @import { Pass, Passes, PassGraph } from "../documents.js" */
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
 * @param {Passes} all
 * @returns {Screen}
 */
export function graphsScreen({ passes, problems }) {
  let [current, wanted] = [0, ""];
  const [form, selected] = [keptText("show"), keptText("node", "cursor")];
  const read = () => (current > 0 ? String(current) : null);
  keep("pass", read, (value) => {
    current = clamp(Number.parseInt(value ?? "", 10) || 0, 0, passes.length - 1);
  });
  /** @type {PassGraph["nodes"]} */
  let nodes = [];
  const [heading, sizes] = [element("h2", ""), element("span", "wide faint")];
  const [detail, warnings] = [element("div", "detail"), element("div", "notices")];

  const textOf = (/** @type {string} */ name) =>
    [...(picture.groups.get(name)?.querySelectorAll("text") ?? [])]
      .map((it) => it.textContent)
      .join(" ");
  const indexOf = (/** @type {string | null} */ name) => nodes.findIndex((it) => it[0] === name);
  const describe = () => {
    const [name, change] = nodes[indexOf(selected.value)] ?? [];
    picture.select(name, true);
    const badge = change && element("span", `badge ${change}`, change);
    if (name === undefined)
      fill(detail, element("span", "faint", "Click a node, or search for one."));
    else fill(detail, badge, element("b", "", name), " ", textOf(name));
    search.count();
  };
  const select = (/** @type {string} */ name) => {
    if (indexOf(name) < 0) return;
    picture.pin();
    selected.value = name;
    describe();
    picture.reveal();
  };
  const picture = new Picture(select);
  const search = finder("Find a node", {
    mark: (text) => {
      const texts = () => nodes.map(([name]) => `${name} ${textOf(name)}`);
      const found = new Set(searchable(texts)(text));
      for (const [at, [name]] of nodes.entries())
        picture.groups.get(name)?.classList.toggle("found", found.has(at));
      return [...found];
    },
    selected: () => indexOf(selected.value),
    select: (at) => select(nodes[at][0]),
  });

  const draw = async (/** @type {string} */ name) => {
    nodes = [];
    picture.say("Drawing…");
    fill(warnings);
    try {
      /** @type {PassGraph} */
      const graph = await load(name, TOO_LARGE);
      if (wanted !== name) return;
      nodes = graph.nodes;
      picture.show(graph.picture);
      for (const [node, change] of nodes)
        picture.groups.get(node)?.classList.add("node", change ?? "same");
      fill(warnings, ...graph.warnings.map((warning) => element("p", "notice", warning)));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (wanted === name) picture.say(error.message);
    }
  };
  const show = async () => {
    const pass = passes[current];
    const hasChanges = pass.changes.some(Boolean);
    const asked = form.value ?? (pass.nodes > MAX_WHOLE_NODES ? "changes" : "all");
    const isPart = hasChanges && asked === "changes";
    for (const [at, each] of list.entries()) each.ariaPressed = String(at === current);
    forms.mark(Number(isPart));
    forms.buttons[1].disabled = !hasChanges;
    fill(heading, pass.title);
    fill(sizes, `${counted(pass.nodes, "node")}, ${counted(pass.edges, "edge")}`);
    const name = `graph/${current}/${isPart ? "changes" : "all"}`;
    if (name !== wanted) {
      wanted = name;
      await draw(name);
    }
    search.refresh();
    describe();
  };
  const turnTo = (/** @type {number} */ at) => {
    if (!passes[at] || at === current) return;
    current = at;
    picture.release();
    list[at].scrollIntoView({ block: "nearest" });
    show();
  };
  const step = (/** @type {number} */ by) => turnTo(current + by);

  const forms = choices(["Whole graph", "Changes"], (at) => {
    form.value = ["all", "changes"][at];
    picture.release();
    show();
  });
  const list = passes.map((pass, at) => {
    const name = titled(element("span", "name", pass.title), pass.title);
    return button("pass", () => turnTo(at), name, ...badges(pass));
  });
  const steppers = [
    button("framed", () => step(-1), "Previous"),
    button("framed", () => step(1), "Next"),
  ];
  const side = pane(
    "side",
    [element("h2", "wide", "Passes"), ...steppers],
    scroller("passes", "", ...list),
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
    element: element(
      "div",
      "screen",
      problemsNotice(problems).element,
      warnings,
      element("div", "split", side, splitter("panel", side), stage),
    ),
    list: Object.assign(picture.element, { tabIndex: 0 }),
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
    restored: show,
  };
}
