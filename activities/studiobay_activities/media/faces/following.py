"""The path that a crop takes to keep the speaker's face in view."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.video.intervals import Interval, joined
from studiobay.video.regions import FaceKey
from studiobay_activities.media.faces.blocks import Grid, searched
from studiobay_activities.media.faces.path import PathBuilder
from studiobay_activities.media.faces.sightings import Sightings
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.footage import footage

_MOST_BLOCKS = 256
"""That are weighed together: about an hour. It bounds the memory, and the wait for a cancellation."""


@dataclass(frozen=True)
class Followed:
    keys: tuple[FaceKey, ...]
    """Empty if there is no face."""
    presence: float
    """The share of the stretches' time in which a face is seen."""


async def follow_face(
    job: MediaJob, media: MediaRef, name: str, stretches: Sequence[Interval], progress: Callable[[float], None]
) -> Followed:
    """`stretches` are the seconds of the source that the path is for. `progress` is told the share that is done."""
    source = await footage(job, media, name)
    if not source.video:
        return Followed((), 0)
    grid = Grid(source.video.shown, source.seconds)
    blocks = grid.blocks(stretches)
    files: dict[range, Path] = {}

    async def search(block: range) -> None:
        files[block] = await searched(job, media, name, grid, block)
        progress(len(files) / len(blocks))

    await job.each(search, blocks)
    path = PathBuilder(grid)
    for run in _runs(blocks):
        await asyncio.to_thread(_add, path, run, files)
    wanted = [grid.frames_in(stretch) for stretch in joined(stretches)]
    seen = sum(int(path.seen[frame // grid.step]) for frames in wanted for frame in frames)
    return Followed(path.keys, seen / sum(map(len, wanted))) if seen else Followed((), 0)


def _runs(blocks: Sequence[range]) -> list[list[range]]:
    runs: list[list[range]] = []
    for block in blocks:
        if not runs or runs[-1][-1].stop < block.start or len(runs[-1]) == _MOST_BLOCKS:
            runs.append([])
        runs[-1].append(block)
    return runs


def _add(path: PathBuilder, run: Sequence[range], files: Mapping[range, Path]) -> None:
    path.add(run[0].start, Sightings.load([files[block] for block in run]))
