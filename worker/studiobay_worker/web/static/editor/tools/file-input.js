// An argument that names a file: one that is dropped or chosen here, or a path that the workers can read.

import { element } from "../../shared/dom.js";
import { fileChooser, takeDrops } from "../recordings/drop.js";
import { upload } from "../recordings/upload.js";
import { problemNotice } from "./problems.js";
import { progressRow } from "./work.js";

/** @import {Context, Control, Place} from "./schema.js" */

/** @param {Place} place @param {Context} context @returns {Control} */
export function fileInput({ label, schema, value }, { editor }) {
  const placeholder = schema.default ? `Default: ${schema.default}` : "Drop a file here";
  const input = element("input", { "aria-label": label, placeholder, value, autocomplete: "off" });
  let sending = new AbortController();
  let sent = { name: "", src: "" };
  const row = progressRow("Cancel", () => sending.abort());

  /** @param {File[]} files */
  async function take([file]) {
    sending.abort();
    const own = new AbortController();
    sending = own;
    node.querySelector(".problem")?.remove();
    node.append(row.node);
    input.setCustomValidity(`Wait until ${file.name} has arrived.`);
    try {
      const src = await upload(editor, file, own.signal, (fraction, note) => row.show(file.name, fraction, note));
      sent = { name: file.name, src };
      input.value = file.name;
    } catch (error) {
      if (!own.signal.aborted && error instanceof Error) node.append(problemNotice(error));
    }
    if (sending !== own) return;
    row.node.remove();
    input.setCustomValidity("");
  }

  const chooser = fileChooser({ class: "tool" }, "Choose a file", false, take);
  const node = element("div", { class: "takes-file" }, element("div", { class: "beside" }, input, ...chooser));
  takeDrops(node, take);
  return { node, read: () => (sent.src && input.value === sent.name ? sent.src : input.value.trim() || undefined) };
}
