// Controls for lists, maps and tuples.

import { element } from "../../shared/dom.js";
import { controlFor, noting } from "./fields.js";
import { offering, offersFor } from "./offers.js";
import { isScalar } from "./schema.js";

/** @import {Context, Control, Place, Schema} from "./schema.js" */

/** The maps whose keys are a take's members. */
const BY_MEMBER = ["offsets", "speakers", "cameras"];

/** @param {Place} place @param {Context} context @returns {Control} */
export function list(place, context) {
  const { schema, required } = place;
  const items = schema.items ?? {};
  const given = place.value ?? schema.default ?? [];
  const blanks = isScalar(items) ? Array(Math.max(schema.minItems ?? 0, 1)).fill(undefined) : [];
  const { node, rows } = rowsOf(place.label, given.length ? given : blanks, (value, label) =>
    controlFor({ ...place, label, schema: items, required: true, value }, context),
  );
  return {
    node,
    read(path) {
      /** @type {unknown[]} */
      const values = [];
      for (const row of rows) {
        const value = row.read(`${path}.${values.length}`);
        if (value !== undefined) values.push(value);
      }
      return values.length || required || schema.default?.length ? values : undefined;
    },
  };
}

/** @param {Place} place @param {Schema} values @param {Context} context @returns {Control} */
export function map(place, values, context) {
  const given = Object.entries(place.value ?? place.schema.default ?? {});
  const { node, rows } = rowsOf(place.label, given, (entry, label) => {
    const key = element("input", { "aria-label": `${label}: name`, placeholder: "Name", value: entry?.[0] });
    const names = () => (BY_MEMBER.includes(place.name) ? offersFor("asset", context) : []);
    const inner = { ...place, label: `${label}: value`, schema: values, required: true, value: entry?.[1] };
    const control = controlFor(inner, context);
    const pair = noting(element("div", { class: "beside" }, key, offering(key, names), control.node), control.read);
    return {
      node: pair.node,
      read(path) {
        const [name, value] = [key.value.trim(), pair.read(`${path}.${key.value.trim()}`)];
        return name || value !== undefined ? [name, value ?? null] : undefined;
      },
    };
  });
  return {
    node,
    read(path) {
      const entries = [...rows].map((row) => row.read(path)).filter(Array.isArray);
      for (const row of rows) delete row.node.dataset.path; // It is the pair that has one.
      return entries.length || place.required || given.length ? Object.fromEntries(entries) : undefined;
    },
  };
}

/** @param {Place} place @param {Schema[]} members @param {Context} context @returns {Control} */
export function tuple(place, members, context) {
  const controls = members.map((schema, index) => {
    const label = schema.title ?? `${place.label} ${index + 1}`;
    const value = (place.value ?? place.schema.default)?.[index];
    const { node, read } = controlFor({ name: "", label, schema, required: true, value }, context);
    return noting(element("div", {}, schema.title && element("span", { class: "help" }, label), node), read);
  });
  return {
    node: element("div", { class: "group beside" }, ...controls.map(({ node }) => node)),
    read(path) {
      const values = controls.map(({ read }, index) => read(`${path}.${index}`) ?? null);
      return values.some((value) => value !== null) ? values : undefined;
    },
  };
}

/**
 * Rows that can be added and taken away.
 * @param {string} label @param {any[]} values @param {(value: any, label: string) => Control} make
 */
function rowsOf(label, values, make) {
  /** @type {Set<Control>} */
  const rows = new Set();
  let made = 0;
  const onclick = () => {
    const first = add(undefined).querySelector("input, select, textarea");
    if (first instanceof HTMLElement) first.focus();
  };
  const adder = element("button", { type: "button", class: "tool", "aria-label": `Add to ${label}`, onclick }, "Add");
  const node = element("div", { class: "group" }, adder);

  /** @param {unknown} value */
  function add(value) {
    const name = `${label} ${++made}`;
    const control = make(value, name);
    const remover = element("button", { type: "button", class: "tool", "aria-label": `Remove ${name}` }, "×");
    const row = noting(element("div", { class: "row", role: "group" }, control.node, remover), control.read);
    remover.addEventListener("click", () => {
      rows.delete(row);
      row.node.remove();
      adder.focus();
    });
    rows.add(row);
    adder.before(row.node);
    return row.node;
  }

  for (const value of values) add(value);
  return { node, rows };
}
