// The transcript as an editor: puts its parts in their panel.

import { element, fill, find } from "../../shared/dom.js";
import { actionBar } from "./actions.js";
import { Edits } from "./edits.js";
import { missingWords } from "./missing.js";
import { followPlayhead } from "./playhead.js";
import { review } from "./review.js";
import { searchBox } from "./search.js";
import { WordSelection } from "./selection.js";
import { Suggestions } from "./suggestions.js";
import { View } from "./view.js";

const HINT = "Arrows go from word to word, and with Shift select. Delete cuts, R restores and Enter corrects.";

/** @param {import("../editor.js").Editor} editor */
export function mountTranscript(editor) {
  const view = new View(editor);
  const selection = new WordSelection(editor, view);
  const edits = new Edits(editor, view);
  const { tabs, strip } = review(editor, view, new Suggestions(editor, view, edits));
  const tools = element("div", { id: "word-tools", hidden: true }, searchBox(editor, view, selection), tabs, strip);
  const actions = actionBar(editor, view, selection, edits);
  actions.prepend(followPlayhead(editor, view));
  const hint = element("p", { id: "words-hint", hidden: true }, HINT);
  fill(find("#transcript", HTMLElement), tools, missingWords(editor, view), view.scroller, actions, hint);

  view.addEventListener("draw", () => {
    tools.hidden = view.scroller.hidden = !view.script.words.length;
  });
  editor.follow("cut", () => view.catchUp());
}
