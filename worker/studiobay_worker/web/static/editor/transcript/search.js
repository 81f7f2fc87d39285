// Finds words, cut or not, whatever their case, accents and punctuation.

import { element } from "../../shared/dom.js";
import { countBefore } from "../../shared/sorted.js";
import { stepper } from "./stepper.js";

/** @import {Editor} from "../editor.js" */
/** @import {WordSelection} from "./selection.js" */
/** @import {Word} from "./types.js" */
/** @import {View} from "./view.js" */

/** @param {Editor} editor @param {View} view @param {WordSelection} selection */
export function searchBox(editor, view, selection) {
  const field = element("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the transcript",
    dir: "auto",
  });
  const steps = stepper("match", go);
  /** @type {Word[][]} */
  let matches = [];
  let current = 0;
  /** @type {ReturnType<typeof searchable> | undefined} */
  let find;

  /** It goes on from that position. @param {number} from */
  function search(from) {
    if (field.value.trim()) find ??= searchable(view.script.words);
    matches = find?.(field.value) ?? [];
    current = countBefore(matches, ([first]) => first.position < from) % (matches.length || 1);
    view.mark("found", matches.flat());
    show();
  }

  function show() {
    view.mark("found-now", matches[current] ?? []);
    steps.node.hidden = !field.value.trim();
    steps.show(current, matches.length);
  }

  /** @param {number} step */
  function go(step) {
    if (!matches.length) return;
    current = (current + step + matches.length) % matches.length;
    show();
    view.goTo(view.spanOf(matches[current][0]));
    if (!editor.player.playing) editor.player.seek(matches[current][0].at);
  }

  function open() {
    editor.show("transcript");
    field.focus();
    field.select();
  }

  field.addEventListener("input", () => {
    search(matches[current]?.[0].position ?? selection.words[0]?.position ?? 0);
    go(0);
  });
  field.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") go(event.shiftKey ? -1 : 1);
    else if (event.key === "f" && (event.ctrlKey || event.metaKey)) open();
    else if (event.key === "Escape") {
      if (matches.length) selection.select(matches[current][0], matches[current].at(-1));
      field.value = "";
      search(0);
      view.text.focus({ preventScroll: true });
    } else return;
    event.preventDefault();
  });
  view.addEventListener("draw", () => {
    find = undefined;
    search((matches.length && view.script.successor(matches[current][0])?.position) || 0);
  });
  const run = () => view.script.words.length > 0 && open();
  editor.keys.add({ group: "Transcript", keys: ["Ctrl+F"], does: "Search", run });
  show();
  return element("div", { id: "word-search", role: "search" }, field, steps.node);
}

/** @param {Word[]} words */
function searchable(words) {
  /** @type {number[]} */
  const starts = [];
  let all = "";
  for (const { text } of words) {
    starts.push(all.length);
    all += plain(text).trimEnd();
  }
  const positionOf = (/** @type {number} */ letter) => countBefore(starts, (start) => start <= letter) - 1;
  return (/** @type {string} */ query) => {
    const wanted = plain(query).trim();
    const found = [];
    for (let at = wanted ? all.indexOf(wanted) : -1; at >= 0; at = all.indexOf(wanted, at + wanted.length)) {
      found.push(words.slice(positionOf(at), positionOf(at + wanted.length - 1) + 1));
    }
    return found;
  };
}

/** @param {string} text */
function plain(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|(?![#%&@])\p{P}/gu, "")
    .replace(/\s+/g, " ");
}
