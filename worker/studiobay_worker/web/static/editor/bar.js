// The top of the page: undo and redo, the list of keys, and your name.

import { element, fill, find } from "../shared/dom.js";
import { givenName, setYourName } from "../shared/name.js";
import { sentence } from "../shared/words.js";

const IS_MAC = navigator.userAgent.includes("Mac");
/** @type {Record<string, string>} */
const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Ctrl: IS_MAC ? "⌘" : "Ctrl" };

/** @param {import("./editor.js").Editor} editor */
export function mountBar(editor) {
  for (const move of /** @type {const} */ (["undo", "redo"])) {
    const button = find(`#${move}`, HTMLButtonElement);
    button.addEventListener("click", () => editor.move(move));
    editor.follow("status", () => {
      const act = move === "undo" ? editor.status.toUndo : editor.status.toRedo;
      button.disabled = !act;
      button.title = act ? `${sentence(move)}: ${act}` : `Nothing to ${move}`;
    });
  }

  const name = find("#your-name", HTMLInputElement);
  name.value = givenName();
  name.addEventListener("input", () => setYourName(name.value));
  name.addEventListener("keydown", ({ key }) => key === "Enter" && name.blur());

  const showKeys = () => showList(editor.keys.all);
  find("#show-keys", HTMLElement).addEventListener("click", showKeys);
  editor.keys.add(
    { keys: ["Ctrl+Z"], does: "Undo", group: "Everywhere", run: ({ repeat }) => repeat || editor.move("undo") },
    {
      keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
      does: "Redo",
      group: "Everywhere",
      run: ({ repeat }) => repeat || editor.move("redo"),
    },
    { keys: ["?"], does: "This list", group: "Everywhere", run: showKeys },
  );
}

/** @param {import("./keys.js").Shortcut[]} shortcuts */
function showList(shortcuts) {
  const key = (/** @type {string} */ name) =>
    element(
      "kbd",
      {},
      name.replace(/\w+/g, (word) => SIGNS[word] ?? word),
    );
  const groups = [...Map.groupBy(shortcuts, ({ group }) => group)].map(([group, members]) => {
    const rows = members.map(({ does, keys }) => element("li", {}, does, element("span", {}, ...keys.map(key))));
    return element("section", {}, element("h3", {}, group), element("ul", {}, ...rows));
  });
  fill(find("#key-groups", HTMLElement), ...groups);
  find("#keys", HTMLDialogElement).showModal();
}
