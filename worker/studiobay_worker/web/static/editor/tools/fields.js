// A form's fields, made from a JSON Schema.

import { element, fill, prose } from "../../shared/dom.js";
import { randomKey } from "../../shared/http.js";
import { fileInput } from "./file-input.js";
import { anything, checkbox, menu, moment, typed } from "./inputs.js";
import { list, map, tuple } from "./rows.js";
import { helpOf, inPlainWords, isScalar, kindsOf, resolved, valuesOf } from "./schema.js";

/** @import {Context, Control, Place, Schema} from "./schema.js" */

/** @type {Record<string, string>} */
const TYPES = { array: "a list", string: "text", boolean: "yes or no", object: "named values" };
const BOX = ["Left", "Top", "Width", "Height"].map((title) => ({ title, type: "number", minimum: 0, maximum: 1 }));

/**
 * An object's, with those that are required first.
 * @param {Schema} schema @param {Context} context @param {Record<string, any>} values
 * @returns {{node: HTMLElement, read: (path?: string) => Record<string, unknown>}}
 */
export function fieldsOf(schema, context, values = {}) {
  const places = Object.entries(schema.properties ?? {}).map(([name, property]) => {
    const own = resolved(property, context.root);
    const required = Boolean(schema.required?.includes(name));
    return { name, label: inPlainWords(name), schema: own, required, about: helpOf(own), value: values[name] };
  });
  places.sort((one, other) => Number(other.required) - Number(one.required));
  const own = schema === context.root ? context : { ...context, files: [] };
  const fields = places.map((place) => ({ name: place.name, ...labelled(place, own) }));
  return {
    node: element("div", { class: "fields" }, ...fields.map(({ node }) => node)),
    read: (path) =>
      Object.fromEntries(
        fields
          .map(({ name, read }) => [name, read(path ? `${path}.${name}` : name)])
          .filter(([, value]) => value !== undefined),
      ),
  };
}

/** @param {Place} place @param {Context} context @returns {Control} */
function labelled(place, context) {
  const { node: inner, read } = controlFor(place, context);
  const id = `field-${randomKey()}`;
  const help = place.about && element("p", { class: "help", id: `${id}-help` }, ...prose(place.about));
  const caption = [place.label, place.required && element("span", { class: "quiet" }, " (required)")];
  const selector = "input:not([type=file]), select, textarea";
  const input = inner.matches(".group") ? null : inner.matches(selector) ? inner : inner.querySelector(selector);
  const node = input
    ? element("div", { class: "field" }, element("label", { for: id }, ...caption), inner, help)
    : element("fieldset", { class: "field" }, element("legend", {}, ...caption), help, inner);
  (input ?? node).id = id;
  if (help) (input ?? node).setAttribute("aria-describedby", help.id);
  if (input && place.required) input.ariaRequired = "true";
  return noting(node, read);
}

/** @param {HTMLElement} node @param {Control["read"]} read @returns {Control} */
export function noting(node, read) {
  return {
    node,
    read(path) {
      node.dataset.path = path;
      return read(path);
    },
  };
}

/** @param {Place} given @param {Context} context @returns {Control} */
export function controlFor(given, context) {
  const place = { ...given, schema: resolved(given.schema, context.root) };
  const { name, schema, required } = place;
  const kinds = kindsOf(schema);
  const choices = kinds.flatMap((kind) => kind.enum ?? []);
  const values = valuesOf(schema);
  if (context.files.includes(name) && schema.type === "string") return fileInput(place, context);
  if (kinds.every((kind) => kind.enum)) return menu(place, choices);
  if (schema.type === "boolean") return required || "default" in schema ? checkbox(place) : menu(place, [true, false]);
  if (schema.format === "date-time") return moment(place);
  if (isScalar(schema)) return typed(place, context);
  if (schema.anyOf) return oneOf(place, context);
  if (schema.prefixItems) return tuple(place, schema.prefixItems, context);
  if (name === "box" && schema.items?.type === "number") return tuple(place, BOX, context);
  if (schema.type === "array") return list(place, context);
  if (values) return map(place, values, context);
  return schema.properties ? nested(place, context) : anything(place);
}

/** One that is optional is made only when asked for, which also ends a schema that holds itself.
 * @param {Place} place @param {Context} context @returns {Control} */
function nested({ label, schema, required, value }, context) {
  const node = element("div", { class: "group" });
  /** @type {Control | null} */
  let fields = null;
  const onclick = () => show(!fields);
  const button = required ? null : element("button", { type: "button", class: "tool", onclick });

  /** @param {boolean} isGiven */
  function show(isGiven) {
    fields?.node.remove();
    fields = isGiven ? fieldsOf(schema, context, value ?? schema.default) : null;
    if (fields) node.prepend(fields.node);
    if (button) button.textContent = `${isGiven ? "Leave out" : "Set"} ${label.toLowerCase()}`;
  }

  fill(node, button);
  show(required || value != null);
  return { node, read: (path) => fields?.read(path) };
}

/** @param {Place} place @param {Context} context @returns {Control} */
function oneOf(place, context) {
  const kinds = kindsOf(place.schema).map((kind) => resolved(kind, context.root));
  const names = kinds.map(nameOfKind);
  const { node: chooser, read: chosen } = menu({ ...place, schema: {}, label: `Kind of ${place.label}` }, names);
  const node = element("div", { class: "group" }, chooser);
  /** @type {Control | undefined} */
  let control;
  chooser.addEventListener("change", () => {
    control?.node.remove();
    const schema = kinds[names.indexOf(String(chosen("")))];
    control = schema && controlFor({ ...place, schema, required: true, value: undefined }, context);
    if (control) node.append(control.node);
  });
  return { node, read: (path) => control?.read(path) };
}

/** By its tag, or else by its fields or its type. @param {Schema} kind @param {number} index */
function nameOfKind(kind, index) {
  const tag = Object.values(kind.properties ?? {}).find((field) => field.enum?.length === 1)?.enum[0];
  return String(
    tag ?? `${index + 1}. ${Object.keys(kind.properties ?? {}).join(", ") || TYPES[kind.type] || kind.type || "any"}`,
  );
}
