"""Whole `studiobay` commands against a running `dev`, beside one ffmpeg command and smartcut making the same episode.

pip install -r benchmarks/requirements.txt
python -m benchmarks.render --footage talk.mp4 --chart docs/images/render.svg
python -m benchmarks.render --footage walk.mp4 --camera --speech talk.mp4 --cases copied smartcut
"""

import os
import re
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.render_chart import chart
from benchmarks.render_peers import lean_command, set_loudness, smartcut
from benchmarks.render_rig import (
    ENCODED,
    FFMPEG,
    dev,
    installed,
    marked,
    measured,
    options,
    placed,
    print_table,
    rendered,
    run,
    step,
)
from benchmarks.render_sources import Episode, camera_footage, screen_footage

TRIMS = ((0, "start", 0.7), (1, "end", 1.1), (0.2, "end", 0.4), (0.8, "start", 1.7), (0.5, "end", 1.3))
"""How far through the clips, which edge, and by how many seconds. Each is a command of its own."""

LEAN, SMARTCUT, LEVELLED = "The lean command", "smartcut, with no loudness", "smartcut, then loudness"
FIRST, TRIM = "First render", "After a trim"
FIRST_ENCODED, TRIM_ENCODED = "Every frame encoded: first render", "Every frame encoded: after a trim"
TARGETS = {FIRST: 8, TRIM: 40, FIRST_ENCODED: 1.05, TRIM_ENCODED: 22}
LARGEST_ENCODED_SIZE, LARGEST_SSIM_LOSS = 1.1, 0.005


@dataclass(frozen=True)
class Timing:
    times: list[float]
    file: Path | None = None
    copied: float | None = None

    @property
    def seconds(self):
        return statistics.median(self.times)


def studiobay(folder, episode, first_case, trim_case, **settings):
    """In a new home, so nothing is cached."""
    render, cuts, times = step("render", **settings), [list(cut) for cut in episode.cuts], []
    with dev(folder) as home:
        ingest = step("ingest", src=str(episode.source))
        seconds, first = measured(first_case, home.run, ingest, *placed(cuts), render)
        for place, edge, by in TRIMS:
            number, side = round(place * (len(cuts) - 1)), int(edge == "end")
            cuts[number][side] = at = episode.off_keyframes(cuts[number][side] + (-by if side else by))
            trim = step("trim_clip", clip=f"clip{number}", **{edge: at})
            taken, last = measured(trim_case, home.run, trim, render)
            times.append(taken)
    return {
        first_case: Timing([seconds], Path(first["render"]["path"]), share_copied(first)),
        trim_case: Timing(times, copied=share_copied(last)),
    }


def share_copied(status):
    return rendered(status)["seconds_copied"] / rendered(status)["seconds"]


def timings_of(episode, cases, folder):
    program = "smartcut" in cases and installed("smartcut", "pip install -r benchmarks/requirements.txt")
    seconds, _ = measured(LEAN, lean_command, episode.source, episode.cuts, lean := folder / "lean.mp4")
    timings = {LEAN: Timing([seconds], lean)}
    if program:
        cutting, _ = measured(SMARTCUT, smartcut, program, episode.source, episode.cuts, cut := folder / "cut.mp4")
        levelling, _ = measured("Setting its loudness", set_loudness, cut, levelled := folder / "levelled.mp4")
        timings |= {SMARTCUT: Timing([cutting], cut), LEVELLED: Timing([cutting + levelling], levelled)}
    if "copied" in cases:
        timings |= studiobay(folder / "copied", episode, FIRST, TRIM)
    if "encoded" in cases:
        timings |= studiobay(folder / "encoded", episode, FIRST_ENCODED, TRIM_ENCODED, **ENCODED)
    return timings


def ssim(file, episode):
    """Against the source, over the first clip."""
    (start, end), log = episode.cuts[0], episode.source.with_name("ssim.log")
    paired = "[0:v]settb=1/30,setpts=N[a];[1:v]settb=1/30,setpts=N[b];[a][b]ssim=stats_file=ssim.log"
    inputs = ("-i", file, "-ss", start, "-i", episode.source)
    run(*FFMPEG, *inputs, "-an", "-lavfi", paired, "-t", end - start - 0.5, "-f", "null", "-", cwd=log.parent)
    return statistics.mean(map(float, re.findall(r"All:(\S+)", log.read_text())))


def report(title, timings, episode):
    """Gives whether a target is missed."""
    lean, rows, misses = timings[LEAN], [], []

    def size(timing):
        return timing.file.stat().st_size / lean.file.stat().st_size

    for case, timing in timings.items():
        ratio = lean.seconds / timing.seconds
        misses.append(ratio < TARGETS.get(case, 0))
        rows.append(
            (
                case,
                f"{timing.seconds:.2f} s",
                f"{max(timing.times):.2f} s" if len(timing.times) > 1 else "",
                marked(f"{ratio:.3g} ×", misses[-1]),
                f"{TARGETS[case]} ×" if case in TARGETS else "",
                "" if timing.copied is None else f"{timing.copied:.0%}",
                f"{size(timing):.2f} ×" if timing.file else "",
            )
        )
    print_table(title, ("Case", "Time", "Slowest", "Against the lean command", "Target", "Copied", "Size"), *rows)
    if {FIRST, LEVELLED} <= timings.keys():
        misses.append((ratio := timings[LEVELLED].seconds / timings[FIRST].seconds) <= 1)
        print(f"\nThe first render against {LEVELLED}: {marked(f'{ratio:.2f} ×', misses[-1])} (target: over 1).")
    if encoded := timings.get(FIRST_ENCODED):
        ours, theirs = ssim(encoded.file, episode), ssim(lean.file, episode)
        misses += [size(encoded) > LARGEST_ENCODED_SIZE, theirs - ours > LARGEST_SSIM_LOSS]
        print(
            f"\nWith every frame encoded, the size is {size(encoded):.3f} × (at most {LARGEST_ENCODED_SIZE}),"
            f" and SSIM {ours:.4f} against {theirs:.4f} (at most {LARGEST_SSIM_LOSS} lower)."
        )
    return any(misses)


def main():
    parser = options(__doc__, minutes=10, cases=("copied", "encoded", "smartcut"))
    parser.add_argument("--camera", action="store_true", help="make 1080p at 16 Mbit/s of the footage")
    parser.add_argument("--speech", type=Path, metavar="FILE", help="take the sound from this recording")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="where to write the chart")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        footage = given.footage if given.camera and given.footage else screen_footage(given.footage, folder)
        picture = camera_footage(footage, folder) if given.camera else footage
        episode = Episode(picture, given.speech or footage, given.minutes, folder)
        origin = given.footage.name if given.footage else "generated footage"
        made = "made like a camera's from" if given.camera else "from"
        title = f"{episode}, {made} {origin}, on {os.cpu_count()} cores"
        is_missed = report(title, timings := timings_of(episode, given.cases, folder), episode)
    if given.chart:
        peers = {case: timings[case].seconds for case in (LEAN, LEVELLED) if case in timings}
        ours = {case: timings[case].seconds for case in TARGETS if case in timings}
        given.chart.parent.mkdir(parents=True, exist_ok=True)
        given.chart.write_text(chart(title, peers, ours, timings[LEAN].seconds), encoding="utf-8")
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
