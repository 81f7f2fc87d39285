// The Tools panel: every tool that the workers have, and the form of the one that is chosen.

import { element, fill, find, prose } from "../../shared/dom.js";
import { firstSentence, grouped, matches, titleOf } from "./catalogue.js";
import { formOf } from "./form.js";
import { loadedWhenSeen } from "./loading.js";
import { workList } from "./work.js";

/** @import {Editor} from "../editor.js" */
/** @import {Tool} from "./catalogue.js" */
/** @import {Filled} from "./opening.js" */

/** @param {Editor} editor */
export function mountTools(editor) {
  const addresses = [editor.address("tools"), editor.address("setup")];
  /** @type {Filled | undefined} It waits here until the list has come. */
  let wanted;
  /** @type {ReturnType<typeof toolbox> | undefined} */
  let box;
  editor.addEventListener("form", (event) => {
    wanted = /** @type {CustomEvent<Filled>} */ (event).detail;
    editor.show("tools");
    box?.openFilled(wanted);
  });

  /** @param {Tool[]} tools @param {import("./loading.js").Setup} setup */
  function build(tools, setup) {
    box = toolbox(editor, tools, setup);
    queueMicrotask(() => wanted && box?.openFilled(wanted)); // Once it is in the page, and can take the focus.
    return box.node;
  }

  fill(
    find("#tools", HTMLElement),
    workList(editor, (work) => titleOf(work.tool)),
    loadedWhenSeen(addresses, build, { ahead: true }),
  );
}

/** @param {Editor} editor @param {Tool[]} tools @param {import("./loading.js").Setup} setup */
function toolbox(editor, tools, setup) {
  /** @type {Map<Tool, HTMLFormElement>} They are kept, with all that was typed in them. */
  const forms = new Map();
  const search = element("input", {
    type: "search",
    placeholder: "Search the tools",
    "aria-label": "Search the tools",
  });
  const found = element("div", {});
  const index = element("div", {}, search, found);
  const chosen = element("div", { hidden: true });

  /** @param {HTMLFormElement} form @param {HTMLElement} from */
  function open(form, from) {
    const onclick = () => {
      [index.hidden, chosen.hidden] = [false, true];
      from.focus();
    };
    fill(chosen, element("button", { class: "tool back", onclick }, "All tools"), form);
    [index.hidden, chosen.hidden] = [true, false];
    find("#tools", HTMLElement).scrollTop = 0;
    find("h2", HTMLElement, form).focus({ preventScroll: true });
  }

  /** Its form is not kept, or the next title to be added would replace this one. @param {Filled} filled */
  function openFilled(filled) {
    const tool = tools.find(({ name }) => name === filled.tool);
    if (!tool) return;
    const form = formOf(editor, setup, tool, filled);
    open(form, search);
    find("input, select, textarea", HTMLElement, form).focus();
  }

  /** @param {Tool} tool */
  function card(tool) {
    const about = element("span", { class: "help" }, ...prose(firstSentence(tool)));
    const button = element("button", { class: "tool-card" }, element("strong", {}, titleOf(tool.name)), " ", about);
    button.addEventListener("click", () => {
      const form = forms.get(tool) ?? formOf(editor, setup, tool);
      forms.set(tool, form);
      open(form, button);
    });
    return button;
  }

  function show() {
    const groups = grouped(tools.filter((tool) => matches(tool, search.value))).filter((it) => it.tools.length);
    const sections = groups.map(({ title, tools }) =>
      element("section", {}, element("h3", {}, title), element("div", { class: "tool-cards" }, ...tools.map(card))),
    );
    fill(
      found,
      ...sections,
      !groups.length && element("p", { class: "empty", role: "status" }, "No tool has those words."),
    );
  }

  search.addEventListener("input", show);
  show();
  return { node: element("div", {}, index, chosen), openFilled };
}
