// What a call gave back.

import { element } from "../../shared/dom.js";
import { counted, sentence } from "../../shared/words.js";
import { problemNotice } from "./problems.js";
import { inPlainWords } from "./schema.js";
import { gateAddress, gateLink } from "./work.js";

/** @import {Editor} from "../editor.js" */

const MOST_ITEMS = 200;

/** @param {Editor} editor @param {import("./catalogue.js").Tool} tool @param {import("../types.js").Reply} reply */
export function resultOf(editor, tool, reply) {
  if (reply.state === "waiting") {
    const link = gateLink({ summary: sentence(reply.summary), url: gateAddress(editor, reply) });
    return [element("p", { class: "notice warn" }, "This needs a yes before it happens."), link];
  }
  const { warnings, ...result } = reply.result ?? {};
  const file = tool.name === "export" && reply.entry && editor.address("publishing/exported", { entry: reply.entry });
  const isWanted = !file && tool.effect !== "edit" && tool.effect !== "derive";
  const details = element("summary", {}, "Details");
  return [
    element("p", { class: "notice good written" }, sentence(reply.summary)),
    file ? element("p", {}, element("a", { class: "button", href: file, download: true }, "Download")) : null,
    ...(Array.isArray(warnings) ? warnings : []).map((it) => problemNotice({ message: sentence(`${it}`) }, "warn")),
    ...[...new Set(picturesIn(result))].map((name, index) => {
      const src = editor.address("tools/picture", { file: name });
      const picture = element("img", { src, alt: `Picture ${index + 1} of the result` });
      return element("a", { href: src, target: "_blank", class: "picture" }, picture);
    }),
    Object.keys(result).length > 0 && element("details", { open: isWanted }, details, shown(result)),
  ];
}

/** @param {any} value @returns {string[]} */
function picturesIn(value) {
  if (isPicture(value)) return [value.sha256 + value.suffix];
  return value && typeof value === "object" ? Object.values(value).flatMap(picturesIn) : [];
}

/** @param {any} value */
function isPicture(value) {
  return typeof value?.sha256 === "string" && [".jpg", ".png"].includes(value.suffix);
}

/** @param {any} value @returns {HTMLElement | string} */
function shown(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (value === null || typeof value !== "object") return String(value ?? "None");
  if (Array.isArray(value)) {
    if (value.every((item) => typeof item === "number")) return value.join(", ") || "None";
    const items = value.slice(0, MOST_ITEMS).map((item) => element("li", {}, shown(item)));
    const more = value.length > MOST_ITEMS && `And ${counted(value.length - MOST_ITEMS, "more item")}.`;
    return element("ol", {}, ...items, more && element("li", { class: "quiet" }, more));
  }
  const facts = Object.entries(value).filter(([, inner]) => inner !== null && inner !== "" && !isPicture(inner));
  const rows = facts.flatMap(([name, it]) => [element("dt", {}, inPlainWords(name)), element("dd", {}, shown(it))]);
  return element("dl", { class: "facts" }, ...rows);
}
