// What the page adds to the documents of `documents.js`, and what a screen is.

/** @import { AnyPart, FindingsRow, KernelRow } from "./documents.js" */

/**
 * @template Item
 * @typedef {Omit<AnyPart, "items"> & { items: Item[] }} Part
 */

/** @typedef {KernelRow & { findings?: FindingsRow }} Row With its findings, once they are known. */

/** @typedef {[keys: string[], meaning: string, action: (key: string) => void]} Binding */

/**
 * @typedef {object} Search
 * @property {string} name What the address calls its text.
 * @property {string} hint
 * @property {(text: string) => void} restore Takes a text without moving to a match.
 * @property {(text: string) => void} find
 * @property {() => void} accept What Enter does.
 * @property {(step: number) => void} step To the next match, or the one before.
 */

/**
 * What fills the page below its header.
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {string} [crumb] What the heading says after the page's title.
 * @property {Search} [search]
 * @property {Binding[]} [keys]
 * @property {[gesture: string, meaning: string][]} [gestures]
 * @property {HTMLElement} [list] What has the focus while no control needs it.
 * @property {() => void} [restored] Shows the state that its parts have taken from the address.
 */

/**
 * Loads what a kernel's screen needs, or else the first screen, and returns what makes it.
 * @typedef {(key: string | null) => Promise<() => Screen>} Opener
 */

export {};
