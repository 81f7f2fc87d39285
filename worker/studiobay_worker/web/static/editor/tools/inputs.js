// Controls for single values. What cannot be read is sent as it was typed, and the tool says what is wrong with it.

import { element } from "../../shared/dom.js";
import { clock } from "../../shared/words.js";
import { namesAsset, offering, offersFor } from "./offers.js";
import { inPlainWords, isTime, isTimeInTheEpisode, kindsOf } from "./schema.js";

/** @import {Context, Control, Place} from "./schema.js" */

const LONG_TEXTS = ["text", "description", "body", "notes"];

/** @param {Place} place @returns {Control} */
export function checkbox({ label, schema, required, value }) {
  const node = element("input", { type: "checkbox", "aria-label": label, checked: Boolean(value ?? schema.default) });
  return { node, read: () => (required || node.checked !== schema.default ? node.checked : undefined) };
}

/** @param {Place} place @param {unknown[]} choices @returns {Control} */
export function menu({ label, schema, required, value }, choices) {
  const named = (/** @type {unknown} */ it) => (typeof it === "boolean" ? (it ? "Yes" : "No") : inPlainWords(`${it}`));
  const blank = required ? "Choose…" : "default" in schema ? `Default (${named(schema.default)})` : "Not set";
  const options = choices.map((choice) => element("option", { selected: choice === value }, named(choice)));
  const node = element("select", { "aria-label": label }, element("option", {}, blank), ...options);
  if (required && choices.length === 1) node.selectedIndex = 1;
  return { node, read: () => choices[node.selectedIndex - 1] };
}

/** In the browser's own time zone. @param {Place} place @returns {Control} */
export function moment({ label }) {
  const node = element("input", { type: "datetime-local", max: "9999-12-31T23:59", "aria-label": label });
  return { node, read: () => (node.value ? new Date(node.value).toISOString() : undefined) };
}

/** For a value that may be anything. @param {Place} place @returns {Control} */
export function anything({ label, value }) {
  const node = element("input", { "aria-label": label, placeholder: "Text, a number, or JSON" });
  node.value = value === undefined ? "" : JSON.stringify(value);
  return {
    node,
    read() {
      try {
        return JSON.parse(node.value);
      } catch {
        return node.value || undefined;
      }
    },
  };
}

/** Text, a number or a time. @param {Place} place @param {Context} context @returns {Control} */
export function typed(place, context) {
  const { name, label, schema, value } = place;
  const kinds = kindsOf(schema);
  const isNumeric = !isTime(schema) && kinds.some((kind) => ["number", "integer"].includes(kind.type));
  const isText = kinds.every((kind) => kind.type === "string");
  const isLong = isText && LONG_TEXTS.includes(name);
  const input = isLong ? element("textarea", { rows: 2 }) : element("input", { autocomplete: "off" });
  input.ariaLabel = label;
  input.placeholder = placeholderOf(place);
  input.value = String(value ?? "");
  const node = element("div", { class: "beside" }, input);
  if (input instanceof HTMLInputElement) {
    const words = kinds.flatMap((kind) => kind.enum ?? []).map((word) => ({ value: word }));
    node.append(offering(input, () => (isText ? [...words, ...offersFor(name, context)] : words)));
  }
  if (isTimeInTheEpisode(place)) {
    const onclick = () => {
      // Rounded up, so that it stays on the frame that is shown.
      input.value = clock(Math.ceil(context.editor.player.time * 1000 - 1e-3) / 1000, 3).replace(/\.?0+$/, "");
      input.dispatchEvent(new Event("input", { bubbles: true }));
    };
    node.append(element("button", { type: "button", class: "tool", onclick }, "At the playhead"));
  }
  return {
    node,
    read() {
      const text = input.value.trim();
      if (!text) return undefined;
      if (isNumeric) return Number.isFinite(Number(text)) ? Number(text) : text;
      return isLong ? input.value : text;
    },
  };
}

/** @param {Place} place */
function placeholderOf({ name, schema }) {
  if (schema.default !== undefined && schema.default !== "") return `Default: ${schema.default}`;
  if (isTime(schema)) return "Such as 4.5 or 1:30";
  if (namesAsset(name) && schema.type === "string") return "Choose a file of this project, or drop one in first";
  const { minimum, maximum } = kindsOf(schema)[0];
  if (minimum === undefined) return "";
  return maximum === undefined ? `${minimum} or more` : `${minimum} to ${maximum}`;
}
