// Plays one revision from a frame, for as long as its picture and sound keep coming.

import { pause } from "../../shared/http.js";
import { decoded } from "./decoding.js";
import { Loudspeaker } from "./loudspeaker.js";
import { pieces } from "./pace.js";
import { SAMPLE_RATE } from "./sound.js";

export const BUFFER_S = 12;
const SOUND_AHEAD_S = 3;
const RUNNING_OUT_S = 0.15;

/** @typedef {{chunks: import("./chunks.js").Chunks, sound: import("./sound.js").Sound, rate: number}} Streams */

/**
 * Gives true at the episode's end, and false if something ran out before it.
 * @param {Streams} streams
 * @param {{from: number, speed: number, onFrame: (frame: VideoFrame) => void, signal: AbortSignal}} options
 */
export async function playFrom({ chunks, sound, rate }, { from, speed, onFrame, signal: outer }) {
  const heard = pieces(sound, Math.round((from / rate) * SAMPLE_RATE), speed);
  let piece = await heard.next();
  outer.throwIfAborted();
  const done = new AbortController();
  const signal = AbortSignal.any([outer, done.signal]);
  const loudspeaker = new Loudspeaker();
  signal.addEventListener("abort", () => loudspeaker.stop());
  let shown = from;

  async function keepSounding() {
    while (!piece.done) {
      signal.throwIfAborted();
      loudspeaker.queue(piece.value);
      while (loudspeaker.queued > SOUND_AHEAD_S && !signal.aborted) await pause(100);
      piece = await heard.next();
    }
  }

  async function keepFetching() {
    while (!signal.aborted) {
      await chunks.load(shown, shown + BUFFER_S * rate, "run", signal);
      await pause(100);
    }
  }

  async function keepShowing() {
    for await (const frame of decoded(chunks, from, signal)) {
      const due = (frame.timestamp - from) / rate / speed;
      while (loudspeaker.played < due && !signal.aborted) await pause(1000 * (due - loudspeaker.played));
      signal.throwIfAborted();
      shown = frame.timestamp;
      const isLast = shown + 1 === chunks.frames;
      const isStarved = chunks.readyUntil(shown) === shown + 1 || (!piece.done && loudspeaker.queued < RUNNING_OUT_S);
      // Leaving out a frame that is late is how a slow machine catches up.
      if (isLast || isStarved || shown % 4 === 0 || loudspeaker.played < due + 1 / rate) onFrame(frame);
      if (isStarved && !isLast) return false;
    }
    await pause(1000 / rate);
    return true;
  }

  try {
    const showing = keepShowing();
    await Promise.race([showing, Promise.all([keepSounding(), keepFetching()])]);
    return await showing;
  } finally {
    done.abort();
  }
}
