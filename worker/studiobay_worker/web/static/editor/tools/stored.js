// What this browser keeps of one project across a reload.

/**
 * @template T @param {import("../editor.js").Editor} editor @param {string} what @param {T} otherwise
 * @returns {{get: () => T, set: (value: T) => void}}
 */
export function stored(editor, what, otherwise) {
  const key = `studiobay-${what}/${editor.project}`;
  return {
    get: () => JSON.parse(localStorage.getItem(key) ?? "null") ?? otherwise,
    set: (value) => localStorage.setItem(key, JSON.stringify(value)),
  };
}
