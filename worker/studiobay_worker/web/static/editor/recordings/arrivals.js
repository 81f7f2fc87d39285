// Files on their way into the project: one at a time, so that they keep the order in which they were given.

import { element } from "../../shared/dom.js";
import { inWords } from "../../shared/http.js";
import { sentence } from "../../shared/words.js";
import { problemNotice } from "../tools/problems.js";
import { stored } from "../tools/stored.js";
import { callAtAnyRevision, progressRow } from "../tools/work.js";
import { discard, inBytes, upload } from "./upload.js";

/** @import {FileFacts} from "./upload.js" */

/** It fires `change` when a file starts or ends. */
export class Arrivals extends EventTarget {
  node = element("div", { class: "arrivals" });
  /** @type {Map<string, HTMLElement>} The row of each file. */
  #rows = new Map();
  /** @type {Set<string>} */
  #underWay = new Set();
  #inTurn = Promise.resolve();
  #unfinished;

  /** @param {import("../editor.js").Editor} editor */
  constructor(editor) {
    super();
    this.editor = editor;
    this.#unfinished = stored(editor, "uploads", /** @type {(FileFacts & {src?: string})[]} */ ([]));
    for (const { src, ...file } of this.#unfinished.get()) {
      // A page cannot open a file again by itself.
      const hint = "Add the same file again within a day, and it goes on from where it was.";
      if (src) this.#queue(file, src);
      else this.#tell(file, { message: `${file.name} (${inBytes(file.size)}) was interrupted.`, hint }, "warn");
    }
    addEventListener("beforeunload", (event) => this.isBusy && event.preventDefault());
  }

  get isBusy() {
    return this.#underWay.size > 0;
  }

  /** @param {File[]} files */
  add(files) {
    for (const file of files) if (!this.#underWay.has(keyOf(file))) this.#queue(file, file);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {FileFacts} file @param {File | string} source Its `src`, if it has arrived already. */
  #queue(file, source) {
    const cancel = new AbortController();
    const row = progressRow("Cancel", () => cancel.abort());
    cancel.signal.addEventListener("abort", () => this.#end(file, null));
    row.show(file.name, 0, "waiting its turn");
    this.#show(file, row.node);
    this.#underWay.add(keyOf(file));
    if (source instanceof File) this.#remember(file, true);
    this.#inTurn = this.#inTurn.then(() => this.#bringIn(file, source, row, cancel.signal));
  }

  /**
   * @param {FileFacts} file @param {File | string} source
   * @param {ReturnType<typeof progressRow>} row @param {AbortSignal} signal
   */
  async #bringIn(file, source, row, signal) {
    const isNew = source instanceof File;
    try {
      signal.throwIfAborted();
      const src = isNew ? await upload(this.editor, source, signal, (...it) => row.show(file.name, ...it)) : source;
      signal.throwIfAborted();
      this.#remember(file, true, src);
      row.show(file.name, null, "reading it");
      const reply = await callAtAnyRevision(this.editor, "ingest", { src }, signal);
      if (reply.state !== "done") throw new Error(inWords(reply.problems));
      const wasThere = isNew && reply.summary.startsWith("found");
      const notes = [...(wasThere ? [sentence(reply.summary)] : []), ...(reply.result?.warnings ?? [])];
      if (!signal.aborted) this.#end(file, notes.length ? notes.join("\n") : null, "warn");
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      if (!signal.aborted) this.#end(file, message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
  }

  /** @param {FileFacts} file @param {string | null} message @param {string} tone */
  #end(file, message, tone = "bad") {
    this.#underWay.delete(keyOf(file));
    this.#remember(file, false);
    if (message) this.#tell(file, { message }, tone);
    else this.#show(file, null);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {FileFacts} file @param {import("../../shared/http.js").Problem} problem @param {string} tone */
  #tell(file, problem, tone) {
    const onclick = () => {
      this.#remember(file, false);
      this.#show(file, null);
      discard(this.editor, file);
    };
    const dismiss = element("button", { class: "tool", "aria-label": `Dismiss: ${file.name}`, onclick }, "Dismiss");
    this.#show(file, element("div", { class: "told" }, problemNotice(problem, tone), dismiss));
  }

  /** @param {FileFacts} file @param {HTMLElement | null} row */
  #show(file, row) {
    this.#rows.get(keyOf(file))?.remove();
    if (row) this.#rows.set(keyOf(file), this.node.appendChild(row));
  }

  /** @param {FileFacts} file @param {boolean} isUnfinished @param {string} [src] */
  #remember(file, isUnfinished, src) {
    const { name, size, lastModified } = file;
    const others = this.#unfinished.get().filter((other) => keyOf(other) !== keyOf(file));
    this.#unfinished.set(isUnfinished ? [...others, { name, size, lastModified, src }] : others);
  }
}

/** @param {FileFacts} file */
function keyOf({ name, size, lastModified }) {
  return [name, size, lastModified].join("/");
}
