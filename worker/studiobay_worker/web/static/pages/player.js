// Keys, chapters and the timeline move the player, and follow it.

import { takesText } from "../shared/dom.js";
import { playerIn } from "./documents.js";

/** It listens on the document, since an update can bring a player or take it away. */
export function steerPlayer() {
  document.addEventListener("timeupdate", showPosition, true);
  document.addEventListener("updated", showPosition);
  document.addEventListener("click", seek);
  document.addEventListener("keydown", steer);
}

/** @param {MouseEvent} event */
function seek(event) {
  const player = playerIn(document);
  const target = event.target instanceof Element && event.target.closest("[data-seek]");
  if (!player || !target) return;
  event.preventDefault();
  player.currentTime = timeOf(target);
  player.scrollIntoView({ block: "nearest" });
}

/** @param {KeyboardEvent} event */
function steer(event) {
  const player = playerIn(document);
  if (!player || event.ctrlKey || event.metaKey || event.altKey || takesText(event.target)) return;
  if (event.key === "k") player.paused ? player.play() : player.pause();
  if (event.key === "j") player.currentTime -= 10;
  if (event.key === "l") player.currentTime += 10;
}

function showPosition() {
  const time = playerIn(document)?.currentTime;
  if (time === undefined) return;
  const chapters = [...document.querySelectorAll(".chapters a")];
  const current = chapters.findLast((chapter) => timeOf(chapter) <= time + 0.01);
  for (const chapter of chapters) chapter.ariaCurrent = chapter === current ? "true" : null;
  const seconds = Number(document.querySelector(".timeline")?.getAttribute("data-seconds"));
  for (const playhead of document.querySelectorAll(".playhead")) {
    for (const end of ["x1", "x2"]) playhead.setAttribute(end, `${(100 * time) / seconds}%`);
  }
}

/** @param {Element} target */
function timeOf(target) {
  return Number(target.getAttribute("data-seek"));
}
