"""The render after a ten-second blur or zoom, as a whole `studiobay` command, beside one ffmpeg command.

python -m benchmarks.regions --footage talk.mp4
"""

import argparse
import statistics
import sys
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.render import CLIPS, GAP, report, source_of
from benchmarks.render_rig import RENDER, dev, one_command, placed, step, timed

TARGET = 20
SECONDS = 10
BOXES = {"blur": [0.3, 0.4, 0.25, 0.1], "zoom": [0.25, 0.25, 0.4, 0.4]}
FIRST_CLIP = {"blur": 1, "zoom": 2}
PLACES = (0.1, 0.24, 0.37, 0.5, 0.64)
"""How far into a clip. Ten seconds touch two chunks, or three."""


def drawn_by_ffmpeg(at):
    """Only the blur. It costs the command next to nothing, and `zoompan` on every frame would flatter us."""
    during = f"enable='between(t,{at},{at + SECONDS})'"
    return f"split[all][part];[part]crop=320:72:384:288,boxblur=12:{during}[box];[all][box]overlay=384:288:{during}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10, help="the episode's length (default: 10)")
    parser.add_argument("--footage", type=Path, metavar="FILE", help="a recording (default: a moving test pattern)")
    given = parser.parse_args()
    length = round(given.minutes * 60 / CLIPS)
    cuts = [(start, start + length) for start in range(GAP, CLIPS * (length + GAP), length + GAP)]
    times, render = {tool: [] for tool in BOXES}, step("render", **RENDER)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = source_of(given.footage, cuts[-1][1] + GAP, folder)
        lean = {"drawn": drawn_by_ffmpeg(length), "levelled": "volume=3dB"}
        baseline, _ = timed(lambda: one_command(source, cuts, folder / "one-command.mp4", **lean))
        report("One ffmpeg command", baseline)
        with dev(folder / "home") as home:
            home.run(step("ingest", src=str(source)), *placed(cuts), render)
            for tool, box in BOXES.items():
                for clip, share in zip(count(FIRST_CLIP[tool], 2), PLACES):
                    start = round(cuts[clip][0] + share * length, 2)
                    home.run(step(tool, asset="source", box=box, start=start, end=start + SECONDS))
                    times[tool].append(timed(home.run, render)[0])
                    report(tool, times[tool][-1])

    print("| Case | Median | Slowest | Against the ffmpeg command | Target |\n|---|---|---|---|---|")
    print(f"| One ffmpeg command | {baseline:.1f} s | | 1 × | |")
    medians = {tool: statistics.median(seconds) for tool, seconds in times.items()}
    for tool, median in medians.items():
        print(
            f"| After a {tool} | {median:.1f} s | {max(times[tool]):.1f} s | {baseline / median:.1f} × | {TARGET} × |"
        )
    sys.exit(baseline / max(medians.values()) < TARGET)


if __name__ == "__main__":
    main()
