// Puts each problem beside the field that it names.

import { element, prose } from "../../shared/dom.js";
import { Refused } from "../../shared/http.js";

/** @import {Problem} from "../../shared/http.js" */

/** @param {unknown} error @returns {Problem[]} */
export function problemsOf(error) {
  return error instanceof Refused ? error.problems : [{ message: String(error) }];
}

/** @param {Problem} problem @param {string} tone */
export function problemNotice({ message, hint }, tone = "bad") {
  const advice = element("span", { class: "quiet" }, ...prose(hint ?? ""));
  return element("p", { class: `notice problem ${tone}`, role: "alert" }, ...prose(message), " ", advice);
}

/**
 * In place of any earlier ones. A field is an element whose `data-path` is its argument's, such as `chapters.0.at`.
 * @param {HTMLElement} form @param {HTMLElement} rest Where those go that name no field. @param {Problem[]} problems
 */
export function showProblems(form, rest, problems) {
  for (const old of form.querySelectorAll(".problem")) old.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
  for (const problem of problems) {
    const field = fieldNamedIn(form, problem.message);
    if (!field) {
      rest.append(problemNotice(problem));
      continue;
    }
    // The field's own label and help say the rest.
    const message = problem.message.replace(/^`[^`]+`: /, "").replace(/^`[^`]+` is missing/, "This is needed");
    const isHelp = [...form.querySelectorAll(".help")].some(
      (it) => it.textContent === problem.hint?.replaceAll("`", ""),
    );
    field.append(problemNotice({ message, hint: isHelp || problem.hint === "Add it." ? "" : problem.hint }));
    field.querySelector("input, select, textarea")?.setAttribute("aria-invalid", "true");
    field.closest("details")?.setAttribute("open", "");
  }
  const first = form.querySelector("[aria-invalid]");
  if (first instanceof HTMLElement) first.focus();
  form.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
}

/** By its path, by what was typed in it, or as in “the title”. @param {HTMLElement} form @param {string} message */
function fieldNamedIn(form, message) {
  const fields = [...form.querySelectorAll("[data-path]")];
  for (const [, named] of message.matchAll(/`([^`]+)`/g)) {
    const holding = fields.filter((field) => `${named}.`.startsWith(`${field.getAttribute("data-path")}.`));
    const typed = [...form.querySelectorAll("input")].filter(({ value }) => value.trim() === named);
    const found = holding.at(-1) ?? (typed.length === 1 && typed[0].closest("[data-path]"));
    if (found) return found;
  }
  const spoken = [...message.matchAll(/\b(?:the|of) (?=(\w+))/gi)].map(([, word]) => word);
  const meant = fields.filter((field) => spoken.includes(String(field.getAttribute("data-path"))));
  return meant.length === 1 ? meant[0] : undefined;
}
