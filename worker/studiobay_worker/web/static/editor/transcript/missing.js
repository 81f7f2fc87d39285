// What is said in place of words, or above them: that there are none yet, and how to get them.

import { element } from "../../shared/dom.js";
import { inWords } from "../../shared/http.js";
import { sentence } from "../../shared/words.js";

/** @import {Editor} from "../editor.js" */
/** @import {View} from "./view.js" */

const MOST_NAMED = 3;

/** @param {Editor} editor @param {View} view */
export function missingWords(editor, view) {
  const [heading, detail] = [element("h2"), element("p", { class: "written" })];
  const progress = element("progress", { "aria-label": "Transcribing" });
  const button = element("button", { class: "primary", onclick: () => act() });
  const node = element(
    "div",
    { id: "no-words" },
    element("div", { role: "status" }, heading, detail),
    progress,
    button,
  );
  /** @type {() => unknown} */
  let act = () => {};
  let isSent = false;
  let failure = "";

  async function transcribe() {
    [isSent, failure] = [true, ""];
    show();
    const reply = await editor.call("transcribe", {}, { seen: editor.cut.revision });
    await view.catchUp();
    [isSent, failure] = [false, inWords(reply.problems)];
    show();
  }

  /** @returns {[heading: string, detail: string, action?: string, act?: () => unknown] | undefined} */
  function state() {
    const { revision, missing, obstacles, words } = view.script;
    const work = editor.status.work.find(({ tool }) => tool === "transcribe");
    if (view.problem) return ["The transcript cannot be read", view.problem, "Try again", () => view.catchUp()];
    if (revision < 0) return ["", "Reading the transcript…"];
    if (work) return ["Transcribing", sentence(work.note) || "Getting ready…", "Stop", () => editor.stop(work.key)];
    if (isSent) return ["Transcribing", "Getting ready…"];
    if (missing.length) {
      const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : "";
      const title = words.length
        ? `No transcript of ${missing.slice(0, MOST_NAMED).join(", ")}${more}`
        : "No transcript yet";
      if (obstacles.length) return [title, inWords(obstacles), "Try it anyway", transcribe];
      return [title, failure || "With one, you cut the video by deleting its words.", "Transcribe", transcribe];
    }
    if (words.length) return undefined;
    if (editor.cut.clips.length) return ["Nothing is said", "No clip of the episode has words in it."];
    return [
      "Nothing to read yet",
      "Put a recording in the episode first.",
      "Add a recording",
      () => editor.show("recordings"),
    ];
  }

  function show() {
    const [title = "", said = "", action = "", run = () => {}] = state() ?? [];
    const work = editor.status.work.find(({ tool }) => tool === "transcribe");
    node.hidden = !said;
    node.className = view.script.words.length ? `notice ${view.problem ? "bad" : ""}` : "empty";
    if (heading.textContent !== title) heading.textContent = title;
    if (detail.textContent !== said) detail.textContent = said;
    progress.hidden = !work && !isSent;
    if (work?.fraction) progress.value = work.fraction;
    else progress.removeAttribute("value");
    [button.textContent, button.hidden, act] = [action, !action, run];
    button.classList.toggle("primary", !work && !view.script.obstacles.length);
  }

  view.addEventListener("draw", show);
  editor.follow("status", show);
  return node;
}
