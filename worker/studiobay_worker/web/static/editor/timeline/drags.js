// What each kind of drag shows as it goes, and does when it ends.

import { countBefore } from "../../shared/sorted.js";
import { clock } from "../../shared/words.js";
import { sourceTime } from "./clips.js";

/** @import {Editor} from "../editor.js" */
/** @import {Clip} from "../types.js" */
/** @import {Model} from "./model.js" */
/** @import {Edge} from "./types.js" */
/** @import {View} from "./view.js" */

/**
 * @typedef {object} Drag
 * @property {(time: number) => void} to
 * @property {() => unknown} [end]
 * @property {() => void} [giveUp]
 */

const SNAP_PIXELS = 8;

/** @param {Editor} editor @returns {Drag} */
export function scrub({ player }) {
  const [before, wasPlaying] = [player.time, player.playing];
  player.pause();
  return { to: (time) => player.seek(time), end: () => wasPlaying && player.play(), giveUp: () => player.seek(before) };
}

/** @param {Model} model @param {number} from @returns {Drag} */
export function markRange(model, from) {
  const { rate, seconds } = model.cut;
  const onFrame = (/** @type {number} */ time) => Math.max(0, Math.min(Math.round(time * rate) / rate, seconds));
  return {
    to: (time) => model.mark(onFrame(Math.min(from, time)), onFrame(Math.max(from, time))),
    giveUp: () => model.mark(null, null),
  };
}

/**
 * @param {Editor} editor @param {Model} model @param {View} view @param {Clip} clip @param {Edge} edge
 * @param {number} from @returns {Drag}
 */
export function trim(editor, model, view, clip, edge, from) {
  const { revision, rate } = model.cut;
  const asset = model.assets.get(clip.asset);
  const length = asset && asset.kind !== "still" ? Math.round(asset.seconds * rate) / rate : Infinity;
  const [least, most] = edge === "start" ? [0, clip.end - 1 / rate] : [clip.start + 1 / rate, length];
  const inEpisode = (/** @type {number} */ source) => clip.at + (source - clip.start) / clip.speed;
  let wanted = clip[edge];
  return {
    to(time) {
      const [pointed, playhead] = [inEpisode(clip[edge]) + time - from, editor.player.time];
      const snapped = Math.abs(pointed - playhead) * view.scale < SNAP_PIXELS ? playhead : pointed;
      wanted = Math.max(least, Math.min(Math.round(sourceTime(clip, snapped) * rate) / rate, most));
      const [mark, gained] = [inEpisode(wanted), ((wanted - clip[edge]) * (edge === "end" ? 1 : -1)) / clip.speed];
      const shown = { ...clip, [edge]: wanted, [edge === "start" ? "at" : "until"]: mark };
      const change = `${gained < 0 ? "−" : "+"}${Math.abs(gained).toFixed(2)} s`;
      model.propose({ clip, shown, mark, words: `${edge}s at ${clock(wanted, 2)} of its source (${change})` });
    },
    end: () =>
      Math.abs(wanted - clip[edge]) > 0.5 / rate &&
      editor.call("trim_clip", { clip: clip.id, [edge]: wanted }, { seen: revision }),
  };
}

/** @param {Editor} editor @param {Model} model @param {Clip} clip @param {number} from @returns {Drag} */
export function move(editor, model, clip, from) {
  const { revision, clips } = model.cut;
  const own = clips.indexOf(clip);
  let place = own;
  const stays = () => place === own || place === own + 1;
  return {
    to(time) {
      place = countBefore(clips, ({ at, until }) => (at + until) / 2 < time);
      const shown = { ...clip, at: clip.at + time - from, until: clip.until + time - from };
      const words = stays() ? "stays where it is" : clips[place] ? `before ${clips[place].id}` : "to the end";
      model.propose({ clip, shown, mark: clips[place]?.at ?? clips[place - 1].until, words });
    },
    end: () => stays() || editor.call("move_clip", { clip: clip.id, before: clips[place]?.id }, { seen: revision }),
  };
}
