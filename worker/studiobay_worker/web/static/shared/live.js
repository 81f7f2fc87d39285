// Keeps a page current, or says that it is behind.

import { element, fill, find, prose } from "./dom.js";
import { Refused } from "./http.js";

const EVERY_MS = 1000;
const AFTER_A_REFUSAL_MS = 15_000;
const LATE_MS = 4000;
/** Longer than the server waits for a worker, so that its own reason arrives. */
const GIVE_UP_MS = 30_000;
const NO_ANSWER = "The server does not answer.";

/** Thrown by a `refresh` that has news, but must not put it in the place of what someone is looking at. */
export class Outdated extends Error {}

/**
 * Calls `refresh` every second while the page is seen, and at once when it is returned to.
 * @param {(signal: AbortSignal) => Promise<unknown>} refresh
 */
export async function keepCurrent(refresh) {
  const notice = new BehindNotice();
  let wake = () => {};
  for (const name of ["pageshow", "online", "visibilitychange"]) addEventListener(name, () => wake());
  for (;;) {
    const wait = document.hidden ? EVERY_MS : await attempt(refresh, notice);
    await new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(resolve, wait);
    });
  }
}

/**
 * Gives how long to wait before the next. An answer that is late is still waited for, since it may only be slow.
 * @param {(signal: AbortSignal) => Promise<unknown>} refresh @param {BehindNotice} notice
 */
async function attempt(refresh, notice) {
  const late = setTimeout(() => notice.isShown || notice.show(NO_ANSWER), LATE_MS);
  try {
    await refresh(AbortSignal.timeout(GIVE_UP_MS));
    notice.hide();
  } catch (error) {
    const isExplained = error instanceof Refused || error instanceof Outdated;
    notice.show(isExplained ? error.message : NO_ANSWER, error instanceof Outdated);
    if (error instanceof Refused && !error.isTransient) return AFTER_A_REFUSAL_MS;
  } finally {
    clearTimeout(late);
  }
  return EVERY_MS;
}

class BehindNotice {
  #element = find("#behind", HTMLElement);
  #reason = "";

  get isShown() {
    return !this.#element.hidden;
  }

  /** @param {string} reason Commands are in backticks. @param {boolean} offersNews */
  show(reason, offersNews = false) {
    this.#element.hidden = false;
    if (reason === this.#reason) return; // Or a screen reader would say it every second.
    this.#reason = reason;
    const link = offersNews && element("a", { href: "" }, "Show it as it is now");
    fill(this.#element, element("strong", {}, "This page is behind."), " ", ...prose(reason), " ", link);
  }

  hide() {
    this.#element.hidden = true;
    this.#reason = "";
  }
}
