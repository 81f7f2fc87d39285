// A box on the picture that is drawn, moved and resized by pointer or by keys.

import { element } from "../../shared/dom.js";

/** @typedef {[number, number, number, number]} Box Left, top, width and height, as shares of the picture. */

const SMALLEST = 0.01;
const KEY_STEP = 0.01;
const HELP = "Arrows move it, and with Shift they resize it. Enter applies it, and Escape gives it up.";
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {HTMLElement} shown @param {Box} box */
export function place(shown, box) {
  const [left, top, width, height] = box.map((share) => `${share * 100}%`);
  Object.assign(shown.style, { left, top, width, height });
}

/** It fires `change`. */
export class DrawnBox extends EventTarget {
  /** @type {Box} */
  box = [0, 0, 1, 1];

  #said = element("span", { class: "unseen", role: "status" });
  #corners = [0, 1, 2, 3].map(() => element("span", { class: "corner" }));

  constructor() {
    super();
    const named = { role: "application", "aria-label": "Box on the picture", "aria-description": HELP };
    this.handle = element("div", { class: "drawn", tabindex: 0, ...named }, ...this.#corners);
    this.sheet = element("div", { class: "drawing", hidden: true }, this.handle, this.#said);
    this.sheet.addEventListener("pointerdown", (event) => this.#press(event));
    this.handle.addEventListener("keydown", (event) => this.#key(event));
  }

  /** It starts in the middle, for whoever uses keys. Until it is touched, a drag across it draws anew. */
  open() {
    this.sheet.hidden = false;
    this.#set([0.3, 0.3, 0.4, 0.4]);
    this.sheet.classList.add("untouched");
    this.handle.focus();
  }

  close() {
    this.sheet.hidden = true;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button) return;
    event.preventDefault();
    this.handle.focus();
    const [[left, top, width, height], from] = [this.box, this.#point(event)];
    const corner = this.#corners.indexOf(/** @type {HTMLElement} */ (event.target));
    const isMove = event.target === this.handle && !this.sheet.classList.contains("untouched");
    const fixed = corner < 0 ? from : [corner % 2 ? left : left + width, corner > 1 ? top : top + height];
    const ended = new AbortController();
    const follow = (/** @type {PointerEvent} */ moved) => {
      const [x, y] = this.#point(moved);
      if (isMove) this.#set([left + x - from[0], top + y - from[1], width, height]);
      else this.#set([Math.min(x, fixed[0]), Math.min(y, fixed[1]), Math.abs(x - fixed[0]), Math.abs(y - fixed[1])]);
    };
    this.sheet.setPointerCapture(event.pointerId);
    this.sheet.addEventListener("pointermove", follow, { signal: ended.signal });
    this.sheet.addEventListener("lostpointercapture", () => ended.abort(), { once: true });
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (!(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [[left, top, width, height], [x, y]] = [this.box, ARROWS[event.key].map((sign) => sign * KEY_STEP)];
    this.#set(event.shiftKey ? [left, top, width + x, height + y] : [left + x, top + y, width, height]);
    const [across, down, wide, high] = this.box.map((share) => `${Math.round(share * 100)}%`);
    this.#said.textContent = `${across} from the left, ${down} from the top, ${wide} wide, ${high} high`;
  }

  /** @param {Box} box */
  #set([left, top, wide, high]) {
    const [width, height] = [within(wide, SMALLEST, 1), within(high, SMALLEST, 1)];
    this.box = [within(left, 0, 1 - width), within(top, 0, 1 - height), width, height];
    this.sheet.classList.remove("untouched");
    place(this.handle, this.box);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {PointerEvent} event */
  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.sheet.getBoundingClientRect();
    return [within((clientX - left) / width, 0, 1), within((clientY - top) / height, 0, 1)];
  }
}

/** @param {number} value @param {number} least @param {number} most */
function within(value, least, most) {
  return Math.max(least, Math.min(value, most));
}
