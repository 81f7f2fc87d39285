"""Cutting the silences of a recording, from its file to a new one, beside auto-editor.

apt-get install auto-editor
python -m benchmarks.render_silences --footage talk.mp4 --first 18

StudioBay's one command ingests, finds and cuts the pauses, sets the loudness, renders and exports. In the case `alone`
it also makes a new home, and starts and stops a Temporal server and a worker.
"""

import os
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from benchmarks.render_peers import auto_editor
from benchmarks.render_rig import (
    FFMPEG,
    Home,
    dev,
    installed,
    marked,
    measured,
    options,
    print_table,
    probe,
    rendered,
    run,
    step,
)
from benchmarks.render_sources import looped, screen_footage

TARGET = 2
CASES = {"alone": "StudioBay, with nothing running", "dev": "StudioBay, against a running `dev`"}
MIN_SILENCE = 0.5
"""With 0.2 s kept on either side, as both do, this cuts about the pauses that auto-editor does."""


def studiobay(home, source):
    return home.run(
        step("ingest", src=str(source)),
        step("place_clip", asset="source"),
        step("silence_cut", min_silence=MIN_SILENCE),
        step("render"),
        step("export", to="cut.mp4"),
    )


def kept(file):
    return f"{float(probe(file)['video']['duration']):.0f} s"


def main():
    parser = options(__doc__, minutes=5, cases=tuple(CASES))
    parser.add_argument("--first", type=float, metavar="SECONDS", help="repeat only this much of the footage")
    given = parser.parse_args()
    program, is_missed = installed("auto-editor", "apt-get install auto-editor"), False
    with tempfile.TemporaryDirectory() as scratch:
        footage = screen_footage(given.footage, folder := Path(scratch))
        if given.first:
            # Unlike `-t`, this cuts at a keyframe, so no frame is missing where the repeats join.
            parts = ("-c", "copy", "-f", "segment", "-segment_times", given.first, "-segment_time_delta", 0.05)
            run(*FFMPEG, "-i", footage, *parts, folder / "part%d.mp4")
            footage = folder / "part0.mp4"
        source = looped(footage, footage, given.minutes * 60, folder)
        peer, _ = measured("auto-editor", auto_editor, program, source, theirs := folder / "auto-editor.mp4")
        rows = [("auto-editor", f"{peer:.1f} s", "1 ×", "", kept(theirs), "", "")]
        for case in given.cases:
            with dev(folder / case) if case == "dev" else nullcontext(Home(folder / case)) as home:
                seconds, status = measured(CASES[case], studiobay, home, source)
                clips = len(home.command("show", "episode")["clips"])
            is_missed |= (is_slow := peer / seconds < TARGET)
            figures = (f"{seconds:.1f} s", marked(f"{peer / seconds:.2f} ×", is_slow), f"{TARGET} ×")
            copied = rendered(status)["seconds_copied"] / rendered(status)["seconds"]
            rows.append((CASES[case], *figures, kept(home.folder / "exports/cut.mp4"), str(clips), f"{copied:.0%}"))
    origin = given.footage.name if given.footage else "generated footage"
    title = f"{given.minutes:g} minutes of 720p from {origin}, on {os.cpu_count()} cores"
    print_table(title, ("Case", "Time", "Against auto-editor", "Target", "Kept", "Clips", "Copied"), *rows)
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
