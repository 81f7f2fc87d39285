// "3 of 12", between buttons for the one before and the one after.

import { element } from "../../shared/dom.js";

/** @param {string} noun @param {(step: number) => void} go */
export function stepper(noun, go) {
  const count = element("small", { class: "quiet count", role: "status" });
  const buttons = [
    element("button", { class: "tool", "aria-label": `Previous ${noun}`, onclick: () => go(-1) }, "↑"),
    element("button", { class: "tool", "aria-label": `Next ${noun}`, onclick: () => go(1) }, "↓"),
  ];

  /** @param {number} at From 0. @param {number} total */
  function show(at, total) {
    const text = total ? `${(at + 1).toLocaleString("en")} of ${total.toLocaleString("en")}` : "None";
    if (count.textContent !== text) count.textContent = text;
  }

  return { node: element("span", { class: "stepper" }, count, ...buttons), show };
}
