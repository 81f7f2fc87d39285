"""Peak memory of everything at once (Temporal, the worker, the command and ffmpeg) as episodes grow. For Linux.

pip install -r benchmarks/requirements.txt
python -m benchmarks.render_memory

To take minutes and not an hour, the 720p picture has one frame a second, and no more than 50 clips differ. The sound is
at its full length and rate.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.render_rig import FFMPEG, RENDER, dev, one_command, placed, run, step

CASES = ((10, 12), (100, 12), (10, 1000))
"""Minutes of recording, and clips."""
DISTINCT = 50
STEPS_A_PLAN = 500
LIMIT_MB = 1000
MOST_GROWTH = 1.1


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


def source_of(minutes, folder):
    made = ("-f", "lavfi", "-i", "smptehdbars=s=1280x720:r=1", "-f", "lavfi", "-i", "anoisesrc=c=pink:r=48000")
    run(*FFMPEG, *made, "-t", 20, "-preset", "veryfast", short := folder / "short.mp4")
    run(*FFMPEG, "-stream_loop", -1, "-i", short, "-t", minutes * 60, "-c", "copy", folder / "source.mp4")
    return folder / "source.mp4"


def cuts_of(minutes, clips):
    length = max(1, minutes * 60 // clips - 1)
    starts = (number % DISTINCT * (length + 1) for number in range(clips))
    return [(start, start + length) for start in starts]


def studiobay(folder, source, cuts):
    with dev(folder / "home") as home:
        home.run(step("set_format", rate=1), step("ingest", src=str(source)))
        for first in range(0, len(cuts), STEPS_A_PLAN):
            home.run(*placed(cuts[first : first + STEPS_A_PLAN], first))
    # A new `dev`, so that what Temporal has cached of a thousand steps is not counted as the render's.
    with dev(folder / "home") as home:
        return peak_mb(home.run, step("render", **RENDER))


def main():
    peaks = []
    print("| Case | Peak memory | Against the first |\n|---|---|---|")
    for minutes, clips in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            folder, cuts = Path(scratch), cuts_of(minutes, clips)
            source = source_of(minutes, folder)
            if not peaks:
                peer = peak_mb(one_command, source, cuts, folder / "one-command.mp4")
            peaks.append(studiobay(folder, source, cuts))
        case = f"{sum(end - start for start, end in cuts) / 60:.0f} minutes, {clips:,} clips"
        print(
            f"| {case} | {peaks[-1]:.0f} MB | {peaks[-1] / peaks[0]:.2f} × |",
            flush=True,
        )
    print(f"| One ffmpeg command, the first case | {peer:.0f} MB | {peer / peaks[0]:.2f} × |")
    sys.exit(max(peaks) > min(LIMIT_MB, MOST_GROWTH * peaks[0]))


if __name__ == "__main__":
    main()
