// A page's calls use the render that it made itself, even where someone else has made a later one of the same cut.

/** @type {string | null} */
let latest = null;

/** @param {string} tool @param {import("../types.js").Reply} reply */
export function noteRender(tool, reply) {
  if (tool === "render" && reply.state === "done") latest = reply.result?.sha256;
}

/** Whether it is certain that `publish` from this page would send that file. @param {string} sha256 */
export function wouldBeSent(sha256) {
  return latest === null || latest === sha256;
}
