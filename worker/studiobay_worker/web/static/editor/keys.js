// All of the editor's shortcuts, so that one list can show them.

import { takesText } from "../shared/dom.js";

/**
 * @typedef {object} Shortcut
 * @property {string[]} keys Such as `Space`, `S`, `Delete` or `Ctrl+Shift+Z`. `Ctrl` is also a Mac's ⌘.
 * @property {string} does
 * @property {string} group Its heading in the list.
 * @property {(event: KeyboardEvent) => unknown} run If it gives `false`, the key was not for it.
 * @property {HTMLElement} [within] It holds only while the focus is in there, and then before the others.
 */

export class Keys {
  /** @type {Shortcut[]} */
  all = [];

  constructor() {
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {...Shortcut} shortcuts */
  add(...shortcuts) {
    this.all.push(...shortcuts);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { target } = event;
    if (!(target instanceof Element) || event.defaultPrevented || takesText(target) || target.closest("dialog")) return;
    const name = nameOf(event);
    if (["Space", "Enter"].includes(name) && target.matches("button:not([role=tab]), a, summary, input")) return;
    const bound = this.all.filter(({ keys }) => keys.includes(name));
    const inOrder = [
      ...bound.filter(({ within }) => within?.contains(target)),
      ...bound.filter(({ within }) => !within),
    ];
    if (inOrder.some(({ run }) => run(event) !== false)) event.preventDefault();
  }
}

/** @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  // Which signs need Shift depends on the keyboard.
  const isShifted = shiftKey && /^\p{L}/u.test(name);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", isShifted && "Shift", name].filter(Boolean).join("+");
}
