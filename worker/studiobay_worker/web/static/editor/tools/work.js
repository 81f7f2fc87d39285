// Calls that take a while: how far they are, and a way to stop them.

import { element } from "../../shared/dom.js";
import { randomKey } from "../../shared/http.js";

/** @import {Editor} from "../editor.js" */
/** @import {Work} from "../types.js" */

const MOST_TRIES = 3;

/** A line of words, a bar and a button. @param {string} action @param {() => unknown} act */
export function progressRow(action, act) {
  const [title, note] = [element("bdi", {}), element("span", { class: "quiet" })];
  const bar = element("progress", {});
  const button = element("button", { class: "tool", type: "button", onclick: act }, action);
  return {
    node: element("div", { class: "working" }, element("div", {}, title, " ", note, bar), button),
    /** @param {string} what @param {number | null} fraction Null if it is not known. @param {string} more */
    show(what, fraction, more = "") {
      title.textContent = bar.ariaLabel = what;
      button.ariaLabel = `${action}: ${what}`;
      note.textContent = [fraction !== null && `${Math.floor(fraction * 100)}%`, more].filter(Boolean).join(" · ");
      if (fraction === null) bar.removeAttribute("value");
      else bar.value = fraction;
    },
  };
}

/**
 * The calls that are under way, whichever page sent them.
 * @param {Editor} editor @param {(work: Work) => string | false} titleOf False leaves it out.
 */
export function workList(editor, titleOf) {
  const node = element("div", { class: "work-list" });
  /** @type {Map<string, ReturnType<typeof progressRow>>} */
  const rows = new Map();
  editor.follow("status", () => {
    const shown = editor.status.work.filter(titleOf);
    for (const [key, row] of rows) {
      if (shown.some((work) => work.key === key)) continue;
      row.node.remove();
      rows.delete(key);
    }
    for (const work of shown) {
      const row = rows.get(work.key) ?? progressRow("Stop", () => editor.stop(work.key));
      row.show(String(titleOf(work)), work.fraction, work.note);
      if (!rows.has(work.key)) node.append(row.node);
      rows.set(work.key, row);
    }
  });
  return node;
}

/**
 * For a call that means the same whatever has been edited, so that another's edit is no reason to refuse it.
 * @param {Editor} editor @param {string} tool @param {Record<string, unknown>} args @param {AbortSignal} signal
 */
export async function callAtAnyRevision(editor, tool, args, signal) {
  for (let tries = 1; ; tries++) {
    const [seen, key] = [editor.cut.revision, randomKey()];
    const stop = () => editor.stop(key);
    signal.addEventListener("abort", stop);
    const reply = await editor.call(tool, args, { seen, key, quiet: true });
    signal.removeEventListener("abort", stop);
    const wasStale = reply.state === "refused" && editor.cut.revision !== seen;
    if (!wasStale || signal.aborted || tries === MOST_TRIES) return reply;
  }
}

/** Of a call that is `waiting`. @param {Editor} editor @param {import("../types.js").Reply} reply */
export function gateAddress(editor, reply) {
  // The status's is relative, so it holds even where `web_url` is not how this page was reached.
  const own = editor.status.gates.find(({ url }) => new URL(url, location.href).searchParams.get("run") === reply.run);
  return own?.url ?? reply.gate?.review_url ?? "./";
}

/** @param {{summary: string, url: string}} gate */
export function gateLink({ summary, url }) {
  const cue = element("span", { class: "cue" }, "Review");
  return element("a", { class: "gate-link", href: url }, element("bdi", {}, summary), cue);
}
