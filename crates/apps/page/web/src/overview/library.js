// The rows of all kernels. From a server they come bit by bit, and their findings after them.

import { load, pause } from "../data.js";

/** @import { FindingsRow } from "../documents.js" */
/** @import { Part, Row } from "../types.js" */

const POLL_MS = 150;

/** Sends `change` whenever it knows more. */
export class Library extends EventTarget {
  /** @type {Row[]} */
  rows = [];
  /** @type {string[]} */
  errors = [];
  /** How many rows have their findings. */
  explained = 0;
  isListed = false;
  hasManyFiles = false;
  /** Why no more will come. @type {Error | null} */
  failure = null;

  /** @param {string[] | null} held The keys of the kernels that open, if not all do. */
  constructor(held) {
    super();
    this.held = held && new Set(held);
    this.#gather().catch((error) => {
      this.failure = error;
      this.dispatchEvent(new Event("change"));
    });
  }

  /** @param {string} key */
  async has(key) {
    const isThere = () => this.rows.some((row) => row.key === key);
    await this.#until(isThere);
    return isThere();
  }

  /** That of the one kernel, if there is nothing else to tell. */
  async onlyKey() {
    await this.#until(() => this.rows.length > 1);
    return this.rows.length === 1 && this.errors.length === 0 ? this.rows[0].key : null;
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
      const { items, isDone, errors } = await load(`rows/${this.rows.length}`);
      [this.rows, this.isListed, this.errors] = [this.rows.concat(items), isDone, errors];
      this.hasManyFiles ||= items.some((row) => row.file !== this.rows[0].file);
      await this.#announce(items.length > 0 || isDone);
    }
    while (this.explained < this.rows.length) {
      /** @type {Part<FindingsRow>} */
      const { items } = await load(`findings/${this.explained}`);
      for (const findings of items) this.rows[this.explained++].findings = findings;
      await this.#announce(items.length > 0);
    }
  }

  /** @param {boolean} isNews Without any, the server gets time to work. */
  async #announce(isNews) {
    if (isNews) this.dispatchEvent(new Event("change"));
    else await pause(POLL_MS);
  }
}
