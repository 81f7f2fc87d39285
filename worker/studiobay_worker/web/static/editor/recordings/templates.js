// Choosing a template, and filling in its parameters.

import { element, fill } from "../../shared/dom.js";
import { fieldsOf } from "../tools/fields.js";
import { inPlainWords } from "../tools/schema.js";

/** @import {Setup} from "../tools/loading.js" */

const ABOUT = new Map([
  ["lesson", "Joins the videos, cuts the pauses and renders."],
  ["podcast", "Takes sound files too, cuts the pauses and renders in 720p."],
  ["short", "Cuts the pauses, and renders a vertical video that follows the speaker."],
]);

/** @param {import("../editor.js").Editor} editor @param {Setup} setup */
export function templateChooser(editor, setup) {
  const options = setup.templates.map(({ name }) => element("option", { value: name }, inPlainWords(name)));
  const select = element("select", { id: "template", "aria-describedby": "template-help" }, ...options);
  const help = element("p", { class: "help", id: "template-help" });
  const parameters = element("div", {});
  const forms = setup.templates.map((template) => {
    const root = schemaOf(template, editor.project);
    return fieldsOf(root, { editor, setup, root, files: template.files });
  });
  let isChosen = false;

  function show() {
    const about = ABOUT.get(select.value);
    help.textContent = about ? `${about} Nothing is published until you say yes.` : "One of your own.";
    fill(parameters, forms[select.selectedIndex]?.node);
  }

  select.addEventListener("change", () => {
    isChosen = true;
    show();
  });
  show();
  const field = element("div", { class: "field" }, element("label", { for: select.id }, "Template"), select, help);
  return {
    node: element("div", {}, field, parameters),
    read: () => ({ template: select.value, parameters: forms[select.selectedIndex]?.read() }),
    /** Unless someone has chosen. @param {string} name */
    suggest(name) {
      if (isChosen || select.value === name) return;
      select.value = name;
      show();
    },
  };
}

/** A parameter's type is its default's. @param {Setup["templates"][0]} template @param {string} project */
function schemaOf({ parameters, required }, project) {
  const properties = Object.entries(parameters).map(([name, usual]) => {
    if (usual === null) return [name, { type: "string" }];
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is how a template names the project
    if (typeof usual === "string") return [name, { type: "string", default: usual.split("${project}").join(project) }];
    return [name, typeof usual === "object" ? {} : { type: typeof usual, default: usual }];
  });
  return { properties: Object.fromEntries(properties), required };
}
