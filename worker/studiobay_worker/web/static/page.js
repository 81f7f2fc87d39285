// Comforts only: every page and form works without this.

const video = document.querySelector("video");

// The operator's token is in a cookie by now, and must not travel with a copied address. Nor is a notice for twice.
for (const { dataset } of document.querySelectorAll("[data-forget]")) {
  const address = new URL(location);
  address.searchParams.delete(dataset.forget);
  history.replaceState(null, "", address);
}

if (document.querySelector("[data-reload-on-return]")) {
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  document.addEventListener("visibilitychange", () => document.hidden || location.reload());
}

if (video) {
  const explain = () => (document.getElementById("unplayable").hidden = !video.error);
  video.addEventListener("error", explain);
  explain();
  video.addEventListener("timeupdate", showPosition);
  document.addEventListener("click", seek);
  document.addEventListener("keydown", steer);
}

function seek(event) {
  const target = event.target.closest("[data-seek]");
  if (!target) return;
  event.preventDefault();
  video.currentTime = Number(target.dataset.seek);
  video.scrollIntoView({ block: "nearest" });
}

function steer(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  if (event.key === "k") video.paused ? video.play() : video.pause();
  if (event.key === "j") video.currentTime -= 10;
  if (event.key === "l") video.currentTime += 10;
}

function showPosition() {
  const chapters = [...document.querySelectorAll(".chapters a")];
  const current = chapters.findLast((chapter) => Number(chapter.dataset.seek) <= video.currentTime + 0.01);
  for (const chapter of chapters) chapter.ariaCurrent = chapter === current ? "true" : null;
  for (const playhead of document.querySelectorAll(".playhead")) {
    const x = `${(100 * video.currentTime) / playhead.closest(".timeline").dataset.seconds}%`;
    playhead.setAttribute("x1", x);
    playhead.setAttribute("x2", x);
  }
}

// A second click would be answered with "that did not count", about a decision that did.
for (const form of document.querySelectorAll("form[method=post]")) {
  form.addEventListener("submit", (event) => (form.ariaBusy ? event.preventDefault() : (form.ariaBusy = "true")));
  addEventListener("pageshow", () => (form.ariaBusy = null));
}

// Keeps a run's graph current. When the run stops or goes on, the rest of the page is out of date too.
async function follow(holder) {
  const phase = () => Object.values(holder.querySelector(".graph").dataset).join();
  const loadedIn = phase();
  const isBusy = () => (video && !video.paused) || document.activeElement.matches("input, select");
  while (phase() === loadedIn || isBusy()) {
    await new Promise((wake) => setTimeout(wake, phase().startsWith("waiting") ? 5000 : 1000));
    if (document.hidden) continue;
    const answer = await fetch(holder.dataset.follow).catch(() => null);
    if (answer?.status === 403) return;
    if (answer?.ok) holder.innerHTML = await answer.text();
  }
  location.reload();
}

for (const holder of document.querySelectorAll("[data-follow]")) if (holder.dataset.follow) follow(holder);
