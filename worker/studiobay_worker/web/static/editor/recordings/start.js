// Making an episode of the recordings: by hand, from a template, or from a request in words.

import { element } from "../../shared/dom.js";
import { post, randomKey, retrying } from "../../shared/http.js";
import { problemNotice, problemsOf, showProblems } from "../tools/problems.js";
import { workList } from "../tools/work.js";
import { radios, whichRecordings } from "./choices.js";
import { templateChooser } from "./templates.js";

/** @import {Editor} from "../editor.js" */
/** @import {Problem} from "../../shared/http.js" */
/** @import {Asset} from "../types.js" */

const TOGETHER = {
  no: ["No, one after another", "They play in the order of the list."],
  yes: ["Yes, at the same time", "Cameras, screens or microphones. They are lined up by their sound."],
};
const WAYS = {
  hand: ["By hand", "They go on the timeline, whole."],
  template: ["From a template", "A first cut, ready to publish."],
  request: ["From a request", "Say what you want, in words."],
};
const EXISTING = {
  append: ["Add to it", "They go after what is there."],
  replace: ["Start over", "Its edits and all other recordings are taken out. Undo brings them back."],
};

/**
 * @param {Editor} editor @param {import("../tools/loading.js").Setup} setup
 * @param {import("./arrivals.js").Arrivals} arrivals @param {(run: string) => void} started
 */
export function startForm(editor, setup, arrivals, started) {
  const which = whichRecordings(editor);
  const together = radios("Were they recorded together?", TOGETHER);
  const way = radios("How do you want to start?", WAYS, "hand");
  const existing = radios("This project has an episode already", EXISTING, "append");
  const template = templateChooser(editor, setup);
  const wish = element("textarea", { id: "request", rows: 3, maxlength: 10_000 });
  wish.placeholder = "Cut the pauses and the ums, add captions, and keep it under ten minutes.";
  const request = setup.model_problem
    ? element("div", { class: "field" }, problemNotice(setup.model_problem, "warn"))
    : element("div", { class: "field" }, element("label", { for: wish.id }, "What should be made?"), wish);
  request.querySelector(".problem")?.classList.remove("problem"); // It stays when a form's problems are cleared.
  const button = element("button", { class: "primary" });
  const outcome = element("div", { class: "outcome" });

  function arrange() {
    const [assets, how] = [which.read(), way.read()];
    together.node.hidden = assets.filter(({ kind }) => kind !== "still").length < 2;
    existing.node.hidden = how === "hand" || !editor.cut.clips.length;
    template.node.hidden = how !== "template";
    template.suggest(assets.some(({ kind }) => kind === "video") ? "lesson" : "podcast");
    request.hidden = how !== "request";
    button.disabled = arrivals.isBusy || (how === "request" && Boolean(setup.model_problem));
    button.textContent = arrivals.isBusy ? "Waiting for the files…" : how === "hand" ? "Put on the timeline" : "Start";
  }

  /** @returns {Promise<Problem[]>} */
  async function start() {
    const [assets, how] = [which.read(), way.read()];
    if (!assets.length) return [{ message: "Choose at least one recording." }];
    if (!together.node.hidden && !together.read()) return [{ message: "Say whether they were recorded together." }];
    const isTake = !together.node.hidden && together.read() === "yes";
    if (how === "hand") return byHand(editor, assets, isTake);
    const words = wish.value.trim();
    if (how === "request" && !words) return [{ message: "Say what should be made." }];
    const plan =
      how === "template"
        ? { ...template.read(), together: isTake }
        : { request: isTake ? `${words}\n\nThe recordings ran at the same time: sync them into one take.` : words };
    const sent = {
      ...plan,
      key: randomKey(),
      expected_revision: editor.cut.revision,
      assets: assets.map(({ name }) => name),
      existing: existing.node.hidden ? undefined : existing.read(),
    };
    try {
      started((await (await retrying(() => post(editor.address("run"), sent))).json()).run);
      return [];
    } catch (error) {
      return problemsOf(error);
    }
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    showProblems(form, outcome, []);
    showProblems(form, outcome, await start());
    form.ariaBusy = null;
  }

  const form = element(
    "form",
    { "aria-label": "Start an episode", onsubmit, onchange: arrange },
    ...[which, together, way, template].map(({ node }) => node),
    request,
    existing.node,
    element("div", { class: "buttons in-view" }, button),
    workList(editor, ({ tool }) => tool === "sync" && "Lining up the recordings"),
    outcome,
  );
  editor.follow("cut", arrange);
  arrivals.addEventListener("change", arrange);
  return form;
}

/** @param {Editor} editor @param {Asset[]} assets @param {boolean} isTake @returns {Promise<Problem[]>} */
async function byHand(editor, assets, isTake) {
  const options = { seen: editor.cut.revision, afterOwn: true, quiet: true };
  let placed = assets.map(({ name }) => name);
  if (isTake) {
    const members = assets.filter(({ kind }) => kind !== "still").map(({ name }) => name);
    const isOfThem = (/** @type {Asset} */ it) => `${it.members.toSorted()}` === `${members.toSorted()}`;
    const held = editor.cut.assets.find(isOfThem)?.name;
    const name = held ?? freeName(editor.cut.assets);
    const reply = held ? null : await editor.call("sync", { assets: members, name, arrange: true }, options);
    if (reply && reply.state !== "done") return reply.problems;
    placed = [name, ...placed.filter((other) => !members.includes(other))];
  }
  for (const asset of placed) {
    const reply = await editor.call("place_clip", { asset }, options);
    if (reply.state !== "done") return reply.problems;
  }
  editor.show("transcript");
  return [];
}

/** `sync` would make anew a take that has the name. @param {Asset[]} assets */
function freeName(assets) {
  for (let number = 1; ; number++) {
    const name = number > 1 ? `take${number}` : "take";
    if (!assets.some((asset) => asset.name === name)) return name;
  }
}
