// What others do in the project, as they do it.

import { find } from "../shared/dom.js";
import { counted } from "../shared/words.js";
import { notify } from "./notices.js";

/** @param {import("./editor.js").Editor} editor */
export function mountActivity(editor) {
  const line = find("#activity", HTMLElement);
  let before = editor.status;

  editor.follow("status", () => {
    const { recent, revision, gates, halted, holder, work } = editor.status;
    const news = recent.filter(({ seq, run }) => seq > before.stamp && !editor.isOwn(run));
    const closed = before.gates.filter(({ url }) => revision > before.revision && !gates.some((it) => it.url === url));
    for (const { summary } of closed)
      notify(`This edit closed the gate to ${summary}. Go to it again from Publish.`, "warn");
    before = editor.status;
    for (const [by, acts] of Map.groupBy(news, (act) => act.by)) {
      const earlier = acts.length > 1 ? `, after ${counted(acts.length - 1, "other change")}` : "";
      notify(`${by}: ${acts.at(-1)?.text}${earlier}`, "news");
    }
    const working = work.map(
      ({ tool, fraction }) => `${tool.replaceAll("_", " ")}${fraction ? ` ${Math.round(100 * fraction)}%` : "…"}`,
    );
    const isHeldByOther = holder && !editor.isOwn(holder) && !work.length;
    line.textContent = halted ?? (isHeldByOther ? `${holder} is editing` : working.join(", "));
    line.classList.toggle("bad", Boolean(halted));
  });
}
