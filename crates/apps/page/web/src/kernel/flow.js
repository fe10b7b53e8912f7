// The control-flow graph, a region at a time. A folded node opens as a region of its own.

import { branch, keep, note } from "../address.js";
import { Failure, load } from "../data.js";
import { button, element, fill } from "../dom.js";
import { greatest } from "../numbers.js";
import { Picture } from "../widgets/picture.js";

/** @import { RegionGraph, RegionNode } from "../documents.js" */
/** @import { View } from "./view.js" */
/** @typedef {RegionGraph & { name: string }} Region */

const NOT_HELD = "A saved page holds only the parts with the most pressure. --serve draws any.";
const WHOLE = "all";

export class Flow {
  #trail = element("div", "trail");
  #picture = new Picture((name) => this.#click(name));
  element = element("div", "flow", this.#trail, this.#picture.element);
  /** @type {Map<string, Promise<Region>>} */
  #regions = new Map();
  /**
   * The regions that the reader has opened, from the whole inwards. Without any, it is the one that
   * has the selected row.
   * @type {string[] | null}
   */
  #chosen = null;
  /** The regions down to the one that is drawn. @type {Region[]} */
  #path = [];
  /** Whether the selection has yet to be brought into sight. */
  #hasMoved = false;
  #turn = 0;

  /**
   * @param {string} key
   * @param {View} view
   */
  constructor(key, view) {
    this.key = key;
    this.view = view;
    this.#picture.say("Drawing…");
    view.subscribe((change) => change === "selection" && this.#follow(null, true));
    const write = (/** @type {string | null} */ path) =>
      this.#follow(path?.split(",") ?? null, false);
    keep("fold", () => this.#chosen?.join() ?? null, write, "view");
    new ResizeObserver(() => this.#update()).observe(this.element);
  }

  /**
   * @param {string[] | null} chosen
   * @param {boolean} hasMoved
   */
  #follow(chosen, hasMoved) {
    [this.#chosen, this.#hasMoved] = [chosen, hasMoved];
    if (hasMoved && !this.#picture.isShown) {
      this.#picture.release();
      this.#hasMoved = false;
    }
    this.#update();
  }

  /** @param {{ name: string }[]} path */
  #open(path) {
    branch();
    this.#picture.fit();
    this.#follow(
      path.map((it) => it.name),
      false,
    );
  }

  /** @param {string} name */
  #click(name) {
    const [node, chosen] = [this.#path.at(-1)?.nodes[name], this.#chosen];
    if (node?.region) return this.#open([...this.#path, { name: node.region }]);
    if (!node) return;
    this.#picture.pin();
    this.view.jump(node.spans[0][0]);
    this.#follow(chosen, false);
  }

  /** @param {string} name */
  #load(name) {
    const failed = (/** @type {unknown} */ error) => {
      if (!(error instanceof Failure)) throw error;
      return { title: "Part", picture: null, error: error.message, nodes: {} };
    };
    const region =
      this.#regions.get(name) ??
      load(`flow/${this.key}/${name}`, NOT_HELD)
        .catch(failed)
        .then((graph) => ({ ...graph, name }));
    this.#regions.set(name, region);
    return region;
  }

  /** @param {RegionNode} node */
  #isSelected({ spans }) {
    return spans.some(([first, end]) => first <= this.view.selected && this.view.selected < end);
  }

  /** The regions down to the one that is wanted. */
  async #descend() {
    const [chosen, path] = [this.#chosen, [await this.#load(WHOLE)]];
    const isNext = (/** @type {RegionNode} */ node) =>
      chosen ? node.region === chosen[path.length] : this.view.isChosen && this.#isSelected(node);
    for (;;) {
      const name = Object.values(path[path.length - 1].nodes).find(isNext)?.region;
      const inner = name ? await this.#load(name) : null;
      // A fold that the page does not hold stays shut, unless the reader asks.
      if (!inner || (!chosen && !inner.picture)) return path;
      path.push(inner);
    }
  }

  async #update() {
    const [turn, picture] = [++this.#turn, this.#picture];
    if (!picture.isShown) return;
    const path = await this.#descend();
    if (turn !== this.#turn) return;
    const region = path[path.length - 1];
    const selected = Object.keys(region.nodes).find((it) => this.#isSelected(region.nodes[it]));
    const isNew = region !== this.#path.at(-1);
    if (isNew) this.#draw(path, region);
    picture.select(selected, this.view.isChosen);
    if (this.#hasMoved && isNew) picture.release();
    else if (this.#hasMoved) picture.reveal();
    this.#hasMoved = false;
    note();
  }

  /**
   * With samples, those are the heat.
   * @param {Region[]} path
   * @param {Region} region
   */
  #draw(path, region) {
    const [picture, { profile }] = [this.#picture, this.view.kernel];
    const sampled = profile?.total ? profile : null;
    const samplesIn = (/** @type {RegionNode} */ { spans }) =>
      spans
        .flatMap(([first, end]) => sampled?.samples.slice(first, end) ?? [])
        .reduce((sum, it) => sum + it, 0);
    this.#path = path;
    const steps = path.map(({ title }, at) =>
      button("link", () => this.#open(path.slice(0, at + 1)), title),
    );
    const legend = element("span", "swatch heat", sampled?.unit ?? "pressure");
    fill(this.#trail, ...steps, element("span", "wide"), legend);
    if (!region.picture) return picture.say(region.error ?? "");
    picture.show(region.picture);
    const most = greatest(Object.values(region.nodes).map(samplesIn));
    for (const [name, node] of Object.entries(region.nodes)) {
      picture.groups.get(name)?.classList.add("node", node.region ? "folded" : "block");
      // The style squares it.
      const shade = sampled ? (samplesIn(node) / Math.max(most, 1)) ** 0.25 : node.heat / 100;
      picture.groups.get(name)?.style.setProperty("--heat", String(shade));
    }
  }
}
