// The fillers, retakes and long pauses that the tools would remove.

import { element } from "../../shared/dom.js";
import { getJson, request, retrying } from "../../shared/http.js";
import { countBefore } from "../../shared/sorted.js";

/** @import {Editor} from "../editor.js" */
/** @import {Edits} from "./edits.js" */
/** @import {Script} from "./script.js" */
/** @import {Word, WordId} from "./types.js" */
/** @import {View} from "./view.js" */

/** @typedef {"filler" | "retake" | "pause"} Kind */
/** @typedef {{asset: string, showing: string, start: number, end: number, isGoing?: boolean}} Pause */
/** @typedef {{at: number, words: Word[], node: HTMLElement, remove: () => unknown}} Suggestion */

// Finding them in an hour takes the time that the picture needs after an edit.
const LONGEST_WAIT_MS = 2500;
const WAIT_MS_A_WORD = 0.4;

/** It fires `change`. Those of an earlier revision stand until new ones come, but for any that are cut. */
export class Suggestions extends EventTarget {
  /** @type {Record<Kind, Suggestion[] | null>} Null until they are known. */
  found = { filler: null, retake: null, pause: null };
  /** @type {Partial<Record<Kind, string>>} */
  problems = {};
  /** @type {{fillers: WordId[][], retakes: WordId[][], script: Script} | null} */
  #said = null;
  /** @type {{shortest: number, pauses: Pause[]} | null} */
  #silent = null;
  /** @type {Map<string, HTMLElement>} */
  #chips = new Map();
  #asking = new AbortController();
  #timer = 0;
  #askedFor = -1;
  #editor;
  #view;
  #edits;

  /** @param {Editor} editor @param {View} view @param {Edits} edits */
  constructor(editor, view, edits) {
    super();
    this.#editor = editor;
    this.#view = view;
    this.#edits = edits;
    edits.addEventListener("change", () => {
      this.#show();
      clearTimeout(this.#timer);
      const wait = this.#askedFor < 0 ? 0 : Math.min(LONGEST_WAIT_MS, view.script.words.length * WAIT_MS_A_WORD);
      this.#timer = setTimeout(() => this.#ask(), wait);
    });
  }

  /** As one act. @param {Kind} kind */
  removeAll(kind) {
    if (kind === "pause") return this.#cutPauses(this.#silent?.pauses ?? [], {});
    const words = (this.found[kind] ?? []).flatMap((suggestion) => suggestion.words);
    return this.#edits.send(kind === "filler" ? "cut_fillers" : "cut_retakes", {}, words);
  }

  async #ask() {
    const { script } = this.#view;
    if (!this.#view.isCurrent || this.#edits.isBusy || this.#askedFor === script.revision || !script.heard.length)
      return;
    this.#askedFor = script.revision;
    this.#asking.abort();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    const address = (/** @type {string} */ path) =>
      this.#editor.address(`transcript/${path}`, { revision: script.revision });
    await this.#attempt(["filler", "retake"], signal, async () => {
      this.#said = { ...(await getJson(address("suggestions"), signal)), script };
    });
    await this.#attempt(["pause"], signal, async () => {
      let answer;
      do answer = await request(address("pauses"), { signal });
      while (answer.status === 202);
      this.#silent = await answer.json();
    });
  }

  /** @param {Kind[]} kinds @param {AbortSignal} signal @param {() => Promise<void>} ask */
  async #attempt(kinds, signal, ask) {
    const problem = await retrying(ask, signal).catch((error) => String(error.message));
    if (signal.aborted) return;
    for (const kind of kinds) this.problems[kind] = problem || undefined;
    this.#show();
  }

  #show() {
    this.found = {
      filler: this.#said && this.#phrases(this.#said.fillers, {}),
      retake: this.#said && this.#phrases(this.#said.retakes, { with_pause: true }),
      pause: this.#silent && this.#pauses(this.#silent.pauses),
    };
    for (const kind of /** @type {const} */ (["filler", "retake"])) {
      this.#view.mark(kind, this.found[kind]?.flatMap(({ words }) => words) ?? []);
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @param {WordId[][]} phrases @param {Record<string, unknown>} more For `cut_text`. @returns {Suggestion[]} */
  #phrases(phrases, more) {
    const { script } = this.#view;
    return phrases.flatMap((ends) => {
      const [first, last] = ends.map((id) => {
        const word = script.find(id);
        return word?.text === this.#said?.script.find(id)?.text ? word : undefined; // A correction may have moved it.
      });
      if (!first || !last || this.#edits.isCut(first) || this.#edits.isCut(last)) return [];
      const words = script.between(first, last).filter((word) => !word.isCut);
      return [{ at: first.at, words, node: this.#view.spanOf(first), remove: () => this.#edits.cut(words, more) }];
    });
  }

  /** @param {Pause[]} pauses @returns {Suggestion[]} */
  #pauses(pauses) {
    const { script } = this.#view;
    const old = this.#chips;
    /** @type {Suggestion[]} */
    const found = [];
    this.#chips = new Map();
    for (const pause of pauses) {
      const { asset, showing, start, end } = pause;
      const middle = (start + end) / 2;
      const at = script.episodeTime(showing, middle);
      if (at === undefined) continue;
      const key = `${showing}/${start}/${end}`;
      const node =
        old.get(key) ??
        element("i", {
          class: "pause",
          title: "A long pause, and how much of it would go",
          "data-seconds": (end - start).toFixed(1),
        });
      old.delete(key);
      this.#chips.set(key, node);
      node.classList.toggle("cutting", Boolean(pause.isGoing));
      this.#place(node, asset, at);
      const remove = () => this.#cutPauses([pause], { pause: { asset, showing, at: middle } });
      if (!pause.isGoing) found.push({ at: script.episodeTime(showing, start + 0.001) ?? at, words: [], node, remove });
    }
    for (const chip of old.values()) chip.remove();
    return found.sort((a, b) => a.at - b.at);
  }

  /** Beside the nearest word of its recording. One with no transcript has none. @param {HTMLElement} chip @param {string} asset @param {number} at */
  #place(chip, asset, at) {
    if (chip.isConnected) return;
    const { heard } = this.#view.script;
    const passed = countBefore(heard, (word) => word.at <= at);
    if (heard[passed - 1]?.asset === asset) this.#view.spanOf(heard[passed - 1]).after(chip);
    else if (heard[passed]?.asset === asset) this.#view.spanOf(heard[passed]).before(chip);
  }

  /** @param {Pause[]} pauses @param {Record<string, unknown>} which */
  async #cutPauses(pauses, which) {
    for (const pause of pauses) pause.isGoing = true;
    await this.#edits.send("silence_cut", { min_silence: this.#silent?.shortest, ...which });
    for (const pause of pauses) pause.isGoing = false;
    this.#show();
  }
}
