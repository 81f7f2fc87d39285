"""Peak memory of everything at once (Temporal, the worker, the command and ffmpeg) as episodes grow. For Linux.

pip install -r benchmarks/requirements.txt
python -m benchmarks.render_memory --footage talk.mp4

`copied` is a default render of the footage, at 30 frames a second. To take minutes and not an hour, the picture of
`encoded` and `clips` has three frames a second, and no more than 50 clips differ. Sound is at its full length and rate.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.render_rig import ENCODED, FFMPEG, dev, marked, options, placed, print_table, run, step
from benchmarks.render_sources import Episode, looped, screen_footage

CLIPS, MANY_CLIPS, DISTINCT = 12, 1000, 50
STEPS_A_PLAN = 500
LIMIT_MB = 1000
MOST_GROWTH = 1.05


def peak_mb(job, *arguments):
    """Of all this process's descendants, with shared pages counted once."""
    peak = 0
    with ThreadPoolExecutor() as pool:
        running = pool.submit(job, *arguments)
        while not wait([running], timeout=0.1).done:
            peak = max(peak, sum(map(_bytes, psutil.Process().children(recursive=True))))
    running.result()
    return peak / 1e6


def _bytes(process):
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0


def studiobay(folder, source, cuts, *first_steps, **settings):
    with dev(folder / "home") as home:
        home.run(*first_steps, step("ingest", src=str(source)))
        for first in range(0, len(cuts), STEPS_A_PLAN):
            home.run(*placed(cuts[first : first + STEPS_A_PLAN], first))
    # A new `dev`, so that what Temporal has cached of a thousand steps is not counted as the render's.
    with dev(folder / "home") as home:
        return peak_mb(home.run, step("render", **settings))


def copied(folder, minutes, footage):
    footage = screen_footage(footage, folder)
    episode = Episode(footage, footage, minutes, folder, CLIPS)
    return studiobay(folder, episode.source, episode.cuts)


def encoded(folder, minutes, clips):
    made = ("-f", "lavfi", "-i", "smptehdbars=s=1280x720:r=3", "-f", "lavfi", "-i", "anoisesrc=c=pink:r=48000")
    run(*FFMPEG, *made, "-t", 20, "-preset", "veryfast", short := folder / "short.mp4")
    length = max(1, round(minutes * 60) // clips - 1)
    starts = [number % DISTINCT * (length + 1) for number in range(clips)]
    source, cuts = looped(short, short, max(starts) + length + 1, folder), [(at, at + length) for at in starts]
    return studiobay(folder, source, cuts, step("set_format", rate=3), **ENCODED)


def main():
    given = options(__doc__, minutes=100, cases=("copied", "encoded", "clips")).parse_args()
    long, short = given.minutes, given.minutes / 10
    pairs = {
        "copied": (f"Copied: {short:g} and {long:g} minutes", copied, (short, given.footage), (long, given.footage)),
        "encoded": (f"Encoded: {short:g} and {long:g} minutes", encoded, (short, CLIPS), (long, CLIPS)),
        "clips": (f"Encoded: {CLIPS} and {MANY_CLIPS:,} clips", encoded, (short, CLIPS), (short, MANY_CLIPS)),
    }
    peaks, rows, is_missed = {}, [], False
    for name, render, *sizes in map(pairs.get, given.cases):
        for size in sizes:
            if (render, size) not in peaks:
                with tempfile.TemporaryDirectory() as scratch:
                    peaks[render, size] = render(Path(scratch), *size)
        small, large = (peaks[render, size] for size in sizes)
        is_missed |= (is_over := large > min(LIMIT_MB, MOST_GROWTH * small))
        ratio = marked(f"{large / small:.2f} ×", is_over)
        rows.append((name, f"{small:.0f} MB", f"{large:.0f} MB", ratio, f"at most {MOST_GROWTH} ×"))
    print_table("Peak memory in a render", ("Case", "Smaller", "Larger", "Ratio", "Target"), *rows)
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
