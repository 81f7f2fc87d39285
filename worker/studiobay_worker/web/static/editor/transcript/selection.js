// The words that are selected, by mouse, touch or keys. It is always whole words.

import { countBefore } from "../../shared/sorted.js";

/** @import {Editor} from "../editor.js" */
/** @import {Word} from "./types.js" */
/** @import {View} from "./view.js" */

const SEEK_AFTER_MS = 200;
const LONGEST_LINE = 200;

/** It fires `change`. The browser's own selection does the dragging, a phone's handles and copying. */
export class WordSelection extends EventTarget {
  /** @type {Word[]} */
  words = [];
  /** The next tap is then the other end, since a finger has no Shift. */
  isExtending = false;
  /** @type {{anchor: Word, focus: Word} | null} */
  #ends = null;
  #seeking = 0;
  #editor;
  #view;

  /** @param {Editor} editor @param {View} view */
  constructor(editor, view) {
    super();
    this.#editor = editor;
    this.#view = view;
    view.addEventListener("draw", () => {
      const [anchor, focus] = [this.#ends?.anchor, this.#ends?.focus].map((it) => it && view.script.successor(it));
      this.#set(anchor, focus);
    });
    view.text.addEventListener("click", (event) => this.#click(event));
    document.addEventListener("selectionchange", () => this.#followBrowser());
    // Delete must have only one thing that it could mean.
    document.getElementById("timeline")?.addEventListener("focusin", () => this.select());
    this.#bindKeys();
  }

  /** @param {Word} [anchor] With none, nothing is selected. @param {Word} [focus] */
  select(anchor, focus = anchor) {
    this.isExtending = false;
    this.#set(anchor, focus);
    const browsers = getSelection();
    if (browsers?.anchorNode && this.#view.text.contains(browsers.anchorNode)) browsers.removeAllRanges();
  }

  toggleExtending() {
    this.isExtending = !this.isExtending;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Word} [anchor] @param {Word} [focus] */
  #set(anchor, focus) {
    this.#ends = anchor && focus ? { anchor, focus } : null;
    this.words = anchor && focus ? this.#view.script.between(anchor, focus) : [];
    this.#view.mark("selected", this.words);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const word = this.#view.wordOf(event.target);
    if (word && this.#ends && (event.shiftKey || this.isExtending)) return this.select(this.#ends.anchor, word);
    if (this.#followBrowser()) return; // A drag has ended.
    this.select(word);
    if (word) this.#editor.player.seek(word.at);
  }

  /** Whether the browser has any words selected. */
  #followBrowser() {
    const browsers = getSelection();
    const view = this.#view;
    if (!browsers?.rangeCount || browsers.isCollapsed || !view.text.contains(browsers.anchorNode)) return false;
    const range = browsers.getRangeAt(0);
    const { words } = view.script;
    // A word counts once any letter of it is in the range.
    const letters = (/** @type {Word} */ word) => view.spanOf(word).firstChild ?? view.spanOf(word);
    const length = (/** @type {Word} */ word) => word.text.trim().length;
    const first =
      words[countBefore(words, (word) => range.comparePoint(letters(word), Math.max(0, length(word) - 1)) < 0)];
    const last =
      words[countBefore(words, (word) => range.comparePoint(letters(word), Math.min(1, length(word))) <= 0) - 1];
    if (!first || !last || last.position < first.position) return false;
    const isForward = range.startContainer === browsers.anchorNode && range.startOffset === browsers.anchorOffset;
    this.#set(isForward ? first : last, isForward ? last : first);
    return true;
  }

  #bindKeys() {
    const common = { group: "Transcript", within: this.#view.text };
    const arrows = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
    const move = (/** @type {KeyboardEvent} */ event) => this.#move(event);
    const all = () => this.select(this.#view.script.words[0], this.#view.script.words.at(-1));
    this.#editor.keys.add(
      { ...common, keys: arrows, does: "Go by word or by line", run: move },
      { ...common, keys: arrows.map((key) => `Shift+${key}`), does: "Select words", run: move },
      { ...common, keys: ["Ctrl+A"], does: "Select all", run: all },
      { ...common, keys: ["Escape"], does: "Select nothing", run: () => this.words.length > 0 && this.select() },
    );
  }

  /** With nothing selected, it starts at the playhead. @param {KeyboardEvent} event */
  #move({ key, shiftKey }) {
    const { script } = this.#view;
    const from = this.#ends?.focus;
    const word = from
      ? this.#neighbour(from, key)
      : (script.wordAt(this.#editor.player.time + 0.05) ?? script.words[0]);
    if (!word) return false;
    this.select(shiftKey ? (this.#ends?.anchor ?? word) : word, word);
    this.#view.goTo(this.#view.spanOf(word));
    clearTimeout(this.#seeking);
    const seek = () => this.#view.isCurrent && this.#ends && this.#editor.player.seek(this.#ends.focus.at);
    if (!shiftKey && !this.#editor.player.playing) this.#seeking = setTimeout(seek, SEEK_AFTER_MS);
  }

  /** @param {Word} from @param {string} key */
  #neighbour(from, key) {
    const { words } = this.#view.script;
    const span = this.#view.spanOf(from);
    if (key === "ArrowLeft" || key === "ArrowRight") {
      return words[from.position + ((key === "ArrowRight") === span.matches(":dir(ltr)") ? 1 : -1)] ?? from;
    }
    const [step, here] = [key === "ArrowDown" ? 1 : -1, span.getBoundingClientRect()];
    /** @type {{word: Word, top: number, distance: number} | undefined} */
    let best;
    for (let count = 1; count < LONGEST_LINE && words[from.position + step * count]; count++) {
      const word = words[from.position + step * count];
      const { top, left, right } = this.#view.spanOf(word).getBoundingClientRect();
      const distance = Math.abs(left + right - here.left - here.right);
      if (best && Math.abs(top - best.top) > here.height / 2) break;
      if (Math.abs(top - here.top) > here.height / 2 && !(best && best.distance < distance))
        best = { word, top, distance };
    }
    return best?.word ?? words.at(step > 0 ? -1 : 0);
  }
}
