// The player's buttons, keys and messages.

import { element, fill, find } from "../../shared/dom.js";
import { clock } from "../../shared/words.js";

const SPEEDS = [1, 1.5, 2];
const JUMP_S = 5;
const WAITING = { picture: "Drawing the picture…", sound: "Preparing the sound…" };

/** @param {import("../editor.js").Editor} editor */
export function mountTransport(editor) {
  const { player } = editor;
  const toggle = element("button", { id: "play", onclick: () => player.toggle() });
  const time = element("span", { id: "time", role: "timer" });
  const position = element("input", { id: "position", type: "range", step: "any", "aria-label": "Position" });
  const speed = element("button", { class: "tool", title: "Speed" });
  const message = element("p", { id: "screen-message", role: "status" });
  const screen = find("#screen", HTMLElement);
  fill(find("#transport", HTMLElement), toggle, time, position, speed);
  screen.append(message);

  const faster = () => SPEEDS[(SPEEDS.indexOf(player.speed) + 1) % SPEEDS.length];
  const jump = (/** @type {number} */ seconds) => player.seek(player.time + seconds);
  const step = (/** @type {number} */ frames) => {
    player.pause();
    jump(frames / editor.cut.rate);
  };

  function showTime() {
    fill(time, clock(player.time, 1), element("span", { class: "quiet" }, ` / ${clock(editor.cut.seconds, 1)}`));
    position.valueAsNumber = player.time;
    position.ariaValueText = clock(player.time);
  }

  function showState() {
    const isEmpty = !editor.cut.clips.length;
    toggle.ariaLabel = player.playing ? "Pause" : "Play";
    toggle.disabled = position.disabled = speed.disabled = isEmpty;
    speed.textContent = `${player.speed}×`;
    message.textContent = isEmpty
      ? editor.cut.assets.length
        ? "Put a recording on the timeline to see it here."
        : "Drop a recording here to begin."
      : player.problem || (player.waitingFor && WAITING[player.waitingFor]);
    screen.ariaBusy = String(Boolean(player.waitingFor));
  }

  player.addEventListener("time", showTime);
  player.addEventListener("state", showState);
  position.addEventListener("input", () => player.seek(position.valueAsNumber));
  find("#picture", HTMLElement).addEventListener("click", () => player.toggle());
  speed.addEventListener("click", () => player.setSpeed(faster()));
  editor.follow("cut", () => {
    screen.style.setProperty("--shape", String(editor.cut.width / editor.cut.height));
    position.max = String(editor.cut.seconds);
    showTime();
    showState();
  });

  /** @type {[string[], string, () => unknown][]} */
  const shortcuts = [
    [["Space", "K"], "Play or pause", () => player.toggle()],
    [["L"], "Play, and then faster", () => (player.playing ? player.setSpeed(faster()) : player.play())],
    [["J"], `Back ${JUMP_S} seconds`, () => jump(-JUMP_S)],
    [["ArrowLeft"], "Back a frame", () => step(-1)],
    [["ArrowRight"], "Forward a frame", () => step(1)],
    [["Shift+ArrowLeft"], "Back a second", () => jump(-1)],
    [["Shift+ArrowRight"], "Forward a second", () => jump(1)],
    [["Home"], "To the start", () => player.seek(0)],
    [["End"], "To the end", () => player.seek(editor.cut.seconds)],
  ];
  editor.keys.add(...shortcuts.map(([keys, does, run]) => ({ keys, does, run, group: "Player" })));
}
