// The transcript of one revision, as words and paragraphs.

import { countBefore } from "../../shared/sorted.js";

/** @import {ClipTimes, CutWords, HeardWords, Interlude, Paragraph, Recording, Speechless, Told, Word, WordId} from "./types.js" */

export class Script {
  /** @type {Word[]} */
  words = [];
  /** @type {(Paragraph | Interlude)[]} */
  blocks = [];
  /** @type {Map<string, Recording>} */
  recordings = new Map();
  /** @type {Map<string, ClipTimes[]>} By showing. */
  #clips = new Map();
  /** @type {Map<string, Word[][]>} By asset and index. */
  #showings = new Map();
  #reached = 0;

  /** @param {number} revision @param {Told} told @param {Script} [earlier] It has the words that were not sent again. */
  constructor(revision, told, earlier) {
    this.revision = revision;
    this.missing = told.missing;
    this.obstacles = told.obstacles;
    const known = [...(earlier?.recordings.values() ?? [])];
    for (const one of told.recordings) {
      this.recordings.set(one.asset, { ...known.find(({ version }) => version === one.version), ...one });
      this.#showings.set(one.asset, []);
    }
    for (const part of told.parts) {
      if (Array.isArray(part)) this.#addWords(part);
      else this.#addInterlude(part);
    }
    this.heard = this.words.filter((word) => !word.isCut).sort((a, b) => a.at - b.at);
  }

  /** @param {WordId} id */
  find({ asset, index, showing }) {
    return this.#showings.get(asset)?.[index]?.find((word) => word.showing === showing);
  }

  /** What has become of a word of an earlier revision. A correction may have changed its index. @param {Word} old */
  successor(old) {
    const same = this.find(old);
    if (same?.start === old.start) return same;
    const distance = (/** @type {Word} */ word) =>
      Math.abs(word.start - old.start) + (word.showing === old.showing ? 0 : 0.01) + (word.text === old.text ? 0 : 0.5);
    const own = this.words.filter(({ asset }) => asset === old.asset);
    return own.length ? own.reduce((best, word) => (distance(word) < distance(best) ? word : best)) : undefined;
  }

  /** In reading order, whichever comes first. @param {Word} one @param {Word} other */
  between(one, other) {
    return this.words.slice(Math.min(one.position, other.position), Math.max(one.position, other.position) + 1);
  }

  /** The last word to start by that time of the episode. @param {number} time @returns {Word | undefined} */
  wordAt(time) {
    return this.heard[countBefore(this.heard, (word) => word.at <= time) - 1];
  }

  /** When that moment of a source is played, if it is. @param {string} showing @param {number} time */
  episodeTime(showing, time) {
    const clips = this.#clips.get(showing) ?? [];
    const clip = clips.find((times) => times[1] <= time && time < times[2]);
    return clip && clip[0] + (time - clip[1]) / clip[3];
  }

  /** @param {CutWords | HeardWords} part */
  #addWords([asset, showing, first, stop, ...times]) {
    const recording = this.recordings.get(asset);
    const showings = this.#showings.get(asset);
    if (!recording || !showings) return;
    const isCut = !times.length;
    const [at, start, end, speed] = times.length ? times : [this.#reached, 0, 0, 1];
    const played = (/** @type {number} */ time) => at + (Math.max(start, Math.min(time, end)) - start) / speed;
    if (times.length) this.#addClip(showing, times);
    for (let index = first; index < stop; index++) {
      const [opens, closes] = [recording.times[2 * index] / 1000, recording.times[2 * index + 1] / 1000];
      const [text, position] = [recording.texts[index], this.words.length];
      const word = {
        asset,
        index,
        showing,
        text,
        position,
        isCut,
        start: opens,
        at: played(opens),
        until: played(closes),
      };
      this.#paragraphFor(word, recording).words.push(word);
      this.words.push(word);
      showings[index] ??= [];
      showings[index].push(word);
    }
  }

  /** @param {Word} word @param {Recording} recording @returns {Paragraph} */
  #paragraphFor({ asset, index }, { paragraphs, language }) {
    const [block, previous] = [this.blocks.at(-1), this.words.at(-1)];
    const [first, speaker] = paragraphs[countBefore(paragraphs, (paragraph) => paragraph[0] <= index) - 1];
    const goesOn = previous?.asset === asset && previous.index === index - 1;
    if (block && "words" in block && goesOn && first !== index) return block;
    const isNamed = this.recordings.size > 1 && previous?.asset !== asset;
    const paragraph = { words: [], speaker: speaker ?? "", recording: isNamed ? asset : "", language };
    this.blocks.push(paragraph);
    return paragraph;
  }

  /** @param {Speechless} part */
  #addInterlude({ asset, showing, text, muted, times }) {
    const [at, start, end, speed] = times;
    const last = this.blocks.at(-1);
    const goesOn = last && "seconds" in last && last.asset === asset && last.text === text && last.muted === muted;
    if (goesOn) last.seconds += (end - start) / speed;
    else this.blocks.push({ asset, text, muted, at, seconds: (end - start) / speed });
    this.#addClip(showing, times);
  }

  /** @param {string} showing @param {ClipTimes} times */
  #addClip(showing, times) {
    if (!this.#clips.has(showing)) this.#clips.set(showing, []);
    this.#clips.get(showing)?.push(times);
    this.#reached = times[0] + (times[2] - times[1]) / times[3];
  }
}

/** @param {Word[]} words */
export function textOf(words) {
  return words
    .map(({ text }) => text)
    .join("")
    .replace(/\s+/g, " ")
    .trim();
}
