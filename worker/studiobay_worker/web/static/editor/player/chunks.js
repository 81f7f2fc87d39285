// One revision's picture, fetched a chunk at a time and ahead of the playhead.

import { randomKey, request, retrying } from "../../shared/http.js";

const VIEWER = randomKey();
const FRAMES_KEPT_AROUND = 3000;
const START_CODE = 1;
const DELIMITER = 9;

/** @typedef {{first: number, end: number, frames: Uint8Array[]}} Chunk */
/** @typedef {"frame" | "chunk" | "run"} Want One frame is quickest. A run takes all cores, to be ahead of playing. */

export class Chunks {
  /** @type {Chunk[]} */
  #kept = [];
  /** @type {{frame: number, arrived: Promise<void>, stop: AbortController} | null} */
  #fetching = null;
  #address;

  /** @param {(query: Record<string, string | number | boolean>) => string} address @param {number} frames */
  constructor(address, frames) {
    this.#address = address;
    this.frames = frames;
  }

  /** The first frame from that one on that is not here. @param {number} frame */
  readyUntil(frame) {
    let end = frame;
    for (let chunk = this.#holding(end); chunk; chunk = this.#holding(end)) end = chunk.end;
    return end;
  }

  /** @param {number} frame @param {Want} want @param {AbortSignal} signal */
  async at(frame, want, signal) {
    for (;;) {
      const chunk = this.#holding(frame);
      if (chunk) return chunk;
      await this.#fetch(frame, want, signal);
    }
  }

  /** @param {number} from @param {number} until @param {Want} want @param {AbortSignal} signal */
  async load(from, until, want, signal) {
    while (this.readyUntil(from) < Math.min(until, this.frames)) await this.#fetch(this.readyUntil(from), want, signal);
  }

  close() {
    this.#fetching?.stop.abort();
  }

  /** @param {number} frame */
  #holding(frame) {
    return this.#kept.findLast(({ first, end }) => first <= frame && frame < end);
  }

  /**
   * One request at a time, as the server draws only for the latest.
   * @param {number} frame @param {Want} want @param {AbortSignal} signal
   */
  async #fetch(frame, want, signal) {
    signal.throwIfAborted();
    if (this.#fetching?.frame !== frame) {
      this.close();
      const stop = new AbortController();
      const address = this.#address({ frame, viewer: VIEWER, want });
      const arrived = retrying(async () => {
        const answer = await request(address, { signal: stop.signal });
        const first = Number(answer.headers.get("First-Frame"));
        const frames = framesIn(new Uint8Array(await answer.arrayBuffer()));
        const near = this.#kept.filter((chunk) => Math.abs(chunk.first - first) < FRAMES_KEPT_AROUND);
        this.#kept = [...near, { first, end: first + frames.length, frames }];
      }, stop.signal).finally(() => {
        if (this.#fetching?.stop === stop) this.#fetching = null;
      });
      this.#fetching = { frame, arrived, stop };
    }
    await this.#fetching.arrived;
    signal.throwIfAborted();
  }
}

/** Splits an H.264 stream at its access unit delimiters. @param {Uint8Array} stream */
function framesIn(stream) {
  /** @type {number[]} */
  const starts = [];
  for (let at = stream.indexOf(START_CODE); at >= 0; at = stream.indexOf(START_CODE, at + 1)) {
    if (stream[at - 1] === 0 && stream[at - 2] === 0 && stream[at + 1] === DELIMITER) starts.push(at - 3);
  }
  return starts.map((start, index) => stream.subarray(start, starts[index + 1]));
}
