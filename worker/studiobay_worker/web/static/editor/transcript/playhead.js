// Lights the word that is playing, and keeps it in sight unless the user has gone to look at others.

import { element } from "../../shared/dom.js";

/** @import {Editor} from "../editor.js" */
/** @import {Word} from "./types.js" */
/** @import {View} from "./view.js" */

const LINGER_S = 0.4;

/** Gives the button that leads back to it. @param {Editor} editor @param {View} view */
export function followPlayhead(editor, view) {
  const { player } = editor;
  const button = element("button", { id: "follow", class: "tool", hidden: true, onclick: resume }, "Follow playback");
  let isFollowing = true;
  let wasPlaying = false;
  /** @type {Word | undefined} */
  let latest;

  /** @param {boolean} mayScroll */
  function light(mayScroll) {
    if (!view.isCurrent) return; // Its times are those of another cut.
    const time = player.time + 0.6 / editor.cut.rate; // A seek goes to the nearest frame.
    const word = view.script.wordAt(time);
    view.mark("playing", word && time < word.until + LINGER_S ? [word] : []);
    const wanted = word ?? view.script.heard[0];
    // A word that was just clicked stays under the pointer, for a second click.
    const spare = player.playing ? undefined : 0;
    if (mayScroll && wanted && wanted !== latest && (isFollowing || !player.playing)) {
      view.bringIntoSight(view.spanOf(wanted), spare);
    }
    latest = wanted;
  }

  /** @param {boolean} follows */
  function setFollowing(follows) {
    isFollowing = follows;
    button.hidden = follows || !player.playing;
  }

  function resume() {
    if (document.activeElement === button) view.text.focus({ preventScroll: true });
    setFollowing(true);
    latest = undefined;
    light(true);
  }

  const leave = () => setFollowing(false);
  player.addEventListener("time", () => light(true));
  player.addEventListener("state", () => {
    if (player.playing && !wasPlaying) resume();
    wasPlaying = player.playing;
    setFollowing(isFollowing);
  });
  view.addEventListener("draw", () => light(false));
  view.addEventListener("wander", leave);
  // Not `scroll`, which also comes from following, and from paragraphs that are laid out late.
  for (const name of ["wheel", "touchmove", "pointerdown"])
    view.scroller.addEventListener(name, leave, { passive: true });
  view.scroller.addEventListener("keydown", ({ key }) => key.startsWith("Page") && leave());
  view.text.addEventListener("click", ({ target, shiftKey }) => {
    if (!shiftKey && getSelection()?.isCollapsed && view.wordOf(target)) setFollowing(true);
  });
  return button;
}
