// Sound in pieces to be played one after another, at a speed, with its pitch kept.

import { SAMPLE_RATE } from "./sound.js";

const PIECE = SAMPLE_RATE;
const GRAIN = 960;
// A grain may move by half the period of a low voice, to where its wave fits the one before.
const SLACK = 320;
const STRIDE = 4;

/** @param {import("./sound.js").Sound} sound @param {number} from A sample. @param {number} speed */
export async function* pieces(sound, from, speed) {
  /** @type {Float32Array<ArrayBuffer>[] | undefined} How the last grain would have gone on. */
  let tails;
  for (let start = from; start < sound.length; start += PIECE * speed) {
    if (speed === 1) {
      yield await sound.samples(start, PIECE);
      continue;
    }
    const source = await sound.samples(start - SLACK, PIECE * speed + 2 * (SLACK + GRAIN));
    const piece = source.map(() => new Float32Array(PIECE));
    for (let at = 0; at < PIECE; at += GRAIN) {
      const due = SLACK + at * speed;
      const grain = tails ? bestFit(source[0], due, tails[0]) : due;
      for (const [side, wave] of source.entries()) {
        for (let index = 0; index < GRAIN; index++) {
          const share = index / GRAIN;
          piece[side][at + index] = wave[grain + index] * share + (tails?.[side][index] ?? 0) * (1 - share);
        }
      }
      tails = source.map((wave) => wave.slice(grain + GRAIN, grain + 2 * GRAIN));
    }
    yield piece;
  }
}

/** @param {Float32Array} wave @param {number} due @param {Float32Array} tail */
function bestFit(wave, due, tail) {
  let [best, least] = [due, Number.POSITIVE_INFINITY];
  for (let start = due - SLACK; start <= due + SLACK; start += STRIDE) {
    let difference = 0;
    for (let index = 0; index < GRAIN; index += STRIDE) difference += (wave[start + index] - tail[index]) ** 2;
    if (difference < least) [best, least] = [start, difference];
  }
  return best;
}
