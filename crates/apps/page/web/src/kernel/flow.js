// The control-flow graph, a region at a time. A folded node opens as a region of its own.

import { Failure, load } from "../data.js";
import { button, element, fill } from "../dom.js";
import { greatest } from "../numbers.js";
import { Picture } from "../widgets/picture.js";

/** @import { Measurements, RegionGraph } from "../documents.js" */
/** @import { View } from "./view.js" */

const NOT_HELD = "A saved page holds only the parts with the most pressure. --serve draws any.";

/**
 * @param {string} key
 * @param {View} view
 * @param {Measurements | null} measured With samples, those are the heat.
 */
export function flow(key, view, measured) {
  const sampled = measured?.total ? measured : null;
  /** @param {[number, number][]} spans */
  const samplesIn = (spans) =>
    spans
      .flatMap(([first, end]) => sampled?.samples.slice(first, end) ?? [])
      .reduce((sum, it) => sum + it, 0);
  /** From the whole kernel to what is shown. @type {{ name: string, region: RegionGraph | null }[]} */
  const path = [];
  const trail = element("div", "trail");
  const nodes = () => path.at(-1)?.region?.nodes ?? {};
  let isOwnDoing = false;

  const picture = new Picture((name) => {
    const node = nodes()[name];
    if (!node) return;
    isOwnDoing = true;
    view.jump(node.spans[0][0]);
    isOwnDoing = false;
    if (node.region) open(node.region, path.length);
  });
  const markSelected = (/** @type {boolean} */ reveals) => {
    for (const [name, { spans }] of Object.entries(nodes())) {
      const isSelected = spans.some(
        ([first, end]) => first <= view.selected && view.selected < end,
      );
      picture.groups.get(name)?.classList.toggle("selected", isSelected);
      if (isSelected && reveals) picture.reveal(name);
    }
  };
  /** @type {(name: string, depth: number) => Promise<void>} */
  const open = async (name, depth) => {
    /** @type {(typeof path)[0]} */
    const step = { name, region: null };
    path.splice(depth, path.length, step);
    picture.say("Drawing…");
    /** @type {RegionGraph} */
    const region = await load(`flow/${key}/${name}`, NOT_HELD).catch((error) => {
      if (!(error instanceof Failure)) throw error;
      return { title: "Part", picture: null, error: error.message, nodes: {} };
    });
    if (path.at(-1) !== step) return;
    step.region = region;
    const steps = path.map((each, at) =>
      button("link", () => open(each.name, at), each.region?.title),
    );
    const legend = element("span", "swatch heat", sampled?.unit ?? "pressure");
    fill(trail, ...steps, element("span", "wide"), legend);
    const most = greatest(Object.values(region.nodes).map((node) => samplesIn(node.spans)));
    if (!region.picture) return picture.say(region.error ?? "");
    picture.show(region.picture);
    for (const [node, { heat, spans, region: inner }] of Object.entries(region.nodes)) {
      picture.groups.get(node)?.classList.add("node", inner ? "folded" : "block");
      // The style squares it.
      const shade = sampled ? (samplesIn(spans) / Math.max(most, 1)) ** 0.25 : heat / 100;
      picture.groups.get(node)?.style.setProperty("--heat", String(shade));
    }
    markSelected(false);
  };
  view.subscribe((change) => change === "selection" && markSelected(!isOwnDoing));
  open("all", 0);
  return element("div", "flow", trail, picture.element);
}
