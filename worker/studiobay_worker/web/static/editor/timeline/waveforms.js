// Each recording's peaks, at every power of two of coarseness.

import { request, retrying } from "../../shared/http.js";
import { afterThePicture } from "./priority.js";

/** @import {Editor} from "../editor.js" */
/** @import {Asset} from "../types.js" */

const PEAKS_PER_SECOND = 100;

export class Waveforms {
  /** @type {Map<string, Uint8Array[] | null>} By file. Null until it has come, or if it cannot be had. */
  #levels = new Map();
  /** @type {Promise<unknown>} */
  #inTurn = Promise.resolve();
  #editor;
  #frames;
  #onLoad;

  /** @param {Editor} editor @param {import("./frames.js").Frames} frames @param {() => void} onLoad */
  constructor(editor, frames, onLoad) {
    this.#editor = editor;
    this.#frames = frames;
    this.#onLoad = onLoad;
  }

  /** From 0 to 1, between those seconds of the source. @param {Asset} asset @param {number} from @param {number} to */
  peak({ sha256 }, from, to) {
    const levels = this.#levels.get(sha256);
    if (levels === undefined) this.#ask(sha256);
    if (!levels) return 0;
    const [first, last] = [Math.max(0, from * PEAKS_PER_SECOND), to * PEAKS_PER_SECOND];
    const level = Math.min(levels.length - 1, Math.max(0, 30 - Math.clz32(last - first)));
    let peak = 0;
    for (let index = first >> level; index <= last >> level; index++) peak = Math.max(peak, levels[level][index] ?? 0);
    return peak / 255;
  }

  /** @param {string} source */
  #ask(source) {
    this.#levels.set(source, null);
    // The player says what is wrong with a recording's sound.
    this.#inTurn = this.#inTurn.then(() => this.#load(source)).catch(() => {});
  }

  /** @param {string} source */
  async #load(source) {
    await this.#frames.work; // They are quick, and would wait behind a long recording's sound.
    await afterThePicture(this.#editor);
    for (;;) {
      const answer = await retrying(() => request(this.#editor.address("waveform", { source })));
      if (answer.status === 202) continue;
      const levels = [new Uint8Array(await answer.arrayBuffer())];
      while (levels[levels.length - 1].length > 1) levels.push(halved(levels[levels.length - 1]));
      this.#levels.set(source, levels);
      return this.#onLoad();
    }
  }
}

/** @param {Uint8Array} peaks */
function halved(peaks) {
  return new Uint8Array((peaks.length + 1) >> 1).map((_, at) => Math.max(peaks[2 * at], peaks[2 * at + 1] ?? 0));
}
