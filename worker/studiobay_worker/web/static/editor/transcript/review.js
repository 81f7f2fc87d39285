// Counts of what could be removed. Each opens a strip for going through them, or removing them all.

import { element, fill } from "../../shared/dom.js";
import { countBefore } from "../../shared/sorted.js";
import { counted, sentence } from "../../shared/words.js";
import { stepper } from "./stepper.js";

/** @import {Editor} from "../editor.js" */
/** @import {Kind, Suggestions} from "./suggestions.js" */
/** @import {View} from "./view.js" */

/** @type {[Kind, string][]} */
const KINDS = [
  ["filler", "filler"],
  ["retake", "retake"],
  ["pause", "long pause"],
];

/** @param {Editor} editor @param {View} view @param {Suggestions} suggestions */
export function review(editor, view, suggestions) {
  /** @type {Kind | null} */
  let open = null;
  let current = 0;
  /** @type {HTMLElement | undefined} */
  let ringed;
  const listed = () => (open && suggestions.found[open]) || [];
  const tabs = KINDS.map(([kind]) => element("button", { class: `tool kind-${kind}`, onclick: () => toggle(kind) }));
  const steps = stepper("suggestion", go);
  const one = element("button", { class: "tool", onclick: removeOne }, "Remove");
  const all = element("button", {
    class: "tool",
    onclick: () => open && listed().length && suggestions.removeAll(open),
  });
  const problem = element("small", { class: "danger" });
  const strip = element(
    "div",
    { id: "review", class: "toolbar", role: "group", "aria-label": "Review" },
    steps.node,
    one,
    all,
    problem,
  );

  function show() {
    for (const [at, [kind, noun]] of KINDS.entries()) {
      const found = suggestions.found[kind];
      const unknown = suggestions.problems[kind] ? `${noun}s: failed` : `${noun}s…`;
      fill(tabs[at], found ? counted(found.length, noun) : sentence(unknown));
      tabs[at].ariaPressed = String(kind === open);
      tabs[at].disabled = !found?.length && !suggestions.problems[kind] && kind !== open;
    }
    current = Math.max(0, Math.min(current, listed().length - 1));
    const suggestion = listed().at(current);
    strip.hidden = !open;
    steps.show(current, listed().length);
    all.textContent = suggestion ? `Remove all ${listed().length.toLocaleString("en")}` : "Remove all";
    // Not `disabled`, which would drop the focus.
    one.ariaDisabled = all.ariaDisabled = String(!suggestion);
    problem.textContent = (open && suggestions.problems[open]) || "";
    view.mark("reviewed", suggestion?.words ?? []);
    ringed?.classList.remove("reviewed");
    ringed = open === "pause" ? suggestion?.node : undefined;
    ringed?.classList.add("reviewed");
  }

  /** @param {number} step */
  function go(step) {
    current = (current + step + listed().length) % (listed().length || 1);
    show();
    const suggestion = listed().at(current);
    if (!suggestion) return;
    if (view.isCurrent) editor.player.seek(suggestion.at);
    if (suggestion.node.isConnected) view.goTo(suggestion.node);
  }

  /** It starts at the playhead. @param {Kind} kind */
  function toggle(kind) {
    open = open === kind ? null : kind;
    current = countBefore(listed(), ({ at }) => at < editor.player.time - 0.05);
    go(0);
  }

  function removeOne() {
    listed().at(current)?.remove();
    go(0);
  }

  view.text.addEventListener("click", ({ target }) => {
    const at = suggestions.found.pause?.findIndex(({ node }) => node === target) ?? -1;
    if (at < 0) return;
    [open, current] = ["pause", at];
    go(0);
    one.focus();
  });
  suggestions.addEventListener("change", show);
  show();
  return { tabs: element("div", { class: "toolbar", role: "group", "aria-label": "Suggestions" }, ...tabs), strip };
}
