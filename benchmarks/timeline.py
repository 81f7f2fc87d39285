"""The timeline's frame times while it scrolls and zooms: an hour in 3,000 clips, beside the same hour in three.

python -m benchmarks.timeline
"""

import argparse
import asyncio
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.async_api import async_playwright

from studiobay_worker.logs import start_logging
from studiobay_worker.web.server import listen, open_site, serving_page
from tests.support import footage
from tests.support.bay import opened, step
from tests.support.temporal_server import TemporalServer

CLIPS = 3000
KEPT, PERIOD = 1.2, 1.5
"""Seconds of sound, and from one sound to the next."""
HOUR = CLIPS * KEPT
TITLES = 40
TARGET = 2
ROUNDS = 3
FRAMES = 120

# The seconds in view at the start, and what the wheel does on each frame.
CASES = {
    "Scrolling, 30 s in view": (30, "scroll"),
    "Scrolling, 100 s in view": (100, "scroll"),
    "Scrolling, 5 min in view": (300, "scroll"),
    "Scrolling, 30 min in view": (1800, "scroll"),
    "Zooming, from the hour to 30 s and back": (HOUR, "zoom"),
}

WHEEL = """(change) => {
  const surface = document.querySelector("#timeline .surface"), {left, width} = surface.getBoundingClientRect();
  surface.dispatchEvent(new WheelEvent("wheel", {clientX: left + width / 2, cancelable: true, ...change}));
}"""
ZOOM = f"""(factor) => {{
  for (let step = 0; step < 20; step++) ({WHEEL})({{ctrlKey: true, deltaY: -5 * Math.log(factor)}});
}}"""
MOVE = f"""async ([how, frames]) => {{
  const times = [];
  for (let frame = 0; frame < frames; frame++) {{
    const sign = frame < frames / 2 ? 1 : -1;
    ({WHEEL})(how === "zoom" ? {{ctrlKey: true, deltaY: -8 * sign}} : {{deltaY: 10 * sign}});
    times.push(await new Promise(requestAnimationFrame));
  }}
  return times.slice(1).map((time, frame) => time - times[frame]);
}}"""


def recording(folder):
    wave = f"{footage.TONE}*lt(mod(t,{PERIOD}),{KEPT})*(0.65+0.35*sin(9*t))"
    picture = footage.video(folder / "picture.mp4", 20 * PERIOD, size="320x180", rate=10, sound=None)
    sound = footage.sound(folder / "sound.wav", 20 * PERIOD, wave, ("-ar", 8000))
    looped = (part for file in (picture, sound) for part in ("-stream_loop", -1, "-i", file))
    footage.ffmpeg(*looped, "-t", CLIPS * PERIOD, "-c", "copy", folder / "talk.mov")


async def make_projects(bay):
    (inbox := bay.home / "inbox").mkdir(exist_ok=True)
    await asyncio.to_thread(recording, inbox)
    cuts = {
        "many": [step("assemble"), step("silence_cut", min_silence=0.2, margin=0, threshold_db=-40)],
        "few": [step("place_clip", asset="talk", start=n * HOUR / 3, end=(n + 1) * HOUR / 3) for n in range(3)],
    }
    titles = [step("add_title", text=f"Title {n}", at=n * HOUR / TITLES) for n in range(TITLES)]
    blur = step("blur", asset="talk", box=[0.1, 0.1, 0.3, 0.3])
    for project, steps in cuts.items():
        await bay.edit(step("ingest", src="inbox/talk.mov"), *steps, *titles, blur, project=project)
    assert abs(len((await bay.client.show("many")).clips) - CLIPS) < 5
    return list(cuts)


async def settled(tab):
    """Until it has asked for no frame or waveform for a while."""
    waiting, asked = set(), [0]

    def note(request):
        if "/frame?" in request.url or "/waveform?" in request.url:
            waiting.add(request)
            asked[0] += 1

    listeners = {"request": note, "requestfinished": lambda it: waiting.discard(it)}
    listeners["requestfailed"] = listeners["requestfinished"]
    for event, listener in listeners.items():
        tab.on(event, listener)
    before = None
    while waiting or before != asked[0]:
        before = asked[0]
        await tab.wait_for_timeout(2000)
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)


async def moved(tab, in_view, how):
    """Milliseconds: of the page's own thread for each frame, and from each frame to the next."""
    devtools = await tab.context.new_cdp_session(tab)
    await devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    async def busy():
        metrics = (await devtools.send("Performance.getMetrics"))["metrics"]
        return next(it["value"] for it in metrics if it["name"] == "TaskDuration")

    await tab.bring_to_front()
    await tab.keyboard.press("Shift+Z")
    await tab.evaluate(ZOOM, HOUR / in_view)
    await settled(tab)
    before = await busy()
    intervals = await tab.evaluate(MOVE, [how, FRAMES])
    return 1000 * (await busy() - before) / FRAMES, intervals


async def measured(folder, address, density):
    with listen("127.0.0.1", 0) as listener:
        async with (
            opened(folder, address, f'web_url = "http://127.0.0.1:{listener.getsockname()[1]}"') as bay,
            serving_page(open_site(bay.settings, bay.client), listener) as link,
            async_playwright() as playwright,
            await playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        ):
            start_logging(bay.settings.redactor(), folder / "worker.log")
            tabs = []
            for project in await make_projects(bay):
                tab = await browser.new_page(viewport={"width": 1440, "height": 900}, device_scale_factor=density)
                async with tab.expect_response(lambda it: "/waveform?" in it.url and it.status == 200, timeout=600_000):
                    await tab.goto(link.replace("/?", f"/editor?project={project}&"))
                tabs.append(tab)
            return {
                case: [[await moved(tab, *movement) for tab in tabs] for _ in range(ROUNDS)]
                for case, movement in CASES.items()
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--density", type=float, default=1, help="the screen's pixels for each of CSS (default: 1)")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, TemporalServer((folder := Path(scratch)) / "server") as server:
        results = asyncio.run(measured(folder / "home", server.address, given.density))
    print("| Case | Work a frame, 3,000 clips | 3 clips | Ratio | Between frames, median | 95th percentile | 3 clips |")
    print("|---" * 7 + "|")
    ratios = []
    for case, rounds in results.items():
        many, few = (statistics.median(it[side][0] for it in rounds) for side in (0, 1))
        ratios.append(statistics.median(one[0] / other[0] for one, other in rounds))
        ours, theirs = (statistics.quantiles([ms for it in rounds for ms in it[side][1]], n=20) for side in (0, 1))
        between = " | ".join(f"{ms:.1f} ms" for ms in (ours[9], ours[18], theirs[18]))
        print(f"| {case} | {many:.1f} ms | {few:.1f} ms | {ratios[-1]:.2f} × | {between} |")
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
