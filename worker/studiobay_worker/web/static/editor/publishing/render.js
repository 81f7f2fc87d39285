// The cut's render: whether there is one, making one, and downloading it.

import { element, fill } from "../../shared/dom.js";
import { clock, sentence } from "../../shared/words.js";
import { problemNotice } from "../tools/problems.js";
import { inPlainWords } from "../tools/schema.js";
import { workList } from "../tools/work.js";
import { noteRender, wouldBeSent } from "./own-render.js";

/** @typedef {{sha256: string, preset: string, width: number, height: number, seconds: number, part: string}} Render */

/**
 * @typedef {object} Output
 * @property {number} revision
 * @property {Record<string, [number, number]>} presets
 * @property {string | null} usualPreset
 * @property {Render | null} render
 * @property {Render | null} earlier The last one made, if this cut has none. It is only for downloading.
 * @property {{channel: string, url: string, title: string, visibility: string, notes: string[]}[]} live
 */

export class Rendering {
  /** @type {Output | null} */
  #output = null;
  /** @type {string | null} */
  #chosen = null;
  #isSent = false;
  #preset = element("select", { "aria-label": "Size" });
  #button = element("button", { type: "button" }, "Render");
  #state = element("div", { class: "render-state", role: "status" });
  #outcome = element("div", { class: "outcome" });

  /** @param {import("../editor.js").Editor} editor @param {() => string} title For the file's name. */
  constructor(editor, title) {
    this.editor = editor;
    this.title = title;
    this.node = element(
      "section",
      {},
      element("h2", {}, "The video"),
      this.#state,
      element("div", { class: "beside" }, this.#preset, this.#button),
      workList(editor, ({ tool }) => tool === "render" && "Rendering"),
      this.#outcome,
    );
    this.#button.addEventListener("click", () => this.isBusy || this.render(editor.cut.revision));
    this.#preset.addEventListener("change", () => {
      this.#chosen = this.#preset.value;
    });
    editor.follow("status", () => this.#showBusy());
  }

  get isBusy() {
    return this.#isSent || this.editor.status.work.some(({ tool }) => tool === "render");
  }

  /** Whether the whole cut is there, in the size that is chosen. */
  get isReady() {
    const render = this.#output?.revision === this.editor.cut.revision && this.#output.render;
    return Boolean(render && !render.part && render.preset === this.#preset.value && wouldBeSent(render.sha256));
  }

  /** @param {Output} output */
  show(output) {
    const { presets, usualPreset, render, earlier } = output;
    const isNews =
      !this.#output ||
      JSON.stringify([render, earlier]) !== JSON.stringify([this.#output.render, this.#output.earlier]);
    if (!this.#output) {
      const options = Object.entries(presets).map(([value, [width, height]]) =>
        element("option", { value }, `${inPlainWords(value)} (${width} × ${height})`),
      );
      fill(this.#preset, ...options);
    }
    if (output.revision !== this.#output?.revision) fill(this.#outcome);
    this.#output = output;
    // A draft is for looking at, so it goes out only if someone chooses that here.
    const made = render && render.preset !== "draft" ? render.preset : null;
    this.#preset.value = this.#chosen ?? made ?? usualPreset ?? "1080p";
    this.#state.classList.toggle("earlier", Boolean(earlier));
    if (isNews) fill(this.#state, ...this.#words(render ?? earlier, Boolean(earlier)));
  }

  /** Gives whether it worked. @param {number} seen */
  async render(seen) {
    this.#isSent = true;
    this.#showBusy();
    fill(this.#outcome);
    const reply = await this.editor.call(
      "render",
      { preset: this.#preset.value || null },
      { seen, isEdit: false, quiet: true },
    );
    noteRender("render", reply);
    this.#isSent = false;
    this.#showBusy();
    const notes = (reply.result?.notes ?? []).map((/** @type {string} */ note) => ({ message: sentence(note) }));
    const told = reply.problems.length ? reply.problems : notes;
    fill(this.#outcome, ...told.map((/** @type {any} */ it) => problemNotice(it, told === notes ? "warn" : "bad")));
    return reply.state === "done";
  }

  #showBusy() {
    this.#button.ariaDisabled = String(this.isBusy);
  }

  /** @param {Render | null} render @param {boolean} isEarlier */
  #words(render, isEarlier) {
    if (!render) return [element("span", { class: "quiet" }, "This cut has not been rendered yet.")];
    const { sha256, preset, width, height, seconds, part } = render;
    const address = () =>
      this.editor.address("publishing/download", {
        sha256,
        title: (isEarlier ? "Earlier cut of " : "") + this.title(),
      });
    const link = element(
      "a",
      { class: "button", href: address(), download: true },
      isEarlier ? "Download the earlier render" : "Download",
    );
    link.addEventListener("click", () => link.setAttribute("href", address()));
    const state = part ? `Only a part is rendered: ${part}` : "This cut is rendered";
    const what = element("strong", {}, isEarlier ? "The project was edited since the last render" : state);
    const caution = `${part ? `It is only a part: ${part}. ` : ""}It lacks those edits, and will not be published.`;
    const facts = element(
      "span",
      { class: "help" },
      `${inPlainWords(preset)} · ${width} × ${height} · ${clock(seconds)}`,
    );
    return [element("div", {}, what, " ", facts, isEarlier && element("span", { class: "help" }, caution)), link];
  }
}
