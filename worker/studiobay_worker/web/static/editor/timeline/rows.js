// Which lane each thing is drawn in.

import { countBefore } from "../../shared/sorted.js";

/** @import {Cut} from "../types.js" */
/** @import {Bar, Kind, Lane, Row, Tracks} from "./types.js" */

export const RULER = 24;
const GAP = 3;

/** @type {[Kind, string, number][]} With the height of a lane. */
const ROWS = [
  ["chapter", "Chapters", 16],
  ["clip", "Clips", 100],
  ["title", "Titles", 19],
  ["overlay", "Overlays", 19],
  ["blur", "Blurs", 19],
  ["zoom", "Zooms", 19],
  ["narration", "Narration", 22],
  ["music", "Music", 22],
];

/** Those that hold anything, and how high they reach. @param {Cut} cut @param {Tracks} tracks */
export function rowsOf(cut, tracks) {
  const things = thingsOf(cut, tracks);
  /** @type {Row[]} */
  const rows = [];
  let top = RULER + 2 * GAP;
  for (const [kind, name, height] of ROWS) {
    const own = things.filter(([first]) => first.kind === kind).sort(([one], [other]) => one.at - other.at);
    // Clips overlap only in a crossfade, which is drawn as such.
    const lanes = (kind === "clip" ? [own.flat()] : inLanes(own)).map((bars, index) => ({
      top: top + index * (height + GAP),
      height,
      bars,
    }));
    if (!own.length) continue;
    rows.push({ kind, name, lanes, stops: own.map(([first]) => first) });
    top += lanes.length * (height + GAP) + 1;
  }
  return { rows, height: top + GAP };
}

/** Those that reach into that time. @param {Lane} lane @param {number} from @param {number} to */
export function barsIn({ bars }, from, to) {
  return bars.slice(
    countBefore(bars, (bar) => bar.until <= from),
    countBefore(bars, (bar) => bar.at <= to),
  );
}

/** @param {Cut} cut @param {Tracks} tracks @returns {Bar[][]} */
function thingsOf(cut, { items, chapters }) {
  /** @type {Bar[][]} */
  const things = items.map(({ times, ...item }) =>
    // Narration that is not yet spoken takes no time, but must be seen.
    times.map(([at, until]) => ({ ...item, at, until: until > at ? until : at + 1 })),
  );
  for (const clip of cut.clips) {
    things.push([{ kind: "clip", id: clip.id, label: clip.text || clip.id, at: clip.at, until: clip.until, clip }]);
  }
  for (const [index, { at, title }] of chapters.entries()) {
    things.push([{ kind: "chapter", id: String(at), label: title, at, until: chapters[index + 1]?.at ?? cut.seconds }]);
  }
  return things;
}

/** Each goes into the first lane that is free by then. @param {Bar[][]} things */
function inLanes(things) {
  /** @type {Bar[][]} */
  const lanes = [];
  for (const bars of things) {
    const free = lanes.find((lane) => lane[lane.length - 1].until <= bars[0].at);
    if (free) free.push(...bars);
    else lanes.push([...bars]);
  }
  return lanes;
}
