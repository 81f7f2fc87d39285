// The questions that starting an episode asks.

import { element, fill } from "../../shared/dom.js";
import { randomKey } from "../../shared/http.js";
import { placedIn, unusedIn } from "./list.js";

/** @param {HTMLInputElement} input @param {string} title @param {string} [about] */
function option(input, title, about) {
  const help = about && element("span", { class: "help" }, about);
  return element("label", { class: "option" }, input, element("span", {}, element("bdi", {}, title), " ", help));
}

/** @param {string} question @param {Record<string, string[]>} answers Each one's title and help. */
export function radios(question, answers, chosen = "") {
  const name = randomKey();
  const options = Object.entries(answers).map(([value, [title, about]]) =>
    option(element("input", { type: "radio", name, value, checked: value === chosen }), title, about),
  );
  const all = element("div", { class: "options" }, ...options);
  const node = element("fieldset", { class: "field" }, element("legend", {}, question), all);
  return { node, read: () => [...node.querySelectorAll("input")].find(({ checked }) => checked)?.value };
}

/** Until someone says otherwise, those that are not in use. @param {import("../editor.js").Editor} editor */
export function whichRecordings(editor) {
  /** @type {Map<string, boolean>} */
  const said = new Map();
  const all = element("div", { class: "ticks" });
  const node = element("fieldset", { class: "field" }, element("legend", {}, "From which recordings?"), all);
  const candidates = () => editor.cut.assets.filter(({ members }) => !members.length);
  let shown = "";

  function read() {
    const placed = placedIn(editor.cut);
    const unused = unusedIn(editor.cut).filter(({ members }) => !members.length);
    const usual = unused.length ? unused : candidates().filter(({ name }) => placed.has(name));
    return candidates().filter((asset) => said.get(asset.name) ?? usual.includes(asset));
  }

  editor.follow("cut", () => {
    const [names, chosen] = [candidates(), read()].map((assets) => assets.map(({ name }) => name));
    if (shown === JSON.stringify([names, chosen])) return;
    shown = JSON.stringify([names, chosen]);
    const ticks = names.map((name) => {
      const input = element("input", { type: "checkbox", checked: chosen.includes(name) });
      input.addEventListener("change", () => said.set(name, input.checked));
      return option(input, name);
    });
    fill(all, ...ticks);
    node.hidden = names.length < 2 && chosen.length > 0;
  });
  return { node, read };
}
