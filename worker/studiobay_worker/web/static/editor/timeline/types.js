// What the timeline's parts share. Times are seconds of the episode, and sizes are CSS pixels.

/** @import {Clip} from "../types.js" */

/** @typedef {"chapter" | "clip" | "title" | "overlay" | "narration" | "music" | "blur" | "zoom"} Kind */

/**
 * @typedef {object} Item
 * @property {Kind} kind
 * @property {string} id
 * @property {string} label
 * @property {[number, number][]} times
 * @property {string | null} [sound] The asset that is heard, from its start, and again each time that it ends.
 */

/**
 * @typedef {object} Tracks
 * @property {number} revision
 * @property {Item[]} items
 * @property {{at: number, title: string}[]} chapters
 * @property {Record<string, string>} blurs For each file that has any, what tells one set of them from another.
 */

/**
 * A clip, a chapter, or one of an item's times.
 * @typedef {object} Bar
 * @property {Kind} kind
 * @property {string} id
 * @property {string} label
 * @property {number} at
 * @property {number} until
 * @property {Clip} [clip]
 * @property {string | null} [sound]
 */

/** @typedef {{top: number, height: number, bars: Bar[]}} Lane Its bars' starts are in order, and so are their ends. */

/**
 * @typedef {object} Row
 * @property {Kind} kind
 * @property {string} name
 * @property {Lane[]} lanes
 * @property {Bar[]} stops The first bar of each thing, in order.
 */

/** @typedef {"start" | "end"} Edge */

/**
 * What a drag would do if it ended now.
 * @typedef {object} Proposal
 * @property {Clip} clip As it is.
 * @property {Clip} shown As it is drawn under the pointer.
 * @property {number} mark Where the new edge or the insertion is.
 * @property {string} words
 */

export {};
