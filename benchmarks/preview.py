"""From a key in the editor to the new picture, on an hour's episode, beside a draft render of ten seconds there.

python -m benchmarks.preview --footage talk.mp4
"""

import argparse
import asyncio
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

from benchmarks.look import CLIPS, CUT, KEPT, PATTERNS, generated, looped, subtitles
from benchmarks.render_rig import step
from studiobay_client import ProductionRequest, StudioBay
from studiobay_worker.embedded.launch import free_ports
from tests.support.bay import PROGRAM, clean_environment

TARGET_S = 1.5
ROUNDS = 7
PLAYED_S = 20
REST_MS = 1000, 5000
"""Between one thing and the next, as a person works."""

SEEK = """seconds => {
  const position = document.querySelector("#position");
  position.valueAsNumber = seconds;
  position.dispatchEvent(new Event("input"));
}"""
TIME_NEXT_KEY = """() => {
  const picture = document.querySelector("#picture"), before = picture.dataset.revision;
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), {capture: true});
  window.took = new Promise((resolve) => new MutationObserver(() => {
    if (picture.dataset.revision !== before) resolve((performance.now() - pressed) / 1000);
  }).observe(picture, {attributes: true}));
}"""
COUNT_STALLS = """async seconds => {
  const screen = document.querySelector("#screen"), picture = document.querySelector("#picture");
  const position = document.querySelector("#position");
  const next = (element, attribute) => new Promise((resolve) =>
    new MutationObserver(resolve).observe(element, {attributeFilter: [attribute]}));
  const first = position.valueAsNumber;
  document.querySelector("#play").click();
  while (position.valueAsNumber < first + 0.2) await next(picture, "data-frame");
  let stalls = 0, wasBusy = false;
  new MutationObserver(() => {
    stalls += screen.ariaBusy === "true" && !wasBusy;
    wasBusy = screen.ariaBusy === "true";
  }).observe(screen, {attributeFilter: ["aria-busy"]});
  await new Promise((wake) => setTimeout(wake, 1000 * seconds));
  return stalls;
}"""


@asynccontextmanager
async def served(home):
    """`studiobay dev`, as a creator runs it. Gives a client and the operator's link."""
    ports = map("--{}={}".format, ("port", "ui-port", "web-port"), free_ports(None, None, None))
    environment = clean_environment(STUDIOBAY_HOME=str(home))
    with (home / "dev.log").open("w") as log:
        dev = await asyncio.create_subprocess_exec(
            PROGRAM, "dev", "--json", *ports, env=environment, stdout=-1, stderr=log
        )
    try:
        addresses = json.loads(await dev.stdout.readuntil(b"}"))
        yield await StudioBay.connect(addresses["temporal"]), addresses["review_page"]
    finally:
        dev.terminate()
        await dev.wait()


@asynccontextmanager
async def episode(footage, home):
    """An hour in 450 clips, with a transcript and burned captions, open in the editor. Nothing is rendered."""
    (inbox := home / "inbox").mkdir(parents=True)
    await asyncio.to_thread(looped, footage, inbox / "talk.mp4")
    (inbox / "talk.srt").write_text(subtitles())
    starts = range(0, CLIPS * (KEPT + CUT), KEPT + CUT)
    steps = [step("ingest", src="inbox/talk.mp4"), step("transcribe", src="inbox/talk.srt")]
    steps += [
        *(step("place_clip", asset="talk", start=at, end=at + KEPT) for at in starts),
        step("captions", burn=True),
    ]
    async with served(home) as (studio, link), async_playwright() as playwright:
        status = await (await studio.start(ProductionRequest(project="p", plan={"steps": steps}))).wait()
        assert status.state == "completed", status
        async with await playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
            tab = await browser.new_page(viewport={"width": 1440, "height": 900})
            tab.set_default_timeout(600_000)
            await tab.goto(link.replace("/?", "/editor?project=p&"))
            await tab.locator("#picture[data-frame]").wait_for()
            yield studio, tab


async def timed(tab, key, chance):
    await tab.wait_for_timeout(chance.uniform(*REST_MS))
    await tab.evaluate(TIME_NEXT_KEY)
    await tab.keyboard.press(key)
    return await tab.evaluate("took")


async def measured(footage, home):
    async with episode(footage, home) as (studio, tab):
        await tab.evaluate(COUNT_STALLS, 0)  # The sound is decoded once for each recording.
        await tab.keyboard.press("Space")
        session, chance, rounds = studio.session("p"), random.Random(1), []
        for _ in range(ROUNDS):
            at = round(chance.uniform(0, CLIPS * KEPT - 60), 1)
            await tab.locator("#timeline [tabindex='0']").first.focus()
            for mark, seconds in ("o", at + 1.5), ("i", at):
                await tab.evaluate(SEEK, seconds)
                await tab.keyboard.press(mark)
            took = [await timed(tab, key, chance) for key in ("Delete", "Control+z", "Control+Shift+z")]
            await tab.wait_for_timeout(REST_MS[1])
            began = time.perf_counter()
            reply = await session.call("render", {"preset": "draft", "start": at, "end": at + 10})
            assert reply.state == "done", reply
            rounds.append((*took, time.perf_counter() - began))
        await tab.evaluate(SEEK, 1234)
        return *zip(*rounds, strict=True), await tab.evaluate(COUNT_STALLS, PLAYED_S)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--footage", type=Path, metavar="FILE", help="a recording, to measure beside the test patterns")
    given, missed = parser.parse_args(), False
    print(
        "| Footage | A cut | The slowest | Undo | Redo | A draft of 10 s | Ratio | Stalls |", "|---" * 8 + "|", sep="\n"
    )
    for name in [*([given.footage.name] if given.footage else []), *PATTERNS]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            footage = generated(*PATTERNS[name], folder / "pattern.mp4") if name in PATTERNS else given.footage
            cuts, undos, redos, peer, stalls = asyncio.run(measured(footage, folder / "home"))
        ratio = statistics.median(a / b for a, b in zip(cuts, peer, strict=True))
        cut, undo, redo, draft = map(statistics.median, (cuts, undos, redos, peer))
        seconds = " | ".join(f"{it:.2f} s" for it in (cut, max(cuts), undo, redo, draft))
        print(f"| {name} | {seconds} | {ratio:.2f} × | {stalls} |", flush=True)
        missed |= max(cut, undo, redo) >= TARGET_S
    sys.exit(missed)


if __name__ == "__main__":
    main()
