// Cuts and restores. Each is one call, and is shown as pending until the transcript has caught up with it.

import { textOf } from "./script.js";

/** @import {Editor} from "../editor.js" */
/** @import {Word} from "./types.js" */
/** @import {View} from "./view.js" */

const QUOTED_WORDS = 6;

/** It fires `change` when something has begun or ended. */
export class Edits extends EventTarget {
  /** @type {Set<{words: Word[], cuts: boolean}>} */
  #pending = new Set();
  /** @type {Map<Word, boolean>} Whether each will be cut. */
  #outcomes = new Map();
  #editor;
  #view;

  /** @param {Editor} editor @param {View} view */
  constructor(editor, view) {
    super();
    this.#editor = editor;
    this.#view = view;
    view.addEventListener("draw", () => this.#show());
  }

  get isBusy() {
    return this.#pending.size > 0;
  }

  /** Once all that is pending is done. @param {Word} word */
  isCut(word) {
    return this.#outcomes.get(word) ?? word.isCut;
  }

  /** @param {Word[]} words @param {Record<string, unknown>} more */
  cut(words, more = {}) {
    const heard = words.filter((word) => !this.isCut(word));
    return heard.length > 0 && this.send("cut_text", { ...named(heard), ...more }, heard);
  }

  /** @param {Word[]} words */
  restore(words) {
    const cut = words.filter((word) => this.isCut(word));
    const passage = cut.length ? this.#view.script.between(cut[0], cut[cut.length - 1]) : [];
    return cut.length > 0 && this.send("restore_text", named(passage), cut, false);
  }

  /** @param {string} tool @param {Record<string, unknown>} args @param {Word[]} words Those that it cuts or restores. */
  async send(tool, args, words = [], cuts = true) {
    const pending = { words, cuts };
    this.#pending.add(pending);
    this.#show();
    const reply = await this.#editor.call(tool, args, { seen: this.#view.script.revision, afterOwn: true });
    await this.#view.catchUp();
    this.#pending.delete(pending);
    this.#show();
    return reply;
  }

  #show() {
    this.#outcomes.clear();
    for (const { words, cuts } of this.#pending) {
      for (const word of words.flatMap((old) => this.#view.script.find(old) ?? [])) this.#outcomes.set(word, cuts);
    }
    const changing = [...this.#outcomes.keys()].filter((word) => this.isCut(word) !== word.isCut);
    this.#view.mark(
      "cutting",
      changing.filter((word) => !word.isCut),
    );
    this.#view.mark(
      "restoring",
      changing.filter((word) => word.isCut),
    );
    this.#view.text.ariaBusy = this.isBusy ? "true" : null;
    this.dispatchEvent(new Event("change"));
  }
}

/** No cut changes an index. A correction may, and then the tool finds other text there and refuses. @param {Word[]} words */
export function named(words, whole = words.length <= 2 * QUOTED_WORDS) {
  const ends = [words[0], words[words.length - 1]].map(({ asset, index, showing }) => ({ asset, index, showing }));
  if (whole) return { words: ends, text: textOf(words) };
  return { words: ends, text: textOf(words.slice(0, QUOTED_WORDS)), through: textOf(words.slice(-QUOTED_WORDS)) };
}
