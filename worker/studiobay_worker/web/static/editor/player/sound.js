// One revision's sound, fetched a second at a time.

import { request, retrying } from "../../shared/http.js";

export const SAMPLE_RATE = 48_000;

const SECONDS_KEPT = 60;

export class Sound {
  /** @type {Map<number, Promise<Int16Array>>} */
  #seconds = new Map();
  #stop = new AbortController();
  #address;

  /** @param {(query: {second: number}) => string} address @param {number} seconds */
  constructor(address, seconds) {
    this.#address = address;
    this.length = Math.round(seconds * SAMPLE_RATE);
  }

  /** Left and right, with silence outside the episode. @param {number} start @param {number} count */
  async samples(start, count) {
    const channels = [new Float32Array(count), new Float32Array(count)];
    const end = Math.min(start + count, this.length);
    for (let at = Math.max(0, start); at < end; ) {
      const second = Math.floor(at / SAMPLE_RATE);
      const stereo = await this.#second(second);
      for (const last = Math.min(end, (second + 1) * SAMPLE_RATE); at < last; at++) {
        for (const side of [0, 1]) channels[side][at - start] = (stereo[2 * (at % SAMPLE_RATE) + side] ?? 0) / 32768;
      }
    }
    return channels;
  }

  close() {
    this.#stop.abort();
  }

  /** @param {number} second */
  #second(second) {
    let stereo = this.#seconds.get(second);
    if (!stereo) {
      const { signal } = this.#stop;
      const fetch = async () =>
        new Int16Array(await (await request(this.#address({ second }), { signal })).arrayBuffer());
      stereo = retrying(fetch, signal);
      stereo.catch(() => this.#seconds.delete(second));
      this.#seconds.set(second, stereo);
      for (const old of [...this.#seconds.keys()].slice(0, -SECONDS_KEPT)) this.#seconds.delete(old);
    }
    return stereo;
  }
}
