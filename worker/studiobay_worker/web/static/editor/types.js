// What the server tells the editor. Times are seconds.

/**
 * @typedef {object} Asset
 * @property {string} name
 * @property {string} sha256
 * @property {number} seconds
 * @property {"video" | "sound" | "still"} kind
 * @property {boolean} hasSound
 * @property {string[]} members Only a take has any.
 * @property {string} summary
 */

/**
 * @typedef {object} Clip
 * @property {string} id
 * @property {string} asset Empty for a title card.
 * @property {string} text A title card's.
 * @property {number} start In the source, as is `end`.
 * @property {number} end
 * @property {number} speed
 * @property {boolean} muted
 * @property {number} at In the episode, as is `until`.
 * @property {number} until
 */

/**
 * A title, an overlay, the music, a blur, or whatever else a project holds.
 * @typedef {object} Cell
 * @property {string} kind
 * @property {string} id
 * @property {string} summary
 * @property {Record<string, any>} value As stored: a time is a fraction in a string, and a default is left out.
 * @property {boolean} pinned It keeps its time in the episode, whatever is cut.
 * @property {[number, number][]} times Where a title, an overlay or narration falls in the episode.
 */

/**
 * @typedef {object} Cut
 * @property {number} revision
 * @property {number} seconds
 * @property {number} rate Frames a second.
 * @property {number} width Of a render, as is `height`.
 * @property {number} height
 * @property {Asset[]} assets
 * @property {Clip[]} clips
 * @property {Cell[]} cells
 */

/** @typedef {{key: string, tool: string, by: string, fraction: number | null, note: string}} Work */

/**
 * @typedef {object} Status
 * @property {number} revision
 * @property {number} asOf Where the journal stands.
 * @property {number} stamp It rises with all that is recorded: a render or a run's end too.
 * @property {string | null} toUndo The act that an undo would take back.
 * @property {string | null} toRedo
 * @property {string | null} holder The run that is editing.
 * @property {string | null} halted
 * @property {{seq: number, text: string, by: string, run: string}[]} recent
 * @property {{summary: string, url: string}[]} gates
 * @property {Work[]} work Editors' calls that are under way.
 */

/**
 * @typedef {object} Reply
 * @property {string} state `done`, `waiting`, `refused` or `failed`; for an undo, `completed` in place of `done`.
 * @property {string} summary
 * @property {import("../shared/http.js").Problem[]} problems
 * @property {number | null} [entry] Its number in the journal.
 * @property {number | null} [revision]
 * @property {Record<string, any>} [result]
 * @property {string | null} [run]
 * @property {{id: string, review_url: string} | null} [gate]
 */

export {};
