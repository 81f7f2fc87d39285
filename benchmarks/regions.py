"""The render after a ten-second blur or zoom, as a whole `studiobay` command, beside one ffmpeg command.

python -m benchmarks.regions --footage talk.mp4
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.render import CLIPS, GAP, report, source_of
from benchmarks.render_rig import RENDER, dev, one_command, placed, step, timed

TARGET = 20
PEER = "One ffmpeg command"
SECONDS = 10
BOXES = {"blur": [0.3, 0.4, 0.25, 0.1], "zoom": [0.25, 0.25, 0.4, 0.4]}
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
    rounds, render = [], step("render", **RENDER)
    with tempfile.TemporaryDirectory() as scratch, dev((folder := Path(scratch)) / "home") as home:
        source = source_of(given.footage, cuts[-1][1] + GAP, folder)
        lean = {"drawn": drawn_by_ffmpeg(length), "levelled": "volume=3dB"}
        home.run(step("ingest", src=str(source)), *placed(cuts), render)
        # A shared machine's speed drifts, so each render is held against the command that ran next to it.
        for number, share in enumerate(PLACES):
            times = {PEER: timed(lambda: one_command(source, cuts, folder / "one-command.mp4", **lean))[0]}
            for clip, (tool, box) in enumerate(BOXES.items(), 1 + 2 * number):
                start = round(cuts[clip][0] + share * length, 2)
                home.run(step(tool, asset="source", box=box, start=start, end=start + SECONDS))
                times[f"After a {tool}"] = timed(home.run, render)[0]
            for case, seconds in times.items():
                report(case, seconds)
            rounds.append(times)

    print("| Case | Median | Slowest | Against the ffmpeg command | Target |\n|---|---|---|---|---|")
    ratios = {case: statistics.median(it[PEER] / it[case] for it in rounds) for case in rounds[0]}
    for case, ratio in ratios.items():
        seconds, target = [it[case] for it in rounds], "" if case == PEER else f"{TARGET} × "
        print(f"| {case} | {statistics.median(seconds):.1f} s | {max(seconds):.1f} s | {ratio:.3g} × | {target}|")
    sys.exit(any(ratio < TARGET for case, ratio in ratios.items() if case != PEER))


if __name__ == "__main__":
    main()
