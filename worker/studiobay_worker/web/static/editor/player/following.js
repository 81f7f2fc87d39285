// Where the playhead belongs after an edit.

import { countBefore } from "../../shared/sorted.js";

/** @import {Clip} from "../types.js" */

/**
 * The time that now shows the same footage or, if that was cut, what followed it.
 * @param {number} time @param {Clip[]} before @param {Clip[]} after
 */
export function sameFootage(time, before, after) {
  const index = countBefore(before, ({ at }) => at <= time + 1e-6) - 1;
  if (time === 0 || index < 0) return 0;
  const was = before[index];
  const source = was.start + (time - was.at) * was.speed;
  const left = after.filter(
    (clip) =>
      (was.asset ? clip.asset === was.asset : clip.id === was.id) && clip.start < was.end && source < clip.end - 1e-6,
  );
  const timeIn = (/** @type {Clip} */ clip) => clip.at + Math.max(0, source - clip.start) / clip.speed;
  const [best] = left.toSorted(
    (a, b) =>
      Math.max(source, a.start) - Math.max(source, b.start) ||
      Number(b.id === was.id) - Number(a.id === was.id) ||
      Math.abs(timeIn(a) - time) - Math.abs(timeIn(b) - time),
  );
  if (best) return timeIn(best);
  const starts = new Map(after.map(({ id, at }) => [id, at]));
  const next = before.slice(index + 1).find(({ id }) => starts.has(id));
  return (next && starts.get(next.id)) ?? time;
}
