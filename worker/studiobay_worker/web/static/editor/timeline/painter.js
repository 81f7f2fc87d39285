// Draws what is in view, at most once for each frame of the screen.

import { Brush } from "./brush.js";
import { paintClips, paintWave } from "./clips.js";
import { Frames } from "./frames.js";
import { barsIn, RULER } from "./rows.js";
import { paintRuler } from "./ruler.js";
import { GUTTER } from "./view.js";
import { Waveforms } from "./waveforms.js";

/** @import {Editor} from "../editor.js" */
/** @import {Model} from "./model.js" */
/** @import {Bar, Proposal} from "./types.js" */
/** @import {View} from "./view.js" */

/** @typedef {{brush: Brush, view: View, model: Model, frames: Frames, waveforms: Waveforms}} Scene */

/** @param {Editor} editor @param {HTMLCanvasElement} canvas @param {View} view @param {Model} model */
export function keepPainted(editor, canvas, view, model) {
  let isDue = false;
  const repaint = () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      scene.frames.during(() => view.width && view.height && paint(scene));
    });
  };
  const frames = new Frames(editor, model, repaint);
  const waveforms = new Waveforms(editor, frames, repaint);
  const scene = { brush: new Brush(canvas, repaint), view, model, frames, waveforms };
  view.addEventListener("change", repaint);
  model.addEventListener("change", repaint);
}

/** @param {Scene} scene */
function paint(scene) {
  const { brush, view, model } = scene;
  brush.begin(view.width, view.height);
  for (const { kind, lanes } of model.rows) {
    for (const lane of lanes) {
      const top = lane.top - view.top;
      if (top + lane.height < RULER || top > view.height) continue;
      const bars = barsIn(lane, view.time(GUTTER), view.time(view.width));
      if (kind === "clip") {
        const clips = bars.map(({ clip }) => clip).filter((clip) => clip !== undefined);
        paintClips(scene, clips, top, lane.height);
      } else {
        // Until the tracks catch up with an edit, their times are those from before it.
        brush.context.globalAlpha = model.tracks.revision === model.cut.revision ? 1 : 0.6;
        paintBars(scene, bars, top, lane.height);
        brush.context.globalAlpha = 1;
      }
      for (const bar of bars) if (model.isSelected(bar)) paintSelected(scene, bar, top, lane.height);
      if (kind === "clip" && model.proposal) paintProposal(scene, model.proposal, top, lane.height);
    }
  }
  paintRuler(brush, view);
  if (model.range) paintRange(scene, model.range);
  brush.box("card", 0, 0, GUTTER, view.height);
  brush.box("rule", GUTTER - 1, 0, 1, view.height);
  for (const { name, lanes } of model.rows) {
    const middle = lanes[0].top - view.top + Math.min(lanes[0].height, 22) / 2;
    if (middle > RULER) brush.text("quiet", name, 12, middle);
  }
}

/** @param {Scene} scene @param {Bar[]} bars @param {number} top @param {number} height */
function paintBars(scene, bars, top, height) {
  const { brush, view, model, waveforms } = scene;
  let reached = -Infinity;
  for (const bar of bars) {
    const [left, right] = edgesOf(view, bar);
    if (right < reached + 1) continue;
    reached = right;
    if (bar.kind === "chapter") {
      brush.box("accent", left, top + 1, 2, height - 1);
    } else if (right - left < 8) {
      brush.box(bar.kind, left, top, right - left, height);
      brush.box("ink", left, top, right - left, height, 0.3);
    } else {
      brush.use(bar.kind);
      brush.outline(left, top, right, height).fill();
    }
    const asset = model.assets.get(bar.sound ?? "");
    if (asset?.hasSound) {
      brush.context.globalAlpha /= 4;
      paintWave(scene, left + 2, right - 2, top + 2, height - 4, (from, to) => {
        const start = Math.max(0, from - bar.at) % asset.seconds;
        return waveforms.peak(asset, start, start + to - from);
      });
      brush.context.globalAlpha *= 4;
    }
    const x = Math.max(left, GUTTER) + 6;
    brush.text("ink", bar.label, x, top + height / 2 + 0.5, right - x - 4);
  }
}

/** @param {Scene} scene @param {Bar} bar @param {number} top @param {number} height */
function paintSelected({ brush, view, model }, bar, top, height) {
  const [left, right] = edgesOf(view, bar);
  brush.use("accent").lineWidth = 2;
  brush.outline(left, top, right, height).stroke();
  brush.context.lineWidth = 1;
  if (!bar.clip || right - left < 20) return;
  for (const [edge, x] of Object.entries({ start: left, end: right - 6 })) {
    const [above, length] = edge === model.edge ? [0, height] : [height / 2 - 14, 28];
    brush.outline(Number(x), top + above, Number(x) + 6, length, 3).fill();
  }
}

/** @param {Scene} scene @param {Proposal} proposal @param {number} top @param {number} height */
function paintProposal(scene, { clip, shown, mark }, top, height) {
  const { brush, view } = scene;
  const [left, right] = edgesOf(view, clip);
  brush.box("card", left - 1, top - 1, right - left + 2, height + 2, 0.75);
  const isMoved = shown.at !== clip.at && shown.until !== clip.until;
  brush.context.globalAlpha = isMoved ? 0.75 : 1;
  paintClips(scene, [shown], top, height);
  brush.context.globalAlpha = 1;
  const [from, to] = edgesOf(view, shown);
  brush.use("accent");
  brush.outline(from, top, to, height).stroke();
  brush.outline(view.x(mark) - 2, top - 4, view.x(mark) + 2, height + 8, 2).fill();
}

/** @param {Scene} scene @param {[number, number]} range */
function paintRange({ brush, view }, [at, until]) {
  const [left, right] = edgesOf(view, { at, until });
  brush.box("accent", left, 0, right - left, view.height, 0.16);
  brush.box("accent", left, RULER - 3, right - left, 3);
  for (const x of [left, right - 1]) brush.box("accent", x, 0, 1, view.height);
}

/** Wide enough to be seen, and not far out of view. @param {View} view @param {{at: number, until: number}} bar */
function edgesOf(view, { at, until }) {
  const left = Math.max(0, view.x(at) + 0.5);
  return [left, Math.max(left + 2, Math.min(view.width + 8, view.x(until) - 0.5))];
}
