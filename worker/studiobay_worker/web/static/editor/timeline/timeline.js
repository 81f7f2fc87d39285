// Puts the timeline together.

import { element, fill, find } from "../../shared/dom.js";
import { clock, counted } from "../../shared/words.js";
import { addCommands } from "./commands.js";
import { Edits } from "./edits.js";
import { Model } from "./model.js";
import { inWords, Navigation } from "./navigation.js";
import { keepPainted } from "./painter.js";
import { Pointer } from "./pointer.js";
import { GUTTER, View } from "./view.js";

/** @import {Editor} from "../editor.js" */

const HELP = "Up and Down go from cut to cut, and with Shift from row to row. A question mark lists all keys.";

/** @param {Editor} editor */
export function mountTimeline(editor) {
  const canvas = element("canvas", { "aria-hidden": "true" });
  const described = { "aria-label": "Clips and tracks", "aria-description": HELP };
  const surface = element("div", { class: "surface", role: "listbox", tabindex: 0, ...described });
  const [playhead, tip] = [element("div", { class: "playhead" }), element("div", { class: "tip", hidden: true })];
  const tracks = element("div", { class: "tracks" }, canvas, surface, playhead, tip);
  const empty = element("p", { class: "empty" }, "Nothing is on the timeline yet. Add a recording to begin.");
  const [chosen, marked] = [element("span", { class: "quiet" }), element("span", { role: "status" })];

  const [model, view] = [new Model(editor), new View(surface)];
  const pointer = new Pointer(editor, surface, view, model);
  const navigation = new Navigation(editor, surface, model);
  const [editing, looking] = addCommands(editor, { model, view, edits: new Edits(editor, model), navigation, pointer });
  const bar = element("div", { class: "toolbar" }, ...editing, element("p", {}, marked, chosen), ...looking);
  // After a click on a button, Space must still play.
  bar.addEventListener("click", ({ detail }) => detail && surface.focus());
  find("#transcript", HTMLElement).addEventListener("focusin", () => model.select(null));
  fill(find("#timeline", HTMLElement), bar, tracks, empty);
  keepPainted(editor, canvas, view, model);
  followPlayhead(editor, playhead, view, pointer);

  const layOut = () => {
    [tracks.hidden, empty.hidden] = [!model.rows.length, model.rows.length > 0];
    tracks.style.setProperty("--rows", `${model.height}px`);
    view.hold(model.cut.seconds, model.height);
  };
  const describe = () => {
    const { cut, selected, range, proposal } = model;
    const [start, end] = range ?? [];
    const marks = range ? `Marked ${clock(Number(start), 2)} to ${clock(Number(end), 2)}` : "";
    if (marked.textContent !== marks) marked.textContent = marks;
    chosen.textContent = range ? "" : selected ? inWords(selected) : counted(cut.clips.length, "clip");
    tip.hidden = !proposal;
    if (!proposal) return;
    tip.textContent = proposal.words;
    const left = Math.min(view.x(proposal.mark) - tip.offsetWidth / 2, view.width - tip.offsetWidth);
    tip.style.left = `${Math.max(GUTTER, left)}px`;
  };
  model.addEventListener("rows", layOut);
  model.addEventListener("change", describe);
  layOut();
  describe();
  return model;
}

/** It is an element of its own, so that playing draws nothing. @param {Editor} editor @param {HTMLElement} line @param {View} view @param {Pointer} pointer */
function followPlayhead({ player }, line, view, pointer) {
  let before = player.time;
  const place = () => {
    const x = view.x(player.time);
    line.hidden = x < GUTTER || x > view.width;
    line.style.translate = `${Math.round(x)}px`;
  };
  view.addEventListener("change", place);
  player.addEventListener("time", () => {
    const isPlayingOn = player.playing && player.time >= before && player.time - before < 1;
    // Whoever has scrolled away while it plays is left there.
    const isLeftAlone = pointer.isDragging || (isPlayingOn && !view.shows(before));
    if (!isLeftAlone && player.time !== before) view.reveal(player.time, isPlayingOn ? 0.02 : 0.5);
    before = player.time;
    place();
  });
  let wasPlaying = false;
  player.addEventListener("state", () => {
    if (player.playing && !wasPlaying) view.reveal(player.time, 0.02);
    wasPlaying = player.playing;
  });
}
