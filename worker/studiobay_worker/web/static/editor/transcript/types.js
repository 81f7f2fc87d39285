// What the server tells of the transcript, and what the page makes of it.

/**
 * @typedef {object} Recording
 * @property {string} asset
 * @property {string} version It changes with any word. If the page has this one, the rest is left out.
 * @property {string} language
 * @property {string[]} texts Each with the space before it, if it has one.
 * @property {number[]} times Each word's start and end, in milliseconds of the source.
 * @property {[first: number, speaker: string | null][]} paragraphs
 */

/** @typedef {[at: number, start: number, end: number, speed: number]} ClipTimes In the episode, then in the source. */
/** @typedef {[asset: string, showing: string, first: number, stop: number]} CutWords */
/** @typedef {[...CutWords, ...ClipTimes]} HeardWords */
/** @typedef {{asset: string, showing: string, text: string, muted: boolean, times: ClipTimes}} Speechless */

/**
 * @typedef {object} Told
 * @property {Recording[]} recordings
 * @property {(CutWords | HeardWords | Speechless)[]} parts In reading order.
 * @property {string[]} missing The recordings that are heard and have no transcript.
 * @property {import("../../shared/http.js").Problem[]} obstacles Why none could be made.
 */

/** @typedef {{asset: string, index: number, showing: string}} WordId As the tools take it. */

/**
 * @typedef {object} Word
 * @property {string} asset
 * @property {number} index
 * @property {string} showing
 * @property {string} text
 * @property {number} position Among all the words that are shown.
 * @property {number} start In the source.
 * @property {boolean} isCut
 * @property {number} at In the episode, as is `until`. For a cut word, both are where the cut is.
 * @property {number} until
 */

/** @typedef {{words: Word[], speaker: string, recording: string, language: string}} Paragraph */
/** @typedef {{asset: string, text: string, muted: boolean, at: number, seconds: number}} Interlude A title card, or footage with no words. */

export {};
