// What can be done with the selected words: as keys, and as a bar for a phone.

import { element } from "../../shared/dom.js";
import { counted } from "../../shared/words.js";
import { Correction } from "./correction.js";
import { textOf } from "./script.js";

/** @import {Editor} from "../editor.js" */
/** @import {Edits} from "./edits.js" */
/** @import {WordSelection} from "./selection.js" */
/** @import {View} from "./view.js" */

const MOST_SPOKEN = 8;

/** @param {Editor} editor @param {View} view @param {WordSelection} selection @param {Edits} edits */
export function actionBar(editor, view, selection, edits) {
  const correction = new Correction(view, edits);
  const cut = () => edits.cut(selection.words);
  const restore = () => edits.restore(selection.words);
  const correct = () => correction.open(selection.words);

  /** @param {string} label @param {string} title @param {() => unknown} act */
  function button(label, title, act) {
    const onclick = (/** @type {MouseEvent} */ { detail }) => {
      if (detail > 1) return; // The bar may have come up under a double click on a word.
      view.text.focus({ preventScroll: true }); // The button may be about to go.
      act();
    };
    return element("button", { class: "tool", title, onclick }, label);
  }

  const buttons = {
    cut: button("Cut", "Delete", cut),
    restore: button("Restore", "R", restore),
    correct: button("Correct", "Enter", correct),
    extend: button("Select to…", "Then choose the last word", () => selection.toggleExtending()),
  };
  const count = element("small", { class: "quiet" });
  const spoken = element("p", { class: "unseen", role: "status" });
  const attributes = { class: "toolbar", role: "group", "aria-label": "Selected words", hidden: true };
  const bar = element("div", attributes, count, ...Object.values(buttons));

  function show() {
    const { words } = selection;
    bar.hidden = !words.length;
    view.scroller.classList.toggle("has-selection", words.length > 0);
    buttons.cut.hidden = words.every((word) => edits.isCut(word));
    buttons.restore.hidden = !words.some((word) => edits.isCut(word));
    buttons.correct.hidden = !correction.isPossible(words);
    buttons.extend.ariaPressed = String(selection.isExtending);
    count.textContent = counted(words.length, "word");
    const what = words.length > MOST_SPOKEN ? `${count.textContent}, to ${textOf(words.slice(-1))}` : textOf(words);
    const told = what && buttons.cut.hidden ? `${what} (cut)` : what;
    if (spoken.textContent !== told) spoken.textContent = told;
  }

  selection.addEventListener("change", show);
  edits.addEventListener("change", show);
  view.text.addEventListener("dblclick", (event) => {
    const word = view.wordOf(event.target);
    if (!word) return;
    selection.select(word);
    correct();
  });
  document.addEventListener("copy", (event) => {
    if (document.activeElement !== view.text || !selection.words.length) return;
    const heard = selection.words.filter((word) => !word.isCut);
    event.clipboardData?.setData("text/plain", textOf(heard.length ? heard : selection.words));
    event.preventDefault();
  });
  const common = { group: "Transcript", within: view.text };
  editor.keys.add(
    // Whatever is selected here, the key must not go on to remove a clip.
    { ...common, keys: ["Delete", "Backspace"], does: "Cut the words", run: () => void cut() },
    { ...common, keys: ["R"], does: "Restore cut words", run: restore },
    { ...common, keys: ["Enter", "C"], does: "Correct the words", run: correct },
  );
  return element("div", { id: "word-actions" }, bar, spoken);
}
