// Puts the editor's parts on its page.

import { find } from "../shared/dom.js";
import { keepCurrent } from "../shared/live.js";
import { mountActivity } from "./activity.js";
import { mountBar } from "./bar.js";
import { Editor } from "./editor.js";
import { mountHistory } from "./history/history.js";
import { mountTransport } from "./player/transport.js";
import { mountPublishing } from "./publishing/publishing.js";
import { mountRecordings } from "./recordings/recordings.js";
import { mountRegions } from "./regions/regions.js";
import { mountTabs } from "./tabs.js";
import { mountTimeline } from "./timeline/timeline.js";
import { mountTools } from "./tools/tools.js";
import { mountTranscript } from "./transcript/transcript.js";

const project = String(find("#editor", HTMLElement).dataset.project);
/** @type {Editor} */
const editor = await new Promise((resolve) => {
  /** @type {Editor | undefined} */
  let opened;
  keepCurrent(async (signal) => {
    if (opened) return opened.refresh(signal);
    opened = await Editor.open(project, signal);
    resolve(opened);
  });
});

mountTransport(editor);
mountBar(editor);
mountActivity(editor);
mountHistory(editor);
mountRegions(editor, mountTimeline(editor));
mountTranscript(editor);
mountRecordings(editor);
mountTools(editor);
mountPublishing(editor);
mountTabs(editor);
