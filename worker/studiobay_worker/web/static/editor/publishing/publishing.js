// The Publish panel: the render, the listing, the gates that are open, and what is live.

import { element, fill, find } from "../../shared/dom.js";
import { getJson, retrying } from "../../shared/http.js";
import { sentence } from "../../shared/words.js";
import { notify } from "../notices.js";
import { loadedWhenSeen, whenSeen } from "../tools/loading.js";
import { gateLink } from "../tools/work.js";
import { draftOf, listingForm } from "./listing.js";
import { Rendering } from "./render.js";

/** @import {Output} from "./render.js" */

/** @param {import("../editor.js").Editor} editor */
export function mountPublishing(editor) {
  const panel = find("#publishing", HTMLElement);
  const rendering = new Rendering(editor, () => draftOf(editor).get().title?.trim() || editor.project);
  const form = loadedWhenSeen([editor.address("setup")], (setup) => listingForm(editor, setup, rendering));
  const listing = element("section", {}, element("h2", {}, "The listing"), form);
  const empty = element(
    "p",
    { class: "empty" },
    "There is nothing to publish yet. Put a recording on the timeline first.",
  );
  const [gates, live] = [listSection("Waiting for a yes", gateRow), listSection("Live", publicationRow)];
  let askedAt = -1;

  async function refresh() {
    const { stamp } = editor.status;
    if (panel.hidden || stamp === askedAt) return;
    askedAt = stamp;
    /** @type {Output | void} */
    const output = await retrying(() => getJson(editor.address("publishing"))).catch((it) => notify(it.message, "bad"));
    if (!output || askedAt !== stamp) return;
    rendering.show(output);
    live.show(output.live);
  }

  fill(panel, gates.node, live.node, empty, rendering.node, listing);
  whenSeen(panel, refresh);
  editor.follow("status", () => {
    gates.show(editor.status.gates);
    refresh();
  });
  editor.follow("cut", () => {
    empty.hidden = editor.cut.clips.length > 0;
    rendering.node.hidden = listing.hidden = !empty.hidden;
  });
}

/** It is hidden while it has no items. @template T @param {string} title @param {(item: T) => HTMLElement} rowOf */
function listSection(title, rowOf) {
  const list = element("ul", { class: "publications" });
  const node = element("section", { "aria-label": title, hidden: true }, element("h2", {}, title), list);
  let shown = "";
  return {
    node,
    /** @param {T[]} items */
    show(items) {
      if (shown === JSON.stringify(items)) return;
      shown = JSON.stringify(items);
      node.hidden = !items.length;
      fill(list, ...items.map(rowOf));
    },
  };
}

/** @param {{summary: string, url: string}} gate */
function gateRow({ summary, url }) {
  return element("li", {}, gateLink({ summary: sentence(summary), url }));
}

/** @param {Output["live"][0]} publication */
function publicationRow({ title, channel, visibility, url, notes }) {
  return element(
    "li",
    {},
    element("strong", {}, element("bdi", {}, title || channel)),
    " ",
    element("span", { class: "state live" }, [channel, visibility].filter(Boolean).join(" · ")),
    /^https?:\/\//.test(url)
      ? element("a", { class: "address", href: url, target: "_blank", rel: "noreferrer" }, url)
      : element("code", { class: "address" }, url),
    ...notes.map((note) => element("span", { class: "help" }, note)),
  );
}
