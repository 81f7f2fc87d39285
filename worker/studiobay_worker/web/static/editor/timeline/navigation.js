// The way through the canvas for the keyboard and screen readers: a list box, whose one option is what is selected.

import { element } from "../../shared/dom.js";
import { countBefore } from "../../shared/sorted.js";
import { clock, sentence } from "../../shared/words.js";
import { nameOf } from "./clips.js";
import { RULER } from "./rows.js";

/** @import {Editor} from "../editor.js" */
/** @import {Model} from "./model.js" */
/** @import {Bar} from "./types.js" */

export class Navigation {
  #option = element("div");
  #spoken = 0;
  #editor;
  #list;
  #model;

  /** @param {Editor} editor @param {HTMLElement} list @param {Model} model */
  constructor(editor, list, model) {
    this.#editor = editor;
    this.#list = list;
    this.#model = model;
    model.addEventListener("rows", () => this.#speak());
    model.addEventListener("choice", () => this.#speak());
    list.addEventListener("focus", () => {
      if (!model.selected && !model.range && list.matches(":focus-visible")) this.selectAtPlayhead();
    });
  }

  /** It takes the focus, so that Delete then means the range. @param {import("./types.js").Edge} edge */
  markAtPlayhead(edge) {
    const [{ time }, { seconds, rate }] = [this.#editor.player, this.#model.cut];
    // The playhead never passes the last frame.
    this.#model.markOne(edge, edge === "end" && time > seconds - 1.5 / rate ? seconds : time);
    this.#list.focus();
  }

  selectAtPlayhead() {
    this.#model.select(this.#model.find("clip", this.#model.clipAt(this.#editor.player.time)?.id));
  }

  /** To the neighbouring cut, or in another row, the neighbouring thing. @param {-1 | 1} direction */
  along(direction) {
    const [{ selected, cut }, row, { time }] = [this.#model, this.#row, this.#editor.player];
    if (!row) return;
    const isBefore = (/** @type {Bar} */ { at }) => at < time + (direction * 0.5) / cut.rate;
    const index =
      selected && !selected.clip
        ? row.stops.findIndex(({ id }) => id === selected.id) + direction
        : countBefore(row.stops, isBefore) + Math.min(0, direction);
    if (row.stops[index]) this.#goTo(row.stops[index]);
    else if (row.kind === "clip" && direction > 0) this.#editor.player.seek(cut.seconds);
  }

  /** To the row above or below, at what is nearest the playhead. @param {-1 | 1} direction */
  across(direction) {
    const [{ rows }, { time }] = [this.#model, this.#editor.player];
    const row = this.#row && rows[rows.indexOf(this.#row) + direction];
    if (!row) return;
    const distance = (/** @type {Bar} */ { at, until }) => Math.max(0, at - time, time + 1e-6 - until);
    const bars = row.lanes.flatMap((lane) => lane.bars);
    const nearest = bars.reduce((best, bar) => (distance(bar) < distance(best) ? bar : best));
    this.#goTo(nearest, distance(nearest) ? nearest.at : time);
  }

  get #row() {
    return this.#model.rows.find(({ kind }) => kind === (this.#model.selected?.kind ?? "clip"));
  }

  /** @param {Bar} bar */
  #goTo(bar, time = bar.at) {
    this.#model.select(bar);
    this.#editor.player.seek(time);
    const [list, lane] = [this.#list, this.#row?.lanes.find(({ bars }) => bars.includes(bar))];
    if (!lane) return;
    list.scrollTop = Math.min(
      lane.top - RULER - 6,
      Math.max(list.scrollTop, lane.top + lane.height + 6 - list.clientHeight),
    );
  }

  #speak() {
    const { selected, edge } = this.#model;
    const stops = this.#row?.stops ?? [];
    const words = selected ? inWords(selected) + (edge ? `; its ${edge} is selected` : "") : "";
    if (words === this.#option.textContent) return;
    this.#option.remove();
    // A new id is what makes a screen reader speak.
    const attributes = {
      id: `timeline-option-${++this.#spoken}`,
      class: "unseen",
      role: "option",
      "aria-selected": "true",
      "aria-setsize": stops.length,
      "aria-posinset": stops.findIndex(({ id }) => id === selected?.id) + 1,
    };
    this.#option = element("div", attributes, words);
    if (!selected) return this.#list.removeAttribute("aria-activedescendant");
    this.#list.append(this.#option);
    this.#list.setAttribute("aria-activedescendant", attributes.id);
  }
}

/** @param {Bar} bar */
export function inWords({ kind, label, at, until, clip }) {
  const source = clip?.asset ? `, from ${clock(clip.start, 2)} of ${clip.asset}` : "";
  return `${sentence(kind)} ${clip ? nameOf(clip) : label}, ${clock(at, 2)} to ${clock(until, 2)}${source}`;
}
