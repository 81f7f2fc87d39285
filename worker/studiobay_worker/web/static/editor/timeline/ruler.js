// The times along the top.

import { clock } from "../../shared/words.js";
import { RULER } from "./rows.js";
import { GUTTER } from "./view.js";

/** Seconds between labels, and the ticks that divide them. */
const STEPS = [
  [0.1, 2],
  [0.2, 2],
  [0.5, 5],
  [1, 4],
  [2, 4],
  [5, 5],
  [10, 5],
  [30, 6],
  [60, 4],
  [120, 4],
  [300, 5],
  [600, 5],
  [1800, 6],
  [3600, 4],
  [7200, 4],
  [36_000, 5],
];
const LEAST_PIXELS = 72;

/** @param {import("./brush.js").Brush} brush @param {import("./view.js").View} view */
export function paintRuler(brush, view) {
  const [step, ticks] = STEPS.find(([seconds]) => seconds * view.scale >= LEAST_PIXELS) ?? STEPS[STEPS.length - 1];
  brush.box("card", 0, 0, view.width, RULER);
  brush.box("rule", 0, RULER - 1, view.width, 1);
  for (let tick = Math.max(0, Math.floor(view.time(GUTTER) / step)) * ticks; ; tick++) {
    const time = (tick * step) / ticks;
    const x = view.x(time);
    if (x > view.width) return;
    if (tick % ticks) {
      brush.box("rule", x, RULER - 5, 1, 4);
    } else {
      brush.box("edge", x, RULER - 9, 1, 8);
      brush.text("quiet", clock(time, step < 1 ? 1 : 0), x + 4, RULER / 2 - 1);
    }
  }
}
