"""One render with every frame encoded, by two media workers and by one, each held to a core of its own. For Linux.

python -m benchmarks.render_workers --footage talk.mp4

The workers share a home, and so its cache. Temporal, the main queue's worker and the command are held to no core.
"""

import asyncio
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.render_rig import ENCODED, STUDIOBAY, Home, marked, measured, options, placed, print_table, step
from benchmarks.render_sources import Episode, screen_footage
from studiobay_worker.embedded.server import embedded_server

TARGET = 1.7
CASES = {"one": 1, "two": 2}


async def render_on(cores, episode, folder):
    """The seconds that the render's command takes in a new home, and the file's hash."""
    async with embedded_server(folder) as server:
        # With no address, a command would bring a worker of its own.
        home, worker = Home(folder, TEMPORAL_ADDRESS=server.address), (STUDIOBAY, "worker", "--only")
        with ExitStack() as workers:
            for command in ((*worker, "main"), *(("taskset", "-c", core, *worker, "media") for core in cores)):
                workers.enter_context(home.serving(*command, ready="worker ready"))
            home.run(step("ingest", src=str(episode.source)), *placed(episode.cuts))
            seconds, status = measured(f"On cores {cores}", home.run, step("render", **ENCODED))
    return seconds, status["render"]["sha256"]


def main():
    given = options(__doc__, minutes=10, cases=tuple(CASES)).parse_args()
    if len(cores := sorted(os.sched_getaffinity(0))) < 2:
        sys.exit("This needs two cores.")
    with tempfile.TemporaryDirectory() as scratch:
        footage = screen_footage(given.footage, folder := Path(scratch))
        episode = Episode(footage, footage, given.minutes, folder)
        title = f"{episode}, from {given.footage.name if given.footage else 'generated footage'}"
        results = {case: asyncio.run(render_on(cores[: CASES[case]], episode, folder / case)) for case in given.cases}
    rows, is_missed = [], False
    for case, (seconds, sha256) in results.items():
        compared = ("", "", "")
        if case == "two" and "one" in results:
            ratio, is_same = results["one"][0] / seconds, results["one"][1] == sha256
            compared = (marked(f"{ratio:.2f} ×", ratio < TARGET), f"{TARGET} ×", "yes" if is_same else "**no**")
            is_missed = ratio < TARGET or not is_same
        rows.append((str(CASES[case]), f"{seconds:.1f} s", *compared))
    print_table(title, ("Media workers", "Time", "Against one", "Target", "The same bytes"), *rows)
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
