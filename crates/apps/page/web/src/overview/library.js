// The rows of all kernels. From a server they come bit by bit, and their findings after them.

import { screenLife } from "../address.js";
import { isServed, load, pause } from "../data.js";
import { problemsNotice } from "../widgets/notices.js";

/** @import { FindingsRow, Namesakes, Problems } from "../documents.js" */
/** @import { Part, Row } from "../types.js" */

const POLL_MS = 150;

/** Sends `change` whenever it knows more. */
export class Library extends EventTarget {
  /** @type {Row[]} */
  rows = [];
  /** @type {Problems} */
  problems = { errors: [], warnings: [] };
  /** How many rows have their findings. */
  explained = 0;
  isListed = false;
  isExplained = false;
  /** Why no more will come. @type {Error | null} */
  failure = null;
  /** The rows whose files are shown. @type {Set<Row>} */
  #placed = new Set();
  /** The rows that are being drawn without their findings. @type {Set<Row>} */
  #wanted = new Set();

  /** @param {string[] | null} held The keys of the kernels that open, if not all do. */
  constructor(held) {
    super();
    this.held = held && new Set(held);
    this.#attempt(this.#gather());
  }

  /** @param {Row} row */
  holds(row) {
    return this.held?.has(row.key) ?? true;
  }

  /** Its file's name, unless that says nothing. @param {Row} row */
  fileOf(row) {
    return this.#placed.has(row) ? row.file : null;
  }

  /** The row with a key, or else the variant of that kernel that is most alike. @param {string} key */
  async nearest(key) {
    const own = () => this.rows.find((row) => row.key === key);
    await this.#until(() => Boolean(own()));
    const [stem, ...parts] = key.split("-");
    const likeness = (/** @type {Row} */ row) =>
      row.key.split("-").filter((part) => parts.includes(part)).length;
    const variants = this.rows.filter((row) => row.key.startsWith(`${stem}-`));
    return own() ?? variants.sort((one, other) => likeness(other) - likeness(one)).at(0);
  }

  /** That of the one kernel, if there is nothing else to tell. */
  async onlyRow() {
    await this.#until(() => this.rows.length > 1);
    return this.rows.length === 1 && this.problems.errors.length === 0 ? this.rows[0] : undefined;
  }

  /** Asks for a row's findings before those of the others. @param {Row} row */
  want(row) {
    if (!isServed || !this.isListed || row.findings || this.failure) return;
    if (this.#wanted.size === 0) this.#attempt(this.#askAhead());
    this.#wanted.add(row);
  }

  async #askAhead() {
    // The rest of the screen is drawn first.
    await pause(0);
    const numbers = [...this.#wanted].map((row) => this.rows.indexOf(row));
    this.#wanted.clear();
    await load(`wanted/${numbers.join("-")}`);
  }

  /** Opening a kernel can bring more to light. */
  askAgain() {
    if (isServed && this.isExplained) this.#attempt(this.#announce());
  }

  /** @param {Promise<void>} work */
  #attempt(work) {
    work.catch((error) => {
      this.failure = error;
      this.dispatchEvent(new Event("change"));
    });
  }

  /** Waits for that, or for the last row. @param {() => boolean} isEnough */
  async #until(isEnough) {
    while (!this.isListed && !isEnough()) {
      if (this.failure) throw this.failure;
      await new Promise((done) => this.addEventListener("change", done, { once: true }));
    }
  }

  async #gather() {
    while (!this.isListed) {
      /** @type {Part<Row>} */
      const { items, isDone } = await load(`rows/${this.rows.length}`);
      if (items.length === 0 && !isDone) {
        await pause(POLL_MS);
        continue;
      }
      const rows = this.rows.concat(items);
      /** @type {Namesakes} */
      const namesakes = isDone ? await load("namesakes") : [];
      for (const [at, file] of namesakes) rows[at].file = file;
      this.problems = await load("problems");
      [this.rows, this.isListed, this.#placed] = [rows, isDone, withFiles(rows)];
      this.dispatchEvent(new Event("change"));
    }
    while (!this.isExplained) {
      /** @type {Part<[number, FindingsRow]>} */
      const { items, isDone } = await load(`findings/${this.explained}`);
      for (const [at, findings] of items) this.rows[at].findings = findings;
      this.explained += items.length;
      this.isExplained = isDone;
      await (items.length > 0 || isDone ? this.#announce() : pause(POLL_MS));
    }
  }

  async #announce() {
    this.problems = await load("problems");
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * The rows whose files are worth showing. A variant's name says more than the hash that its folder
 * is named by, unless another has that name too.
 * @param {Row[]} rows
 */
function withFiles(rows) {
  if (rows.every((row) => row.file === rows[0].file)) return new Set();
  const variants = rows.filter((row) => row.variant);
  const alike = Map.groupBy(variants, (row) => `${row.target} ${row.name}`);
  const twins = [...alike.values()].filter((all) => all.length > 1).flat();
  return new Set([...rows.filter((row) => !row.variant), ...twins]);
}

/** Its errors and warnings, as they come. @param {Library} library */
export function libraryNotice(library) {
  const { element, show } = problemsNotice(library.problems);
  library.addEventListener("change", () => show(library.problems), { signal: screenLife() });
  library.askAgain();
  return element;
}
