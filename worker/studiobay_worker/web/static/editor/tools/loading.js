// What only the workers know. It is asked for once a panel needs it.

import { element, fill } from "../../shared/dom.js";
import { getJson } from "../../shared/http.js";

/**
 * @typedef {object} Setup
 * @property {string[]} channels
 * @property {Record<string, {takes_sound: boolean, visible_to: string | null, default_visibility: string}>} channel_facts
 * @property {string[]} voices
 * @property {{name: string, parameters: Record<string, any>, required: string[], files: string[]}[]} templates
 * @property {import("../../shared/http.js").Problem | null} model_problem
 */

/** Calls `listener` each time that it comes into view. @param {Element} node @param {() => unknown} listener */
export function whenSeen(node, listener) {
  new ResizeObserver(([{ contentRect }]) => {
    const wasSeen = node.hasAttribute("data-seen");
    if (node.toggleAttribute("data-seen", contentRect.width > 0) && !wasSeen) listener();
  }).observe(node);
}

/**
 * An element that says that it waits, or why it failed, until it holds what `build` makes of the answers.
 * @param {string[]} addresses @param {(...answers: any[]) => Node} build
 * @param {{ahead?: boolean}} options With `ahead`, it asks as soon as the page is idle.
 */
export function loadedWhenSeen(addresses, build, { ahead = false } = {}) {
  const node = element("div", {});
  const ask = () => Promise.all(addresses.map((it) => getJson(it)));
  let isAsked = false;
  /** @type {Promise<any[] | null> | undefined} If it failed, the question is asked again. */
  let early;

  async function load() {
    isAsked = true;
    fill(node, element("p", { class: "quiet", role: "status" }, "Asking the workers…"));
    const answers =
      (await early) ??
      (await ask().catch((error) => {
        const again = element("button", { class: "tool", type: "button", onclick: load }, "Try again");
        fill(node, element("p", { class: "notice bad", role: "alert" }, error.message, " ", again));
      }));
    if (answers) fill(node, build(...answers));
  }

  // Safari has no idle callback.
  if (ahead)
    (window.requestIdleCallback ?? setTimeout)(() => {
      if (!isAsked) early = ask().catch(() => null);
    });
  whenSeen(node, () => isAsked || load());
  return node;
}
