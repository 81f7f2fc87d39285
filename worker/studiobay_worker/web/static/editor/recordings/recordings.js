// The Recordings panel: bringing files in, and making an episode of them.

import { element, fill, find } from "../../shared/dom.js";
import { loadedWhenSeen } from "../tools/loading.js";
import { Arrivals } from "./arrivals.js";
import { fileChooser, takeDrops } from "./drop.js";
import { recordingList, unusedIn } from "./list.js";
import { runCard } from "./run.js";
import { startForm } from "./start.js";

/** @param {import("../editor.js").Editor} editor */
export function mountRecordings(editor) {
  const arrivals = new Arrivals(editor);
  const run = runCard(editor);

  /** @param {File[]} files */
  function take(files) {
    editor.show("recordings");
    arrivals.add(files);
    arrivals.node.scrollIntoView({ block: "nearest" });
  }

  const invitation = element(
    "div",
    { class: "invitation" },
    element(
      "div",
      {},
      element("strong", {}, "Drop recordings anywhere"),
      element("span", { class: "help" }, "Video, sound or pictures, up to 200 GiB each."),
    ),
    ...fileChooser({}, "Choose files", true, take),
  );
  const form = loadedWhenSeen([editor.address("setup")], (setup) => startForm(editor, setup, arrivals, run.follow));
  const heading = element("h2", {});
  const start = element("details", {}, element("summary", {}, heading), form);
  let wasWanted = false;

  function arrange() {
    const { assets, clips } = editor.cut;
    const isWanted = !clips.length || unusedIn(editor.cut).length > 0;
    if (isWanted !== wasWanted) start.open = wasWanted = isWanted;
    start.hidden = !assets.length;
    heading.textContent = clips.length ? "Add to the episode, or start over" : "Start an episode";
    invitation.classList.toggle("first", !assets.length && !arrivals.isBusy);
  }

  editor.follow("cut", arrange);
  arrivals.addEventListener("change", arrange);
  fill(find("#recordings", HTMLElement), invitation, arrivals.node, run.node, start, recordingList(editor));
  takeDrops(document.body, take);
}
