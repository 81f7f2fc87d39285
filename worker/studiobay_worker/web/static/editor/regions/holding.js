// The blurs and zooms that hold at the playhead, shown on the picture while it is at rest.

import { element, fill } from "../../shared/dom.js";
import { getJson, pause } from "../../shared/http.js";
import { sentence } from "../../shared/words.js";
import { afterThePicture } from "../timeline/priority.js";
import { place } from "./box.js";

/** @import {Editor} from "../editor.js" */
/** @import {Box} from "./box.js" */

/** @typedef {{tool: string, id: string, box: Box | null}} Region */

const KINDS = ["studiobay_blur", "studiobay_zoom"];
const AT_REST_MS = 150;

/** @param {Editor} editor */
export function holdingRegions(editor) {
  const { player } = editor;
  const layer = element("div", { class: "holding", role: "group", "aria-label": "Blurs and zooms at the playhead" });
  let [shown, asking] = ["", new AbortController()];

  async function update() {
    const { revision, rate, cells, clips } = editor.cut;
    const frame = Math.round(player.time * rate);
    const wanted = player.playing ? "" : `${revision} ${frame}`;
    if (wanted === shown) return;
    shown = wanted;
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    fill(layer);
    if (!wanted || !clips.length || !cells.some(({ kind }) => KINDS.includes(kind))) return;
    await pause(AT_REST_MS);
    await afterThePicture(editor);
    /** @type {Region[]} The player says what is wrong with a frame. */
    const regions = await getJson(editor.address("regions", { revision, frame }), signal).catch(() => []);
    if (signal.aborted) return;
    const each = [...Map.groupBy(regions, ({ tool, id }) => `${tool} ${id}`).values()];
    const outlines = each.map((showings) => element("div", {}, ...showings.map(outlineOf)));
    const chips = each.map(([region], index) => chipFor(editor, region, outlines[index], revision));
    fill(layer, ...outlines, element("div", { class: "chips" }, ...chips));
  }

  player.addEventListener("time", update);
  player.addEventListener("state", update);
  editor.follow("cut", update);
  return layer;
}

/** @param {Region} region */
function outlineOf({ box }) {
  const outline = element("div", { class: "outline", hidden: !box });
  if (box) place(outline, box);
  return outline;
}

/** @param {Editor} editor @param {Region} region @param {HTMLElement} outlines @param {number} seen */
function chipFor(editor, { tool, id }, outlines, seen) {
  const remove = () => editor.call(`remove_${tool}`, { id }, { seen, afterOwn: true });
  const name = id.startsWith(tool) ? sentence(id) : `${sentence(tool)} ${id}`;
  const button = element("button", { "aria-label": `Remove ${name}`, title: "Remove", onclick: remove }, "×");
  const [light, dim] = [() => outlines.classList.add("lit"), () => outlines.classList.remove("lit")];
  const pointedAt = { onpointerenter: light, onfocusin: light, onpointerleave: dim, onfocusout: dim };
  return element("span", { class: "chip", ...pointedAt }, name, button);
}
