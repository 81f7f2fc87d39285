"""The render after a ten-second blur or zoom, as a whole `studiobay` command, beside one ffmpeg command.

python -m benchmarks.regions --footage talk.mp4
"""

import statistics
import sys
import tempfile
from itertools import cycle, product
from pathlib import Path

from benchmarks.render_peers import lean_command
from benchmarks.render_rig import dev, marked, measured, options, placed, print_table, step
from benchmarks.render_sources import Episode, screen_footage

TARGET = 20
PEER = "The lean command"
SECONDS = 10
BOXES = {"blur": [0.3, 0.4, 0.25, 0.1], "zoom": [0.25, 0.25, 0.4, 0.4]}
PLACES = (0.1, 0.24, 0.37, 0.5, 0.64)
"""How far into a clip."""


def drawn_by_ffmpeg(at):
    """Only the blur. It costs the command next to nothing, and `zoompan` on every frame would flatter us."""
    during = f"enable='between(t,{at},{at + SECONDS})'"
    return f"split[all][part];[part]crop=320:72:384:288,boxblur=12:{during}[box];[all][box]overlay=384:288:{during}"


def main():
    given = options(__doc__, minutes=10, cases=tuple(BOXES)).parse_args()
    times, render = {tool: [] for tool in given.cases}, step("render")
    with tempfile.TemporaryDirectory() as scratch:
        footage = screen_footage(given.footage, folder := Path(scratch))
        episode = Episode(footage, footage, given.minutes, folder)
        title, source, cuts = str(episode), episode.source, episode.cuts
        peer, _ = measured(PEER, lean_command, source, cuts, folder / "lean.mp4", drawn_by_ffmpeg(SECONDS))
        with dev(folder / "home") as home:
            home.run(step("ingest", src=str(source)), *placed(cuts), render)
            for (share, tool), (first, last) in zip(product(PLACES, given.cases), cycle(cuts)):
                start = round(first + share * (last - first), 2)
                home.run(step(tool, asset="source", box=BOXES[tool], start=start, end=start + SECONDS))
                times[tool].append(measured(f"After a {tool}", home.run, render)[0])

    rows, is_missed = [(PEER, f"{peer:.1f} s", "", "1 ×", "")], False
    for tool, seconds in times.items():
        median = statistics.median(seconds)
        is_missed |= (is_slow := peer / median < TARGET)
        ratio = marked(f"{peer / median:.3g} ×", is_slow)
        rows.append((f"After a {tool}", f"{median:.2f} s", f"{max(seconds):.2f} s", ratio, f"{TARGET} ×"))
    print_table(title, ("Case", "Time", "Slowest", "Against the lean command", "Target"), *rows)
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
