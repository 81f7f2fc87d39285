// Forms that change something.

import { givenName } from "../shared/name.js";

/** At a gate, for someone who has given it in the editor. */
export function offerName() {
  const field = document.getElementById("by");
  if (field instanceof HTMLInputElement) field.value ||= givenName();
}

/** A second click would be answered with "that did not count", about a decision that did. */
export function submitOnce() {
  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !(form instanceof HTMLFormElement) || !form.matches("[method=post]")) return;
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  });
  addEventListener("pageshow", () => {
    for (const form of document.forms) form.ariaBusy = null;
  });
}

export function isSubmitting() {
  return document.querySelector("form[aria-busy]") !== null;
}
