// Which part of the episode is in view, and how large. The browser does the scrolling, over an empty element.

import { element } from "../../shared/dom.js";

/** The rows' names are left of this. */
export const GUTTER = 76;
const MARGIN = 12;
const MOST_PIXELS_A_SECOND = 900;
/** Browsers limit an element's size. */
const MOST_PIXELS = 15e6;

/** It fires `change`. */
export class View extends EventTarget {
  /** Pixels a second. */
  scale = 1;
  width = 0;
  height = 0;
  top = 0;

  #seconds = 0;
  /** The scroller's own is rounded, which would make a zoom drift. */
  #left = 0;
  #isFitted = true;
  #extent = element("div", { class: "extent" });
  #scroller;

  /** @param {HTMLElement} scroller */
  constructor(scroller) {
    super();
    this.#scroller = scroller;
    scroller.append(this.#extent);
    scroller.addEventListener("scroll", () => {
      if (Math.abs(scroller.scrollLeft - this.#left) >= 1) this.#left = scroller.scrollLeft;
      this.top = scroller.scrollTop;
      this.dispatchEvent(new Event("change"));
    });
    new ResizeObserver(() => {
      [this.width, this.height] = [scroller.clientWidth, scroller.clientHeight];
      this.#set(this.#isFitted ? this.#fitting : this.scale, this.#left);
    }).observe(scroller);
  }

  /** @param {number} time */
  x(time) {
    return GUTTER + MARGIN + time * this.scale - this.#left;
  }

  /** @param {number} x */
  time(x) {
    return (x - GUTTER - MARGIN + this.#left) / this.scale;
  }

  /** @param {number} time */
  shows(time) {
    return GUTTER <= this.x(time) && this.x(time) <= this.width - MARGIN / 2;
  }

  /** A cut does not change the scale, so that what is left stays where it was. @param {number} seconds @param {number} height */
  hold(seconds, height) {
    const hasGrown = seconds > this.#seconds;
    this.#seconds = seconds;
    this.#extent.style.height = `${height}px`;
    this.#set(this.#isFitted && hasGrown ? this.#fitting : this.scale, this.#left);
  }

  /** @param {number} factor @param {number} x What is there stays there. */
  zoom(factor, x) {
    const largest = Math.min(MOST_PIXELS_A_SECOND, MOST_PIXELS / this.#seconds);
    const scale = Math.max(this.#fitting, Math.min(this.scale * factor, largest));
    this.#isFitted = scale === this.#fitting;
    this.#set(scale, this.#left + this.time(x) * (scale - this.scale));
  }

  fit() {
    this.zoom(0, GUTTER);
  }

  /** @param {number} pixels */
  scroll(pixels) {
    this.#set(this.scale, this.#left + pixels);
  }

  /** @param {number} time @param {number} share How far across the view it is put, if it is out of view. */
  reveal(time, share) {
    if (!this.shows(time)) this.scroll(this.x(time) - GUTTER - MARGIN - share * this.#room);
  }

  get #room() {
    return Math.max(1, this.width - GUTTER - 2 * MARGIN);
  }

  get #fitting() {
    return this.#room / (this.#seconds || 60);
  }

  /** @param {number} scale @param {number} left */
  #set(scale, left) {
    const beyond = Math.max(0, Math.floor(this.#seconds * scale - this.#room));
    this.scale = scale;
    this.#left = Math.max(0, Math.min(left, beyond));
    this.#extent.style.width = `calc(100% + ${beyond}px)`;
    this.#scroller.scrollLeft = this.#left;
    this.dispatchEvent(new Event("change"));
  }
}
