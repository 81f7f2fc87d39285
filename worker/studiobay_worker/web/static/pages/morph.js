// Makes a part of the page like a newer copy of it, and keeps the nodes that both have. So a video plays on, and the
// focus, the scroll, what is typed and what is unfolded all stay. What has `data-kept` is neither changed nor removed.

import { fileOf } from "./documents.js";

const NAMED = "[id], [name]:not([type=hidden]), a[href], option";
const USERS_OWN = "[data-kept], video, audio, textarea, input:not([type=hidden])";

/** @param {Node} old @param {Node} fresh It is taken apart. */
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
  } else if (!old.matches(USERS_OWN)) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh);
  }
}

/** @param {Element} old @param {Element} fresh */
function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // One with the same `src` but for its signature has loaded that file already.
    if (name === "open" || (name === "src" && fileOf(value)) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/** @param {Element} old @param {Element} fresh */
function morphChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  const partners = pair([...old.childNodes], wanted);
  const staying = new Set(partners.values());
  for (const child of [...old.childNodes]) if (!staying.has(child) && !isKept(child)) child.remove();
  let cursor = old.firstChild;
  for (const child of wanted) {
    const partner = partners.get(child);
    while (cursor && !staying.has(cursor)) cursor = cursor.nextSibling;
    // To move a node takes its focus away and stops its video, so the others are moved around it.
    if (partner && (partner === cursor || isInUse(partner))) cursor = partner.nextSibling;
    else old.insertBefore(partner ?? child, cursor);
    if (partner) morph(partner, child);
  }
}

/**
 * The old node for each fresh one: the only one with a name in common, or else the next of its kind.
 * @param {ChildNode[]} old @param {ChildNode[]} fresh
 */
function pair(old, fresh) {
  /** @type {Map<ChildNode, ChildNode>} */
  const partners = new Map();
  const free = new Set(old);
  const oldByName = byUniqueName(old);
  for (const [name, node] of byUniqueName(fresh)) {
    const partner = oldByName.get(name);
    if (node && partner && !partners.has(node) && free.delete(partner)) partners.set(node, partner);
  }
  const byKind = Map.groupBy([...free].reverse(), kindOf);
  for (const node of fresh) {
    const partner = !partners.has(node) && byKind.get(kindOf(node))?.pop();
    if (partner) partners.set(node, partner);
  }
  return partners;
}

/** Each id, field and link in the nodes, with the node that has it, or null if several do. @param {ChildNode[]} nodes */
function byUniqueName(nodes) {
  /** @type {Map<string, ChildNode | null>} */
  const found = new Map();
  for (const node of nodes) {
    if (!(node instanceof Element)) continue;
    for (const it of [node, ...node.querySelectorAll(NAMED)].filter((it) => it.matches(NAMED))) {
      const name = `${kindOf(node)} ${it.id || ["name", "href", "value"].map((key) => it.getAttribute(key)).find(Boolean)}`;
      found.set(name, found.has(name) && found.get(name) !== node ? null : node);
    }
  }
  return found;
}

/** Only nodes of one kind can become each other. @param {Node} node */
function kindOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const traits = [node.id, node.getAttribute("name"), fileOf(node.getAttribute("src")), isKept(node) && !node.id];
  return [node.nodeName, ...traits].join();
}

/** @param {Node} node */
function isKept(node) {
  return node instanceof Element && node.hasAttribute("data-kept");
}

/** @param {Node} node */
function isInUse(node) {
  if (!(node instanceof Element)) return false;
  return node.contains(document.activeElement) || node.matches("video, audio, :has(video, audio)");
}
