// The two ways in which a person hands over files.

import { element } from "../../shared/dom.js";

/**
 * The innermost of such elements gets them, and has the class `dropping` while they are held over it.
 * @param {HTMLElement} zone @param {(files: File[]) => unknown} take
 */
export function takeDrops(zone, take) {
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    zone.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      const isOurs = !event.defaultPrevented;
      event.preventDefault();
      zone.classList.toggle("dropping", isOurs && name === "dragover");
      if (isOurs && name === "drop" && event.dataTransfer.files.length) take([...event.dataTransfer.files]);
    });
  }
}

/**
 * A button, and the hidden input that it opens.
 * @param {Record<string, string>} attributes @param {string} label @param {boolean} multiple
 * @param {(files: File[]) => unknown} take
 */
export function fileChooser(attributes, label, multiple, take) {
  const input = element("input", { type: "file", multiple, hidden: true });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // Or the same file could not be chosen again.
    if (files.length) take(files);
  });
  return [element("button", { type: "button", ...attributes, onclick: () => input.click() }, label), input];
}
