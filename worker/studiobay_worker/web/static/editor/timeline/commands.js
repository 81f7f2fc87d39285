// The timeline's keys, and buttons for the main ones.

import { element } from "../../shared/dom.js";
import { hasForm, openFormOf } from "../tools/opening.js";
import { GUTTER } from "./view.js";

/** @import {Editor} from "../editor.js" */
/** @import {Edits} from "./edits.js" */
/** @import {Model} from "./model.js" */
/** @import {Navigation} from "./navigation.js" */
/** @import {Pointer} from "./pointer.js" */
/** @import {View} from "./view.js" */

/**
 * @typedef {object} Command
 * @property {string[]} keys
 * @property {string} does
 * @property {() => unknown} run
 * @property {string} [button]
 * @property {() => unknown} [holds] Whether it can be done now.
 * @property {boolean} [repeats] While its key is held.
 */

const ZOOM_STEP = 1.6;

/**
 * Gives the buttons for editing, and those for the view.
 * @param {Editor} editor
 * @param {{model: Model, view: View, edits: Edits, navigation: Navigation, pointer: Pointer}} parts
 */
export function addCommands(editor, { model, view, edits, navigation, pointer }) {
  const { player } = editor;
  const clip = () => model.selected?.clip;
  const zoom = (/** @type {number} */ factor) => () =>
    view.zoom(factor, view.shows(player.time) ? view.x(player.time) : (GUTTER + view.width) / 2);
  const letGo = () => pointer.giveUp() || (model.range ? model.mark(null, null) : model.select(null));

  /** @type {Command[]} */
  const editing = [
    { keys: ["S", "Ctrl+B", "Ctrl+K"], does: "Split at the playhead", button: "Split", run: () => edits.split() },
    {
      keys: ["Q"],
      does: "Trim the clip's start to the playhead",
      button: "Trim start",
      run: () => edits.trimToPlayhead("start"),
    },
    {
      keys: ["W"],
      does: "Trim the clip's end to the playhead",
      button: "Trim end",
      run: () => edits.trimToPlayhead("end"),
    },
    {
      keys: ["I"],
      does: "Mark the start of a range",
      button: "Mark in",
      run: () => navigation.markAtPlayhead("start"),
    },
    { keys: ["O"], does: "Mark the end of a range", button: "Mark out", run: () => navigation.markAtPlayhead("end") },
    {
      keys: ["Delete", "Backspace"],
      does: "Cut the marked range, or remove what is selected",
      button: "Remove",
      holds: () => model.range || model.selected,
      run: () => edits.remove(),
    },
    {
      keys: ["Enter"],
      does: "Edit the selected title or music",
      holds: () => hasForm(model.selected),
      run: () => openFormOf(editor, model.selected),
    },
    { keys: ["Alt+ArrowLeft"], does: "Move the selected clip earlier", holds: clip, run: () => edits.shift(-1) },
    { keys: ["Alt+ArrowRight"], does: "Move the selected clip later", holds: clip, run: () => edits.shift(1) },
    { keys: ["["], does: "Select the clip's start", holds: clip, run: () => model.select(model.selected, "start") },
    { keys: ["]"], does: "Select the clip's end", holds: clip, run: () => model.select(model.selected, "end") },
    { keys: [","], does: "Nudge that edge a frame earlier", repeats: true, run: () => edits.nudge(-1) },
    { keys: ["."], does: "Nudge that edge a frame later", repeats: true, run: () => edits.nudge(1) },
    { keys: ["<"], does: "Nudge it ten frames earlier", repeats: true, run: () => edits.nudge(-10) },
    { keys: [">"], does: "Nudge it ten frames later", repeats: true, run: () => edits.nudge(10) },
    { keys: ["C"], does: "Select the clip at the playhead", run: () => navigation.selectAtPlayhead() },
    {
      keys: ["Escape"],
      does: "Give up a drag, the range or the selection",
      holds: () => pointer.isDragging || model.range || model.selected,
      run: letGo,
    },
  ];
  /** @type {Command[]} */
  const looking = [
    { keys: ["ArrowUp"], does: "To the cut before, or what is before in the row", run: () => navigation.along(-1) },
    { keys: ["ArrowDown"], does: "To the next cut, or what is next in the row", run: () => navigation.along(1) },
    { keys: ["Shift+ArrowUp"], does: "To the row above", run: () => navigation.across(-1) },
    { keys: ["Shift+ArrowDown"], does: "To the row below", run: () => navigation.across(1) },
    { keys: ["-"], does: "Show more of the timeline", button: "−", run: zoom(1 / ZOOM_STEP) },
    { keys: ["+", "="], does: "Show the timeline larger", button: "+", run: zoom(ZOOM_STEP) },
    { keys: ["Shift+Z"], does: "Fit the whole episode", button: "Fit", run: () => view.fit() },
  ].map((command) => ({ ...command, repeats: true }));

  const holds = (/** @type {Command} */ command) =>
    model.cut.clips.length && view.width && (!command.holds || command.holds());
  for (const command of [...editing, ...looking]) {
    const run = (/** @type {KeyboardEvent} */ event) => {
      if (!holds(command) || belongsToPanel(event, editing.includes(command))) return false;
      if (command.repeats || !event.repeat) command.run();
      return true;
    };
    editor.keys.add({ keys: command.keys, does: command.does, group: "Timeline", run });
  }

  const buttonFor = (/** @type {Command} */ command) => {
    const { button: label = "", does, keys, run } = command;
    const attributes = { class: "tool", title: `${does} (${keys[0]})`, "aria-label": label.length < 2 && does };
    const button = element("button", { ...attributes, onclick: () => run() }, label);
    const update = () => button.toggleAttribute("disabled", !holds(command));
    for (const part of [model, view]) part.addEventListener("change", update);
    update();
    return button;
  };
  return [editing, looking].map((commands) => commands.filter(({ button }) => button).map(buttonFor));
}

/**
 * There the arrows scroll, and neither Delete nor letters that were meant for a word may edit the clips.
 * @param {KeyboardEvent} event @param {boolean} edits
 */
function belongsToPanel({ target, key, ctrlKey, metaKey }, edits) {
  const isInPanel = target instanceof Element && target.closest("#panels");
  return isInPanel && (key.startsWith("Arrow") || (edits && key !== "Escape" && !ctrlKey && !metaKey));
}
