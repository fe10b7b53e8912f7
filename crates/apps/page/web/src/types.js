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
 * @property {string} hint
 * @property {(text: string) => void} find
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
 * @property {(place: URLSearchParams) => void} [follow] Shows what the address asks for.
 */

export {};
