// The panels beside the player, one at a time.

import { find } from "../shared/dom.js";

/** @param {import("./editor.js").Editor} editor */
export function mountTabs(editor) {
  const list = find("[role=tablist]", HTMLElement);
  const tabs = [...list.querySelectorAll("button")];
  const panelOf = (/** @type {HTMLElement} */ tab) => String(tab.getAttribute("aria-controls"));

  editor.addEventListener("show", (event) => {
    for (const tab of tabs) {
      const isShown = panelOf(tab) === /** @type {CustomEvent} */ (event).detail;
      tab.ariaSelected = String(isShown);
      tab.tabIndex = isShown ? 0 : -1;
      find(`#${panelOf(tab)}`, HTMLElement).hidden = !isShown;
    }
  });
  for (const [index, tab] of tabs.entries()) {
    tab.addEventListener("click", () => editor.show(panelOf(tab)));
    tab.addEventListener("keydown", (event) => {
      const next = tabs.at((index + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)) % tabs.length);
      if (!next || next === tab) return;
      event.preventDefault();
      next.focus();
      next.click();
    });
  }
  editor.show(editor.cut.clips.length ? "transcript" : "recordings");
}
