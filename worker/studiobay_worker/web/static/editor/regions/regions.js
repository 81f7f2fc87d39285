// Blurs and zooms on the picture: their buttons and keys.

import { element, find } from "../../shared/dom.js";
import { sentence } from "../../shared/words.js";
import { Drawing } from "./drawing.js";
import { holdingRegions } from "./holding.js";

/** @import {Editor} from "../editor.js" */
/** @import {Model} from "../timeline/model.js" */

const TOOLS = /** @type {const} */ ([
  ["blur", "B", "Draw a blur on the picture"],
  ["zoom", "Z", "Draw a zoom on the picture"],
]);

/** @param {Editor} editor @param {Model} timeline */
export function mountRegions(editor, timeline) {
  const drawing = new Drawing(editor, timeline);
  find("#screen", HTMLElement).append(holdingRegions(editor), drawing.drawn.sheet);
  find("#screen-room", HTMLElement).after(drawing.form);
  for (const [tool, key, does] of TOOLS) {
    const run = () => (drawing.tool === tool ? drawing.close() : drawing.open(tool));
    const button = element("button", { class: "tool", title: `${does} (${key})`, onclick: run }, sentence(tool));
    button.addEventListener("mousedown", (event) => event.preventDefault()); // Space must still play afterwards.
    const update = () => {
      button.ariaPressed = String(drawing.tool === tool);
      button.disabled = !editor.cut.clips.length;
    };
    drawing.addEventListener("change", update);
    editor.follow("cut", update);
    find("#picture-tools", HTMLElement).append(button);
    editor.keys.add({ keys: [key], does, group: "Picture", run: () => !button.disabled && run() });
  }
}
