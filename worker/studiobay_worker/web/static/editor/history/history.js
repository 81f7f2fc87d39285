// Who did what, newest first. Any one act can be taken back, or brought back.

import { element, fill, find } from "../../shared/dom.js";
import { address, getJson } from "../../shared/http.js";
import { sentence } from "../../shared/words.js";

/** @typedef {{entry: number, state: string, summary: string, actor: string, effect: string, at: string}} Act */

const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** @param {import("../editor.js").Editor} editor */
export function mountHistory(editor) {
  const panel = find("#history", HTMLElement);
  const list = element("ol");
  const note = element("p", { class: "empty", hidden: true });
  const more = element("button", { class: "tool", hidden: true }, "Show older");
  const journal = address("project", { name: editor.project });
  const link = element("p", { class: "small" }, element("a", { href: journal }, "Runs, forks and the whole journal"));
  fill(panel, list, note, more, link);
  let pages = 1;
  let latest = new AbortController();

  async function load() {
    if (panel.hidden) return;
    latest.abort();
    latest = new AbortController();
    const { signal } = latest;
    /** @type {Act[]} */
    const acts = [];
    let before = null;
    try {
      for (let page = 0; page < pages && (page === 0 || before); page++) {
        const found = await getJson(editor.address("history", before ? { before } : {}), signal);
        acts.push(...found.acts);
        before = found.older;
      }
      show(acts, acts.length ? "" : "Each edit will be listed here, with who made it.");
      more.hidden = !before;
    } catch (error) {
      if (!signal.aborted && error instanceof Error) show([], error.message);
    }
  }

  /** @param {Act[]} acts @param {string} message */
  function show(acts, message) {
    const focused = list.contains(document.activeElement) && document.activeElement?.id;
    fill(list, ...acts.map(row));
    if (focused) document.getElementById(focused)?.focus();
    note.textContent = message;
    note.hidden = !message;
    link.hidden = !acts.length;
  }

  /** @param {Act} act */
  function row({ entry, state, summary, actor, effect, at }) {
    const move = state === "undone" ? "redo" : state === "applied" && effect !== "irreversible" && "undo";
    const about = element(
      "span",
      { class: "quiet small" },
      element("bdi", {}, actor),
      ` · ${WHEN.format(new Date(at))}`,
    );
    const control = move
      ? element(
          "button",
          {
            id: `act-${entry}`,
            class: "tool",
            "aria-label": `${sentence(move)}: ${summary}`,
            onclick: () => editor.move(move, entry),
          },
          sentence(move),
        )
      : element("span", { class: "state" }, state === "applied" ? "for good" : state.replace("_", " "));
    return element("li", { class: state }, element("div", {}, element("p", {}, sentence(summary)), about), control);
  }

  more.addEventListener("click", () => {
    pages++;
    load();
  });
  let stamp = editor.status.stamp;
  editor.addEventListener("status", () => {
    if (stamp !== editor.status.stamp) load();
    stamp = editor.status.stamp;
  });
  // After the tabs have had the event.
  editor.addEventListener("show", () => queueMicrotask(load));
}
