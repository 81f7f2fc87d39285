// Small frames of the recordings. One is fetched at a time, and only while it is in view.

import { pause, Refused, request } from "../../shared/http.js";
import { countBefore } from "../../shared/sorted.js";
import { afterThePicture } from "./priority.js";

/** @import {Editor} from "../editor.js" */
/** @import {Asset} from "../types.js" */
/** @import {Model} from "./model.js" */

/** @typedef {{source: string, blurs: string, at: number}} Wanted */
/** @typedef {{at: number, image: ImageBitmap}} Frame */

const MOST_KEPT = 500;
const AT_REST_MS = 120;
const RETRY_MS = 20_000;

export class Frames {
  /** @type {Map<string, Frame[]>} In order, by file and blurs. */
  #bySource = new Map();
  /** @type {[Frame[], Frame][]} The oldest first. */
  #kept = [];
  /** @type {Map<string, Wanted>} */
  #wanted = new Map();
  /** @type {Set<string>} */
  #failed = new Set();
  /** @type {{key: string, stop: AbortController} | null} */
  #fetching = null;
  /** @type {Promise<void> | null} While any is on its way. */
  work = null;
  #editor;
  #model;
  #onLoad;

  /** @param {Editor} editor @param {Model} model @param {() => void} onLoad */
  constructor(editor, model, onLoad) {
    this.#editor = editor;
    this.#model = model;
    this.#onLoad = onLoad;
  }

  /** Whatever `paint` does not ask for is no longer wanted. @param {() => void} paint */
  during(paint) {
    this.#wanted.clear();
    paint();
    if (this.#fetching && !this.#wanted.has(this.#fetching.key)) this.#fetching.stop.abort();
    if (this.#wanted.size) this.work ??= this.#fetchAll();
  }

  /** That frame, or until it has come, the nearest one that has. @param {Asset} asset @param {number} at */
  get({ sha256: source }, at) {
    const wanted = { source, blurs: this.#model.tracks.blurs[source] ?? "", at };
    const frames = this.#framesOf(wanted);
    const later = countBefore(frames, (frame) => frame.at < at);
    const [before, after] = [frames[later - 1], frames[later]];
    const key = `${source} ${wanted.blurs} ${at}`;
    if (after?.at !== at && !this.#failed.has(key)) this.#wanted.set(key, wanted);
    return (before && (!after || at - before.at < after.at - at) ? before : after)?.image;
  }

  /** @param {Wanted} wanted */
  #framesOf({ source, blurs }) {
    const frames = this.#bySource.get(source + blurs) ?? [];
    this.#bySource.set(source + blurs, frames);
    return frames;
  }

  async #fetchAll() {
    while (this.#wanted.size) {
      const inView = [...this.#wanted.keys()];
      await pause(AT_REST_MS);
      for (const key of inView) {
        await afterThePicture(this.#editor);
        const wanted = this.#wanted.get(key);
        if (wanted && this.#model.tracks.revision === this.#editor.cut.revision) await this.#fetch(key, wanted);
      }
    }
    this.work = null;
  }

  /** @param {string} key @param {Wanted} wanted */
  async #fetch(key, wanted) {
    const stop = new AbortController();
    this.#fetching = { key, stop };
    try {
      const answer = await request(this.#editor.address("frame", wanted), { signal: stop.signal, priority: "low" });
      this.#keep(this.#framesOf(wanted), { at: wanted.at, image: await createImageBitmap(await answer.blob()) });
    } catch (error) {
      if (!stop.signal.aborted) {
        this.#failed.add(key);
        pause(RETRY_MS).then(() => {
          this.#failed.delete(key);
          if (error instanceof Refused && error.isTransient) this.#onLoad();
        });
      }
    }
    this.#fetching = null;
    this.#wanted.delete(key);
    this.#onLoad();
  }

  /** @param {Frame[]} frames @param {Frame} frame */
  #keep(frames, frame) {
    const place = countBefore(frames, ({ at }) => at < frame.at);
    frames.splice(place, 0, frame);
    this.#kept.push([frames, frame]);
    for (const [list, oldest] of this.#kept.splice(0, this.#kept.length - MOST_KEPT)) {
      list.splice(list.indexOf(oldest), 1);
      oldest.image.close();
    }
  }
}
