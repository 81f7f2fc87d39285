// What a form needs to know of a JSON Schema.

import { sentence } from "../../shared/words.js";

/** @typedef {Record<string, any>} Schema */

/**
 * @typedef {object} Place One value of a form.
 * @property {string} name The argument's, which its items share.
 * @property {string} label
 * @property {Schema} schema
 * @property {boolean} required
 * @property {string} [about] Its description, or that of the list that it is in.
 * @property {any} [value] What it holds at first.
 */

/**
 * @typedef {object} Context
 * @property {import("../editor.js").Editor} editor
 * @property {import("./loading.js").Setup} setup
 * @property {Schema} root
 * @property {string[]} files The arguments that take one.
 */

/**
 * @typedef {object} Control
 * @property {HTMLElement} node
 * @property {(path: string) => unknown} read Undefined if it is left out. It notes the path, for problems to find.
 */

/** @type {Record<string, string>} */
const WORDS = {
  src: "file",
  asset: "recording",
  assets: "recordings",
  db: "(dB)",
  crf: "quality (CRF)",
  min: "shortest",
  max: "longest",
  aac: "AAC",
};

/** @param {string} name */
export function inPlainWords(name) {
  const words = name.split("_").map((word) => (Object.hasOwn(WORDS, word) ? WORDS[word] : word));
  return sentence(words.join(" "));
}

/** Its description, in the form's own words for true and false. @param {Schema} schema @returns {string | undefined} */
export function helpOf({ type, description }) {
  return type === "boolean" ? description?.replace(/\btrue\b/gi, "“Yes”").replace(/\bfalse\b/gi, "“No”") : description;
}

/** @param {Schema | boolean} schema @param {Schema} root @returns {Schema} */
export function resolved(schema, root) {
  if (typeof schema === "boolean") return {};
  const { $ref, ...rest } = schema;
  return $ref ? { ...root.$defs?.[$ref.split("/").at(-1)], ...rest } : schema;
}

/** Itself, or each of its alternatives. @param {Schema} schema @returns {Schema[]} */
export function kindsOf(schema) {
  return schema.anyOf ? schema.anyOf.flatMap(kindsOf) : [schema];
}

/** @param {Schema} schema */
export function isScalar(schema) {
  return kindsOf(schema).every((kind) => kind.enum || ["string", "number", "integer"].includes(kind.type));
}

/** A number of seconds, or any text. @param {Schema} schema */
export function isTime(schema) {
  const kinds = kindsOf(schema);
  return kinds.some((kind) => kind.type === "number") && kinds.some((kind) => kind.type === "string" && !kind.enum);
}

/** @param {Place} place */
export function isTimeInTheEpisode({ name, schema, about = "" }) {
  return isTime(schema) && (/\btimes? in the episode\b/i.test(about) || (name === "at" && !/source/i.test(about)));
}

/** The schema of a map's values, if it is one. @param {Schema} schema @returns {Schema | undefined} */
export function valuesOf(schema) {
  if (schema.type !== "object" || schema.properties) return undefined;
  const values = Object.values(schema.patternProperties ?? {})[0] ?? schema.additionalProperties;
  return typeof values === "object" ? values : {};
}
