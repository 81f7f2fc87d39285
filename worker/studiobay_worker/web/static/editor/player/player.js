// Shows the project as it now is, with no render.

import { find } from "../../shared/dom.js";
import { pause } from "../../shared/http.js";
import { Chunks } from "./chunks.js";
import { canDecode, decoded } from "./decoding.js";
import { sameFootage } from "./following.js";
import { allowSound } from "./loudspeaker.js";
import { BUFFER_S, playFrom } from "./playback.js";
import { SAMPLE_RATE, Sound } from "./sound.js";

/** @import {Editor} from "../editor.js" */

// Reading ahead would take the cores from the next seek, or the next edit.
const AT_REST_MS = 400;
const READY_S = 3;
const NO_DECODER =
  "The preview needs HTTPS or localhost, and a current Chrome, Edge, Firefox or Safari. Editing and rendering work without it.";

/** It fires `time` for each frame and each seek, and `state` when anything else here changes. */
export class Player extends EventTarget {
  playing = false;
  speed = 1;
  /** @type {"picture" | "sound" | null} */
  waitingFor = null;
  problem = "";
  /** @type {{revision: number, frame: number} | null} What is on the screen, which can lag behind `time` and the cut. */
  shown = null;

  #frame = 0;
  #canvas = find("#picture", HTMLCanvasElement);
  #doing = new AbortController();
  #editor;
  #cut;
  #streams;

  /** @param {Editor} editor */
  constructor(editor) {
    super();
    this.#editor = editor;
    this.#cut = editor.cut;
    this.#streams = this.#open();
    editor.addEventListener("cut", () => this.#followEdit());
    this.#restart();
  }

  get time() {
    return this.#frame / this.#cut.rate;
  }

  /** To the nearest frame. @param {number} seconds */
  seek(seconds) {
    this.#frame = Math.max(0, Math.min(Math.round(seconds * this.#cut.rate), this.#streams.chunks.frames - 1));
    this.#restart();
    this.dispatchEvent(new Event("time"));
  }

  play() {
    const { frames } = this.#streams.chunks;
    if (!frames) return;
    allowSound();
    if (this.#frame === frames - 1) this.#frame = 0;
    this.#note({ playing: true });
    this.#restart();
  }

  pause() {
    if (!this.playing) return;
    this.#note({ playing: false });
    this.#restart();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.#note({ speed });
    this.#restart();
  }

  #open() {
    const { revision, seconds, rate } = this.#cut;
    const at = (/** @type {string} */ path) => (/** @type {object} */ query) =>
      this.#editor.address(path, { revision, ...query });
    return {
      chunks: new Chunks(at("picture"), Math.round(seconds * rate)),
      sound: new Sound(at("sound"), seconds),
      rate,
    };
  }

  #followEdit() {
    const time = sameFootage(this.time, this.#cut.clips, this.#editor.cut.clips);
    this.#streams.chunks.close();
    this.#streams.sound.close();
    this.#cut = this.#editor.cut;
    this.#streams = this.#open();
    this.seek(time);
  }

  #restart() {
    this.#doing.abort();
    this.#doing = new AbortController();
    const { signal } = this.#doing;
    this.#run(signal).catch((error) => {
      if (!signal.aborted) this.#note({ playing: false, waitingFor: null, problem: error.message });
    });
  }

  /** @param {AbortSignal} signal */
  async #run(signal) {
    const { chunks, sound, rate } = this.#streams;
    if (!chunks.frames) {
      this.#canvas.getContext("2d")?.reset();
      this.shown = null;
      return this.#note({ playing: false, waitingFor: null, problem: "" });
    }
    this.#note({ waitingFor: "picture", problem: "" });
    if (!(await canDecode())) throw new Error(NO_DECODER);
    for await (const frame of decoded(chunks, this.#frame, signal)) {
      this.#draw(frame);
      break;
    }
    if (this.playing) await this.#playOn(signal);
    this.#note({ playing: false, waitingFor: null });
    await pause(AT_REST_MS);
    signal.throwIfAborted();
    // What cannot be made is said when it is played.
    sound.samples(Math.round(this.time * SAMPLE_RATE), SAMPLE_RATE).catch(() => {});
    await chunks.load(this.#frame, this.#frame + READY_S * rate, "chunk", signal).catch(() => {});
  }

  /** Each time that it runs out, it gathers more before it goes on. @param {AbortSignal} signal */
  async #playOn(signal) {
    const { chunks, sound, rate } = this.#streams;
    const onFrame = (/** @type {VideoFrame} */ frame) => {
      this.#frame = frame.timestamp;
      this.#draw(frame);
      this.dispatchEvent(new Event("time"));
    };
    for (let gathered = 1.5; ; gathered = Math.min(2 * gathered, BUFFER_S)) {
      const heard = sound.samples(Math.round(this.time * SAMPLE_RATE), 2 * this.speed * SAMPLE_RATE);
      const seen = chunks.load(this.#frame, this.#frame + gathered * rate, "run", signal);
      this.#note({ waitingFor: "picture" });
      await Promise.all([heard, seen.then(() => signal.aborted || this.#note({ waitingFor: "sound" }))]);
      signal.throwIfAborted();
      this.#note({ waitingFor: null });
      const hasEnded = await playFrom(this.#streams, { from: this.#frame, speed: this.speed, onFrame, signal });
      signal.throwIfAborted();
      if (hasEnded) return;
    }
  }

  /** @param {VideoFrame} frame */
  #draw(frame) {
    const canvas = this.#canvas;
    if (canvas.width !== frame.displayWidth) canvas.width = frame.displayWidth;
    if (canvas.height !== frame.displayHeight) canvas.height = frame.displayHeight;
    canvas.getContext("2d")?.drawImage(frame, 0, 0);
    this.shown = { revision: this.#cut.revision, frame: frame.timestamp };
    Object.assign(canvas.dataset, this.shown);
  }

  /** @param {Partial<Pick<Player, "playing" | "speed" | "waitingFor" | "problem">>} state */
  #note(state) {
    Object.assign(this, state);
    this.dispatchEvent(new Event("state"));
  }
}
