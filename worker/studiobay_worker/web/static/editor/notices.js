// Short messages, which screen readers also speak.

import { element, find } from "../shared/dom.js";

const MOST_SHOWN = 3;
const SHOWN_MS = { good: 4000, news: 8000, warn: 15_000, bad: 15_000 };

/** @param {string} text @param {"good" | "news" | "bad" | "warn"} kind */
export function notify(text, kind = "good") {
  const list = find("#notices", HTMLElement);
  const close = element("button", { "aria-label": "Dismiss" }, "×");
  const notice = element("li", { class: `notice ${kind}` }, element("span", { class: "written" }, text), close);
  close.addEventListener("click", () => notice.remove());
  list.append(notice);
  if (list.children.length > MOST_SHOWN) list.children[0].remove();
  setTimeout(() => notice.remove(), SHOWN_MS[kind]);
}
