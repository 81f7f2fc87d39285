// The clips, with their frames and waveforms. The work goes by the pixels in view, not by the number of clips.

import { countBefore } from "../../shared/sorted.js";
import { GUTTER } from "./view.js";

/** @import {Clip} from "../types.js" */
/** @import {Scene} from "./painter.js" */

/** Neighbours that are narrower than this are drawn as one strip, with a notch at each cut. */
const NARROW = 14;
const NAME = 17;
const FILM = 46;
const FINEST_STEP = 1 / 16;

/** @param {Scene} scene @param {Clip[]} clips @param {number} top @param {number} height */
export function paintClips(scene, clips, top, height) {
  const isNarrow = (/** @type {Clip} */ clip) => (clip.until - clip.at) * scene.view.scale < NARROW;
  for (let first = 0, end = 1; first < clips.length; first = end++) {
    while (end < clips.length && isNarrow(clips[first]) && isNarrow(clips[end])) end++;
    paintStrip(scene, clips.slice(first, end), top, height);
  }
  for (let index = 1; index < clips.length; index++) {
    const shared = clips[index - 1].until - clips[index].at;
    if (shared * scene.view.scale > 2) paintCrossfade(scene, clips[index].at, shared, top, height);
  }
}

/**
 * A column for each pixel. `peak` is asked from left to right.
 * @param {Scene} scene @param {number} left @param {number} right @param {number} top @param {number} height
 * @param {(from: number, to: number) => number} peak Between those times of the episode.
 */
export function paintWave({ brush, view }, left, right, top, height, peak) {
  const [context, middle, zero] = [brush.use("wave"), top + height / 2, view.x(0)];
  // The columns move with the episode, or the wave would shimmer as it scrolls.
  for (let x = zero + Math.floor(Math.max(left, GUTTER) - zero); x < Math.min(right, view.width); x++) {
    const reach = brush.sharp(Math.max(0.5, (peak(view.time(x), view.time(x + 1)) * height) / 2));
    context.fillRect(brush.sharp(x), middle - reach, brush.sharp(x + 1) - brush.sharp(x), 2 * reach);
  }
}

/** @param {Scene} scene @param {Clip[]} clips @param {number} top @param {number} height */
function paintStrip(scene, clips, top, height) {
  const { brush, view, model } = scene;
  const [first] = clips;
  const left = Math.max(view.x(first.at) + 0.5, 0);
  const right = Math.max(left + 1, Math.min(view.x(clips[clips.length - 1].until) - 0.5, view.width + 8));
  const clipAt = (/** @type {number} */ time) =>
    clips[
      Math.max(
        1,
        countBefore(clips, ({ at }) => at <= time),
      ) - 1
    ];
  brush.context.save();
  brush.outline(left, top, right, height).clip();
  brush.box(clips.length === 1 && !first.asset ? "title" : "clip", left - 1, top, right - left + 2, height);
  paintFilm(scene, clips, clipAt, right, top + NAME);
  if (clips.some(({ asset }) => asset)) {
    const isHeardOnly = clips.every(({ asset }) => model.assets.get(asset)?.kind === "sound");
    const above = NAME + (isHeardOnly ? 0 : FILM) + 2;
    paintWave(scene, left, right, top + above, height - above - 2, (from, to) => {
      const clip = clipAt((from + to) / 2);
      const asset = model.assets.get(clip.asset);
      if (!asset?.hasSound || clip.muted) return 0;
      const [start, end] = [Math.max(clip.start, sourceTime(clip, from)), Math.min(clip.end, sourceTime(clip, to))];
      return start < end ? scene.waveforms.peak(asset, start, end) : 0;
    });
  }
  if (clips.length === 1) {
    const x = Math.max(left, GUTTER) + 6;
    brush.text("ink", nameOf(first), x, top + NAME / 2 + 0.5, right - x - 4);
  }
  let notched = left;
  for (const { at } of clips) {
    if (view.x(at) - notched < 3) continue;
    notched = view.x(at);
    brush.box("card", notched - 0.5, top, 1, NAME);
  }
  brush.context.restore();
}

/** @param {Scene} scene @param {Clip[]} clips @param {(time: number) => Clip} clipAt @param {number} right @param {number} top */
function paintFilm({ brush, view, model, frames }, clips, clipAt, right, top) {
  const width = Math.round((FILM * model.cut.width) / model.cut.height);
  const zero = view.x(clips.length === 1 ? clips[0].at : 0);
  const left = Math.max(GUTTER, view.x(clips[0].at));
  for (let x = zero + Math.floor((left - zero) / width) * width; x < right; x += width) {
    const [from, to] = [view.time(x), view.time(x + width)];
    const clip = clipAt((from + to) / 2);
    const asset = model.assets.get(clip.asset);
    if (!asset || asset.kind === "sound") continue;
    const [start, end] = [sourceTime(clip, from), sourceTime(clip, to)];
    const at = clips.length === 1 ? roundestIn(start, Math.min(end, clip.end)) : roundestIn(start, end);
    const image = frames.get(asset, asset.kind === "still" ? 0 : Math.min(at, Math.floor(asset.seconds * 16) / 16));
    if (!image) {
      brush.box("ink", x, top, width, FILM, 0.06);
      continue;
    }
    const scale = Math.min(image.width / width, image.height / FILM);
    const [across, down] = [width * scale, FILM * scale];
    const [spareAcross, spareDown] = [(image.width - across) / 2, (image.height - down) / 2];
    brush.context.drawImage(image, spareAcross, spareDown, across, down, brush.sharp(x), top, width, FILM);
  }
}

/** @param {Scene} scene @param {number} at @param {number} seconds @param {number} top @param {number} height */
function paintCrossfade({ brush, view }, at, seconds, top, height) {
  const [left, right, context] = [view.x(at), view.x(at + seconds), brush.context];
  brush.box("card", left, top + NAME, right - left, height - NAME, 0.4);
  context.beginPath();
  context.moveTo(left, top + NAME);
  context.lineTo(right, top + height);
  context.moveTo(left, top + height);
  context.lineTo(right, top + NAME);
  brush.use("ink").stroke();
}

/** The multiple of the largest power of two, so that other scales and later edits ask for the same frames. @param {number} start @param {number} end */
function roundestIn(start, end) {
  for (let step = 2 ** 18; ; step /= 2) {
    const time = Math.ceil(Math.max(0, start - 1e-6) / step) * step;
    if (time < end || step <= FINEST_STEP) return time;
  }
}

/** @param {Clip} clip @param {number} time In the episode. */
export function sourceTime(clip, time) {
  return clip.start + (time - clip.at) * clip.speed;
}

/** @param {Clip} clip */
export function nameOf({ text, id, speed, muted }) {
  return [text || id, speed !== 1 && `${Number(speed.toFixed(2))}×`, muted && "muted"].filter(Boolean).join(" · ");
}
