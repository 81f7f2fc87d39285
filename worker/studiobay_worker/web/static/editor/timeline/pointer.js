// The mouse, the pen and the wheel on the timeline.

import { hasForm, openFormOf } from "../tools/opening.js";
import { markRange, move, scrub, trim } from "./drags.js";
import { barsIn, RULER } from "./rows.js";
import { GUTTER } from "./view.js";

/** @import {Editor} from "../editor.js" */
/** @import {Drag} from "./drags.js" */
/** @import {Model} from "./model.js" */
/** @import {Bar, Edge} from "./types.js" */
/** @import {View} from "./view.js" */

const EDGE_PIXELS = 7;
/** A press that moves less is a click. */
const STILL_PIXELS = 4;
const SCROLLING_PIXELS = 10;

export class Pointer {
  /** @type {{drag: Drag, click?: () => void, from: number, x: number, hasMoved: boolean} | null} */
  #held = null;
  /** Between two fingers. */
  #spread = 0;
  #editor;
  #surface;
  #view;
  #model;

  /** @param {Editor} editor @param {HTMLElement} surface @param {View} view @param {Model} model */
  constructor(editor, surface, view, model) {
    this.#editor = editor;
    this.#surface = surface;
    this.#view = view;
    this.#model = model;
    surface.addEventListener("pointerdown", (event) => this.#press(event));
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", () => this.#release());
    surface.addEventListener("pointercancel", () => this.giveUp());
    surface.addEventListener("dblclick", (event) => {
      const { x, y } = this.#place(event);
      openFormOf(editor, this.#under(x, y).bar);
    });
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    for (const name of /** @type {const} */ (["touchstart", "touchmove"])) {
      surface.addEventListener(name, (event) => this.#pinch(event), { passive: true });
    }
  }

  get isDragging() {
    return this.#held !== null;
  }

  /** Whether there was a drag. */
  giveUp() {
    const held = this.#held;
    if (!held) return false;
    this.#held = null;
    held.drag.giveUp?.();
    this.#model.propose(null);
    return true;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const [editor, view, model, { x, y }] = [this.#editor, this.#view, this.#model, this.#place(event)];
    if (event.button || this.#held || x < GUTTER || x > view.width || y > view.height) return;
    const [time, { bar, edge }] = [view.time(x), this.#under(x, y)];
    const seek = () => editor.player.seek(time);
    const hold = (/** @type {Drag} */ drag, /** @type {(() => void) | undefined} */ click = undefined) => {
      this.#held = { drag, click, from: x, x, hasMoved: false };
      this.#surface.setPointerCapture(event.pointerId);
    };
    if (event.shiftKey) return hold(markRange(model, time));
    if (y > RULER) {
      model.mark(null, null);
      model.select(bar, edge);
    }
    if (bar?.clip && edge) return hold(trim(editor, model, view, bar.clip, edge, time));
    if (bar?.clip) return hold(move(editor, model, bar.clip, time), seek);
    if (bar) return editor.player.seek(bar.kind === "chapter" ? bar.at : time);
    hold(scrub(editor));
    seek();
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [held, { x, y }] = [this.#held, this.#place(event)];
    if (!held) {
      const { bar, edge } = this.#under(x, y);
      this.#surface.dataset.over = y < RULER ? "ruler" : edge ? "edge" : bar ? "bar" : "";
      this.#surface.title = bar && !bar.clip ? bar.label + (hasForm(bar) ? "\nDouble-click to edit" : "") : "";
      return;
    }
    held.x = x;
    if (!held.hasMoved && Math.abs(x - held.from) >= STILL_PIXELS) {
      held.hasMoved = true;
      this.#scrollAtTheSides();
    }
    if (held.hasMoved) held.drag.to(this.#view.time(x));
  }

  async #release() {
    const held = this.#held;
    if (!held) return;
    this.#held = null;
    if (!held.hasMoved) held.click?.();
    // It stays as it was dropped until the edit is there.
    const { proposal } = this.#model;
    await held.drag.end?.();
    if (this.#model.proposal === proposal) this.#model.propose(null);
  }

  async #scrollAtTheSides() {
    const view = this.#view;
    for (const held = this.#held; held && held === this.#held; await new Promise(requestAnimationFrame)) {
      const beyond = held.x - Math.max(GUTTER, Math.min(held.x, view.width - SCROLLING_PIXELS));
      if (!beyond) continue;
      view.scroll(Math.max(-40, Math.min(beyond, 40)));
      held.drag.to(view.time(held.x));
    }
  }

  /** A pinch on a trackpad comes as Ctrl and the wheel. @param {WheelEvent} event */
  #wheel(event) {
    const down = event.deltaY * (event.deltaMode ? 16 : 1);
    const hasRowsOutOfView = this.#model.height > this.#view.height;
    if (event.ctrlKey || event.metaKey) {
      this.#view.zoom(Math.exp(-Math.max(-30, Math.min(down, 30)) / 100), this.#place(event).x);
    } else if (!hasRowsOutOfView && Math.abs(down) > Math.abs(event.deltaX)) {
      this.#view.scroll(down);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {TouchEvent} event */
  #pinch({ type, touches }) {
    if (touches.length !== 2) return;
    this.giveUp();
    const [one, other] = [this.#place(touches[0]), this.#place(touches[1])];
    const spread = Math.max(1, Math.hypot(one.x - other.x, one.y - other.y));
    if (type === "touchmove" && this.#spread) this.#view.zoom(spread / this.#spread, (one.x + other.x) / 2);
    this.#spread = spread;
  }

  /** @param {number} x @param {number} y @returns {{bar: Bar | null, edge: Edge | null}} */
  #under(x, y) {
    const [view, down] = [this.#view, y + this.#view.top];
    const lane = this.#model.rows
      .flatMap(({ lanes }) => lanes)
      .find((it) => it.top <= down && down < it.top + it.height);
    if (!lane || y < RULER || x < GUTTER) return { bar: null, edge: null };
    const bar = barsIn(lane, view.time(x), view.time(x)).at(-1) ?? barsIn(lane, view.time(x - 3), view.time(x + 3))[0];
    if (!bar?.clip) return { bar: bar ?? null, edge: null };
    const [left, right] = [view.x(bar.at), view.x(bar.until)];
    const reach = right - left < EDGE_PIXELS ? -Infinity : Math.min(EDGE_PIXELS, (right - left) / 3);
    return { bar, edge: x - left < reach ? "start" : right - x < reach ? "end" : null };
  }

  /** @param {MouseEvent | Touch} event */
  #place({ clientX, clientY }) {
    const { left, top } = this.#surface.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }
}
