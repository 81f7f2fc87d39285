// Comforts only: every page and form works without this, though a file's link then lasts only its few minutes.

const video = document.querySelector("video, audio");
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));
const parsed = async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html");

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
  keepPlayable();
  video.addEventListener("timeupdate", showPosition);
  document.addEventListener("click", seek);
  document.addEventListener("click", openRenewed);
  document.addEventListener("keydown", steer);
}

// Outwaits a lost network, and a page that is being restarted.
async function ask(address, options) {
  for (;;) {
    const answer = await fetch(address, options).catch(() => null);
    if (answer && answer.status < 500) return answer;
    await pause(3000);
  }
}

// A link to a file lasts minutes. The page, loaded again, has a new one for each file that may still be seen.
async function renewed(address) {
  const fileOf = (link) => new URL(link, location).searchParams.get("file");
  const shown = (await parsed(await ask(location.href))).querySelectorAll("[src^='media?']");
  return [...shown].map((element) => element.getAttribute("src")).find((link) => fileOf(link) === fileOf(address));
}

async function openRenewed(event) {
  const link = event.target.closest("a[href^='media?']:not([data-seek], [data-renewed])");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  link.setAttribute("href", (await renewed(link.href)) ?? link.getAttribute("href"));
  link.toggleAttribute("data-renewed");
  link.click();
  link.toggleAttribute("data-renewed");
}

// When the player's link stops working, it goes on from the same place with a new one.
function keepPlayable() {
  let playing = !video.paused; // An error pauses it too.
  let next = null; // Asked for in a link's last minute, so that the change is quick.
  video.addEventListener("play", () => (playing = true));
  video.addEventListener("pause", () => (playing &&= Boolean(video.error)));
  video.addEventListener("timeupdate", () => {
    const expires = parseInt(new URL(video.src).searchParams.get("token"));
    if (playing && Date.now() / 1000 > expires - 60) next ??= renewed(video.src);
  });
  video.addEventListener("error", recover);
  if (video.error) recover();

  async function recover() {
    const { currentTime, playbackRate, error, src } = video;
    const cutOff = error.code === MediaError.MEDIA_ERR_NETWORK;
    let source = cutOff && (await next);
    if (!source) {
      const answer = await ask(src, { headers: { Range: "bytes=0-0" }, redirect: "manual", cache: "no-store" });
      source = (cutOff || answer.status === 403) && (await renewed(src));
      if (!source) return explain(answer);
    }
    next = null;
    Object.assign(video, { src: source, currentTime, playbackRate });
    if (playing) video.play().catch(() => {});
  }
}

async function explain(answer) {
  const notice = document.getElementById("unplayable");
  const reason = answer.status >= 400 && (await parsed(answer)).querySelector(".notice");
  if (reason) notice.textContent = reason.textContent;
  notice.hidden = false;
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
    await pause(phase().startsWith("waiting") ? 5000 : 1000);
    if (document.hidden) continue;
    const answer = await fetch(holder.dataset.follow).catch(() => null);
    if (answer?.status === 403) return;
    if (answer?.ok) holder.innerHTML = await answer.text();
  }
  location.reload();
}

for (const holder of document.querySelectorAll("[data-follow]")) if (holder.dataset.follow) follow(holder);
