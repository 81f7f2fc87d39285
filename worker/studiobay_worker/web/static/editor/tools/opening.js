// Opening a tool's form, filled in, from anywhere in the editor.

/** @import {Editor} from "../editor.js" */
/** @import {Cell} from "../types.js" */

/**
 * The detail of the editor's `form` event.
 * @typedef {object} Filled
 * @property {string} tool
 * @property {string} heading
 * @property {Record<string, unknown>} values
 * @property {number} seen The revision that they were read from.
 */

/** @type {Record<string, (cell: Cell) => Omit<Filled, "seen">>} By kind, the call that would set a cell as it is. */
const CALLS = {
  title: ({ id, value, times, pinned }) => ({
    tool: "add_title",
    heading: "Edit the title",
    values: { ...value, id, pinned, at: inSeconds(times[0]?.[0]), seconds: inSeconds(value.seconds) },
  }),
  music: ({ value }) => ({
    tool: "mix_audio",
    heading: "Edit the music",
    values: {
      music: value.asset,
      music_at: inSeconds(value.at),
      music_db: value.gain_db,
      duck_db: value.duck_db,
      loop: value.loop,
      fade_in: inSeconds(value.fade_in),
      fade_out: inSeconds(value.fade_out),
    },
  }),
};

/** @param {{kind: string} | null} thing */
export function hasForm(thing) {
  return thing !== null && Object.hasOwn(CALLS, thing.kind);
}

/** Does nothing for what has none. @param {Editor} editor @param {{kind: string, id: string} | null} thing */
export function openFormOf(editor, thing) {
  const cell = editor.cut.cells.find(({ kind, id }) => kind === thing?.kind && id === thing.id);
  if (!cell || !hasForm(cell)) return;
  editor.dispatchEvent(new CustomEvent("form", { detail: { ...CALLS[cell.kind](cell), seen: editor.cut.revision } }));
}

/** Rounded up, so that it stays after a cut that it is on. @param {string | number | undefined} time Such as `7/2`. */
function inSeconds(time) {
  if (time === undefined) return undefined;
  const [above, below = 1] = String(time).split("/").map(Number);
  return Math.abs(Math.ceil((above / below) * 1000 - 1e-3)) / 1000;
}
