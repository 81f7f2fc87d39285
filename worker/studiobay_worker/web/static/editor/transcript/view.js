// The words on the page. It keeps up with the cut, and draws again only the paragraphs whose text has changed.

import { element } from "../../shared/dom.js";
import { getJson, retrying } from "../../shared/http.js";
import { clock } from "../../shared/words.js";
import { Script } from "./script.js";

/** @import {Editor} from "../editor.js" */
/** @import {Interlude, Paragraph, Word} from "./types.js" */
/** @typedef {{node: HTMLElement, time: HTMLElement, spans: HTMLElement[], key: string, at: number}} Drawn */

const SPEAKER_SHADES = 4;

/** It fires `draw` when it shows another revision or has a `problem`, and `wander` when it scrolls to something. */
export class View extends EventTarget {
  script = new Script(-1, { recordings: [], parts: [], missing: [], obstacles: [] });
  problem = "";
  text = element("div", {
    id: "words",
    tabindex: 0,
    role: "group",
    "aria-label": "Words",
    "aria-describedby": "words-hint",
  });
  scroller = element("div", { id: "words-scroller", tabindex: -1 }, this.text);

  /** @type {Drawn[]} */
  #drawn = [];
  /** @type {HTMLElement[]} By position. */
  #spans = [];
  /** @type {Map<Node, Word>} */
  #words = new Map();
  /** @type {Map<string, Set<HTMLElement>>} */
  #marks = new Map();
  /** @type {string[]} */
  #speakers = [];
  #loading = Promise.resolve();
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    super();
    this.#editor = editor;
  }

  get isCurrent() {
    return this.script.revision === this.#editor.cut.revision;
  }

  /** One request at a time, so that quick edits skip the revisions between. It never throws. */
  catchUp() {
    this.#loading = this.#loading.then(() => (this.isCurrent ? undefined : this.#load()));
    return this.#loading;
  }

  /** @param {Word} word */
  spanOf(word) {
    return this.#spans[word.position];
  }

  /** @param {EventTarget | null} target */
  wordOf(target) {
    return target instanceof Node ? this.#words.get(target) : undefined;
  }

  /** Gives a class to those words, and takes it from all others. @param {string} name @param {Word[]} words */
  mark(name, words) {
    const [before, now] = [this.#marks.get(name) ?? new Set(), new Set(words.map((word) => this.spanOf(word)))];
    for (const span of before) if (!now.has(span)) span.classList.remove(name);
    for (const span of now) if (!before.has(span)) span.classList.add(name);
    this.#marks.set(name, now);
  }

  /** @param {Element} node @param {number} spare The share of the panel that must be left beneath it. */
  bringIntoSight(node, spare = 0.2) {
    const [box, room] = [node.getBoundingClientRect(), this.scroller.getBoundingClientRect()];
    const isOut = box.bottom < room.top + spare * 4 * box.height || box.top > room.bottom - spare * room.height;
    if (room.height && isOut) node.scrollIntoView({ block: "center" });
  }

  /** The same, for what the user is looking for and not what is playing. @param {Element} node */
  goTo(node) {
    this.dispatchEvent(new Event("wander"));
    this.bringIntoSight(node);
  }

  async #load() {
    const { revision } = this.#editor.cut;
    const have = [...this.script.recordings.values()].map(({ version }) => version).join();
    try {
      const told = await retrying(() => getJson(this.#editor.address("transcript", { revision, have })));
      this.script = new Script(revision, told, this.script);
      this.problem = "";
      this.#draw();
    } catch (error) {
      this.problem = error instanceof Error ? error.message : String(error);
    }
    this.dispatchEvent(new Event("draw"));
  }

  #draw() {
    const spare = Map.groupBy(this.#drawn, ({ key }) => key);
    this.#drawn = this.script.blocks.map((block) => {
      const key = keyOf(block);
      const drawn =
        spare.get(key)?.shift() ?? ("words" in block ? this.#paragraph(block, key) : this.#interlude(block, key));
      drawn.at = "words" in block ? (block.words.find((word) => !word.isCut) ?? block.words[0]).at : block.at;
      if (drawn.time.textContent !== clock(drawn.at)) drawn.time.textContent = clock(drawn.at);
      return drawn;
    });
    for (const { node } of [...spare.values()].flat()) node.remove();
    let next = this.text.firstChild;
    for (const { node } of this.#drawn) {
      if (node === next) next = node.nextSibling;
      else this.text.insertBefore(node, next);
    }
    this.#spans = this.#drawn.flatMap(({ spans }) => spans);
    this.#words = new Map(this.script.words.map((word) => [this.spanOf(word), word]));
    for (const word of this.script.words) {
      const role = word.isCut ? "deletion" : null;
      if (this.spanOf(word).role !== role) this.spanOf(word).role = role;
    }
  }

  /** @param {Paragraph} paragraph @param {string} key @returns {Drawn} */
  #paragraph({ words, speaker, recording, language }, key) {
    if (speaker && !this.#speakers.includes(speaker)) this.#speakers.push(speaker);
    const shade = `speaker shade${this.#speakers.indexOf(speaker) % SPEAKER_SHADES}`;
    const spans = words.map(({ text }) => element("span", {}, text.trim()));
    const spaced = spans.flatMap((span, at) => (/^\s/.test(words[at].text) ? [" ", span] : [span]));
    const time = element("time");
    const node = element(
      "div",
      { class: "paragraph" },
      element(
        "header",
        {},
        speaker ? element("bdi", { class: shade }, speaker) : null,
        time,
        recording ? element("bdi", {}, recording) : null,
      ),
      element("p", { dir: "auto", lang: language !== "und" && language }, ...spaced),
    );
    return { node, time, spans, key, at: 0 };
  }

  /** @param {Interlude} interlude @param {string} key @returns {Drawn} */
  #interlude({ asset, text, muted, seconds }, key) {
    const time = element("time");
    const what = `${asset ? (muted ? "Muted" : "No words") : "Title card"}, ${clock(Math.round(seconds))}`;
    const node = element(
      "div",
      { class: "interlude" },
      time,
      element("bdi", {}, asset || text),
      element("small", {}, what),
    );
    const drawn = { node, time, spans: [], key, at: 0 };
    node.addEventListener("click", () => this.#editor.player.seek(drawn.at));
    return drawn;
  }
}

/** All that is drawn once. @param {Paragraph | Interlude} block */
function keyOf(block) {
  if (!("words" in block)) return JSON.stringify([block.asset, block.text, block.muted, Math.round(block.seconds)]);
  return [block.speaker, block.recording, block.language, ...block.words.map(({ text }) => text)].join("\0");
}
