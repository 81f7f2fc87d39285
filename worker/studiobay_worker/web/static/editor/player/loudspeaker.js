// Plays pieces of sound end to end, to the sample. Its clock is the one that the picture follows.

import { SAMPLE_RATE } from "./sound.js";

const LEAD_S = 0.06;
const FADE_S = 0.01;

/** @type {AudioContext | undefined} */
let shared;

/** A browser lets sound start only in a click or a key press. */
export function allowSound() {
  shared ??= new AudioContext({ sampleRate: SAMPLE_RATE });
  shared.resume();
  return shared;
}

export class Loudspeaker {
  #context = allowSound();
  #volume = new GainNode(this.#context, { gain: 0 });
  #start = Math.round((this.#context.currentTime + LEAD_S) * SAMPLE_RATE);
  #end = this.#start;
  /** @type {Set<AudioBufferSourceNode>} */
  #queued = new Set();

  constructor() {
    this.#volume.connect(this.#context.destination);
    this.#volume.gain.setTargetAtTime(1, this.#start / SAMPLE_RATE, FADE_S / 5);
  }

  /** Seconds that have been heard. */
  get played() {
    return this.#context.currentTime - (this.#context.outputLatency || 0) - this.#start / SAMPLE_RATE;
  }

  /** Seconds that are still to be sent out. */
  get queued() {
    return this.#end / SAMPLE_RATE - this.#context.currentTime;
  }

  /** @param {Float32Array<ArrayBuffer>[]} channels */
  queue(channels) {
    const buffer = this.#context.createBuffer(channels.length, channels[0].length, SAMPLE_RATE);
    for (const [side, wave] of channels.entries()) buffer.copyToChannel(wave, side);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#volume);
    source.start(this.#end / SAMPLE_RATE);
    source.onended = () => this.#queued.delete(source);
    this.#queued.add(source);
    this.#end += buffer.length;
  }

  /** With a fade, since a wave that is cut off clicks. */
  stop() {
    const now = this.#context.currentTime;
    this.#volume.gain.cancelScheduledValues(now).setTargetAtTime(0, now, FADE_S / 5);
    for (const source of this.#queued) source.stop(now + 2 * FADE_S);
    setTimeout(() => this.#volume.disconnect(), 200);
  }
}
