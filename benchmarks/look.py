"""Four moments of an hour's episode through a session, beside four plain ffmpeg seeks in its recording.

python -m benchmarks.look --footage talk.mp4
"""

import argparse
import asyncio
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.render_rig import FFMPEG, probe, run, step
from studiobay.base.media import pictures_in
from studiobay_worker.logs import start_logging
from tests.support.bay import opened
from tests.support.temporal_server import TemporalServer

TARGET_S = 2
ROUNDS = 7
CLIPS, KEPT, CUT = 450, 8, 1
SECONDS = CLIPS * (KEPT + CUT)
SAID = "so the next thing that we do is open the settings and look at what it costs"
PATTERNS = {"720p, a keyframe every 2 s": ("1280x720", 60, "2M"), "1080p, every 8.3 s": ("1920x1080", 250, "4M")}


def generated(size, keyframes, bitrate, to):
    picture = ("-f", "lavfi", "-i", f"testsrc2=s={size}:r=30", "-f", "lavfi", "-i", "anoisesrc=c=pink:seed=1")
    run(*FFMPEG, *picture, "-t", 25, "-preset", "veryfast", "-g", keyframes, "-b:v", bitrate, to)
    return to


def looped(footage, to):
    if not {"video", "audio"} <= probe(footage).keys():
        sys.exit(f"{footage} needs both picture and sound.")
    inputs = ("-stream_loop", -1, "-an", "-i", footage, "-stream_loop", -1, "-vn", "-i", footage)
    run(*FFMPEG, *inputs, "-map", "0:v:0", "-map", "1:a:0", "-t", SECONDS, "-c", "copy", to)
    return to


def subtitles():
    """About 170 words a minute."""

    def stamp(second):
        return time.strftime("%H:%M:%S,000", time.gmtime(second))

    return "".join(f"{at}\n{stamp(at)} --> {stamp(at + 6)}\n{SAID}.\n\n" for at in range(0, SECONDS, 6))


def seeks(source, times, folder):
    """One after another, each with all the cores."""
    for at in times:
        run(*FFMPEG, "-ss", at, "-i", source, "-frames:v", 1, "-vf", "scale=1280:-2", "-q:v", 4, folder / "still.jpg")


async def measured(footage, folder, address):
    """The seconds of each case in each round. No moment is looked at twice, and nothing has been rendered."""
    async with opened(folder, address) as bay:
        start_logging(bay.settings.redactor(), folder / "worker.log")
        (inbox := folder / "inbox").mkdir(exist_ok=True)
        source = await asyncio.to_thread(looped, footage, inbox / "talk.mp4")
        (inbox / "talk.srt").write_text(subtitles())
        await bay.edit(step("ingest", src="inbox/talk.mp4"), step("transcribe", src="inbox/talk.srt"))
        session, chance, rounds = bay.client.session("p"), random.Random(1), []

        async def call(tool, **args):
            reply = await session.call(tool, args)
            assert reply.state == "done", reply
            return reply.result

        for start in range(0, SECONDS, KEPT + CUT):
            await call("place_clip", asset="talk", start=start, end=start + KEPT)
        await call("captions", burn=True)
        for _ in range(ROUNDS):
            times = [round(chance.uniform(0, CLIPS * KEPT), 2) for _ in range(4)]
            began = time.perf_counter()
            moments = await call("look", at=times)
            looked = time.perf_counter()
            await asyncio.to_thread(seeks, source, [it["source_at"] for it in moments["moments"]], folder)
            sought = time.perf_counter()
            strip = await call("look", at=chance.uniform(0, CLIPS * KEPT), cut=True)
            rounds.append((looked - began, sought - looked, time.perf_counter() - sought))
            assert (len(pictures_in(moments)), len(pictures_in(strip))) == (4, 1)
    return zip(*rounds, strict=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--footage", type=Path, metavar="FILE", help="a recording, to measure beside the test patterns")
    given, missed = parser.parse_args(), False
    print("| Footage | Four moments | The first time | ffmpeg | Ratio | A cut's strip |\n|---|---|---|---|---|---|")
    for name in [*([given.footage.name] if given.footage else []), *PATTERNS]:
        with tempfile.TemporaryDirectory() as scratch, TemporalServer((folder := Path(scratch)) / "server") as server:
            footage = generated(*PATTERNS[name], folder / "pattern.mp4") if name in PATTERNS else given.footage
            ours, peer, strips = asyncio.run(measured(footage, folder / "home", server.address))
        four, ratio = statistics.median(ours), statistics.median(a / b for a, b in zip(ours, peer, strict=True))
        row = f"{four:.2f} s | {ours[0]:.2f} s | {statistics.median(peer):.2f} s | {ratio:.2f} ×"
        print(f"| {name} | {row} | {statistics.median(strips):.2f} s |", flush=True)
        missed |= four >= TARGET_S
    sys.exit(missed)


if __name__ == "__main__":
    main()
