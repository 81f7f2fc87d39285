// A field over the words that are being corrected. It stays, with what was typed, until the correction is made.

import { element } from "../../shared/dom.js";
import { named } from "./edits.js";
import { textOf } from "./script.js";

/** @import {Edits} from "./edits.js" */
/** @import {Word} from "./types.js" */
/** @import {View} from "./view.js" */

const MOST_WORDS = 40;

export class Correction {
  #field = element("input", {
    "aria-label": "Corrected words",
    dir: "auto",
    maxlength: 1000,
    required: true,
    autocapitalize: "off",
  });
  #note = element("p", { class: "quiet small", role: "status" });
  #form = element(
    "form",
    { id: "correction", hidden: true },
    this.#field,
    element("button", { class: "tool primary" }, "Save"),
    element("button", { class: "tool", type: "button", onclick: () => this.#close() }, "Cancel"),
    this.#note,
  );
  /** @type {Word[]} */
  #words = [];
  #was = "";
  #view;
  #edits;

  /** @param {View} view @param {Edits} edits */
  constructor(view, edits) {
    this.#view = view;
    this.#edits = edits;
    view.scroller.append(this.#form);
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#save();
    });
    this.#form.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && this.#close());
    view.addEventListener("draw", () => this.#followEdit());
    new ResizeObserver(() => this.#place()).observe(view.text);
  }

  /** They must follow each other in one recording, and be all cut or all heard. @param {Word[]} words */
  isPossible(words) {
    const [first] = words;
    const follows = (/** @type {Word} */ word, /** @type {number} */ at) =>
      word.asset === first.asset && word.index === first.index + at && word.isCut === first.isCut;
    return words.length > 0 && words.length <= MOST_WORDS && words.every(follows);
  }

  /** @param {Word[]} words */
  open(words) {
    if (!this.isPossible(words) || this.#field.readOnly) return false;
    const isUnsaved = !this.#form.hidden && this.#field.value !== this.#was;
    if (!isUnsaved) {
      this.#words = words;
      this.#field.value = this.#was = textOf(words);
    }
    this.#note.textContent = isUnsaved ? "Save or cancel this correction first." : "";
    this.#form.hidden = false;
    this.#place();
    this.#view.goTo(this.#form);
    this.#field.focus();
    this.#field.select();
  }

  #place() {
    if (!this.#words.length) return;
    const { scroller } = this.#view;
    const [word, room] = [this.#view.spanOf(this.#words[0]).getBoundingClientRect(), scroller.getBoundingClientRect()];
    const left = Math.min(word.left - room.left - 12, scroller.clientWidth - this.#form.offsetWidth - 8);
    this.#form.style.left = `${Math.max(4, left)}px`;
    this.#form.style.top = `${word.top + word.height / 2 - room.top + scroller.scrollTop - this.#field.offsetHeight / 2 - 5}px`;
  }

  #followEdit() {
    if (!this.#words.length) return;
    const { script } = this.#view;
    const [first, last] = [this.#words[0], this.#words[this.#words.length - 1]].map((word) => script.successor(word));
    this.#words = first && last ? script.between(first, last) : [];
    const now = textOf(this.#words);
    const isNews = now !== this.#was && !this.#field.readOnly;
    if (isNews) this.#note.textContent = now ? `Meanwhile it was changed to “${now}”.` : "These words are gone.";
    this.#place();
  }

  async #save() {
    const to = this.#field.value.trim();
    if (this.#field.readOnly || !this.#words.length) return;
    if (to === textOf(this.#words)) return this.#close();
    this.#field.readOnly = true;
    const reply = await this.#edits.send("correct_text", { ...named(this.#words, true), to });
    this.#field.readOnly = false;
    if (reply.state === "done") this.#close();
    else this.#note.textContent = `Not saved. It reads “${textOf(this.#words)}”.`;
  }

  #close() {
    if (this.#form.contains(document.activeElement)) this.#view.text.focus({ preventScroll: true });
    this.#form.hidden = true;
    this.#words = [];
  }
}
