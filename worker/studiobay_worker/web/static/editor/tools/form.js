// One tool: its form, its call and its result.

import { element, fill, prose } from "../../shared/dom.js";
import { noteRender } from "../publishing/own-render.js";
import { titleOf } from "./catalogue.js";
import { fieldsOf } from "./fields.js";
import { showProblems } from "./problems.js";
import { resultOf } from "./result.js";

const ACTIONS = { edit: "Apply", read: "Show", derive: "Run", outside: "Run", irreversible: "Ask for a yes" };

/**
 * @param {import("../editor.js").Editor} editor @param {import("./loading.js").Setup} setup
 * @param {import("./catalogue.js").Tool} tool @param {import("./opening.js").Filled} [filled]
 */
export function formOf(editor, setup, tool, filled) {
  const heading = filled?.heading ?? titleOf(tool.name);
  const fields = fieldsOf(tool.args, { editor, setup, root: tool.args, files: tool.files }, filled?.values);
  const button = element("button", { class: "primary" }, ACTIONS[tool.effect]);
  const outcome = element("div", { class: "outcome", "aria-live": "polite" });
  /** @type {number | null} The revision at which something was first typed, since the last call. */
  let typedAt = filled?.seen ?? null;

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    fill(outcome);
    showProblems(form, outcome, []);
    const seen = typedAt ?? editor.cut.revision;
    typedAt = null;
    const reply = await editor.call(tool.name, fields.read(), {
      seen,
      isEdit: ["edit", "outside"].includes(tool.effect),
      quiet: true,
    });
    form.ariaBusy = null;
    noteRender(tool.name, reply);
    if (reply.state === "refused" && editor.cut.revision !== seen) {
      const hint = "Check that the times and names are still what you mean, then try again.";
      showProblems(form, outcome, [{ message: "The project has changed since you filled this in.", hint }]);
    } else if (reply.problems.length) showProblems(form, outcome, reply.problems);
    else {
      fill(outcome, ...resultOf(editor, tool, reply));
      outcome.firstElementChild?.scrollIntoView({ block: "center" });
    }
  }

  const oninput = () => {
    typedAt ??= editor.cut.revision;
  };
  const form = element(
    "form",
    { "aria-label": heading, onsubmit, oninput },
    element("h2", { tabindex: -1 }, heading),
    ...tool.description.split("\n\n").map((text) => element("p", { class: "help" }, ...prose(text))),
    fields.node,
    element("div", { class: "buttons in-view" }, button),
    outcome,
  );
  return form;
}
