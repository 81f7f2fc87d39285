// The project's recordings.

import { element, fill } from "../../shared/dom.js";
import { sentence } from "../../shared/words.js";

/** @import {Editor} from "../editor.js" */
/** @import {Asset, Cut} from "../types.js" */

/** The names of those on the timeline, with a take's members. @param {Cut} cut */
export function placedIn({ assets, clips }) {
  const placed = new Set(clips.map(({ asset }) => asset));
  return new Set(assets.filter(({ name }) => placed.has(name)).flatMap(({ name, members }) => [name, ...members]));
}

/** The kinds of cell that play an asset beside the clips. */
const PLAYING = ["music", "narration", "overlay"];

/** The videos and sounds that the episode does not play. @param {Cut} cut */
export function unusedIn(cut) {
  const played = cut.cells.filter(({ kind }) => PLAYING.includes(kind)).map(({ value }) => value.asset);
  const used = new Set([...placedIn(cut), ...played]);
  return cut.assets.filter(({ name, kind }) => !used.has(name) && kind !== "still");
}

/** @param {Editor} editor */
export function recordingList(editor) {
  const list = element("ul", { class: "recording-list" });
  const node = element("section", {}, element("h2", {}, "In this project"), list);
  let shown = "";

  /** @param {Asset} asset @param {boolean} isPlaced */
  function row({ name, kind, members, summary }, isPlaced) {
    const onclick = () => editor.call("place_clip", { asset: name }, { seen: editor.cut.revision, afterOwn: true });
    const label = isPlaced ? "Add again" : "Add to timeline";
    return element(
      "li",
      {},
      element("span", { class: `kind ${kind}` }, sentence(members.length ? "take" : kind)),
      element("div", {}, element("bdi", {}, name), element("span", { class: "help" }, summary)),
      isPlaced && element("span", { class: "state completed" }, "on the timeline"),
      element("button", { class: "tool", "data-asset": name, "aria-label": `${label}: ${name}`, onclick }, label),
    );
  }

  editor.follow("cut", () => {
    const [{ assets }, placed] = [editor.cut, placedIn(editor.cut)];
    const now = JSON.stringify([assets, [...placed]]);
    if (now === shown) return;
    shown = now;
    const focused = list.querySelector(":focus")?.getAttribute("data-asset");
    fill(list, ...assets.map((asset) => row(asset, placed.has(asset.name))));
    [...list.querySelectorAll("button")].find(({ dataset }) => dataset.asset === focused)?.focus();
    node.hidden = !assets.length;
  });
  return node;
}
