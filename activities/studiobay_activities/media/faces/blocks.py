"""A recording is searched for faces in blocks on a grid of its own time, and each block's sightings are cached."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import ffmpeg

from studiobay.base.media import MediaRef
from studiobay.video.clips import Picture
from studiobay.video.intervals import Interval
from studiobay_activities.media.faces.models import MODELS, model_files
from studiobay_activities.media.faces.sightings import THUMBNAIL
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Canvas, scaled_size

_VERSION = 1
"""Raise it when the same frames come to give other sightings."""
_SAMPLES_A_SECOND = 6
_SAMPLES_A_BLOCK = 96
_ROOM = (640, 640)


@dataclass(frozen=True)
class Grid:
    """The frames at which a source is looked at. They are its own, so that a shot change is found to the frame."""

    picture: Picture
    seconds: Fraction

    @property
    def rate(self) -> Fraction:
        return min(max(self.picture.rate or Fraction(0), Fraction(_SAMPLES_A_SECOND)), Fraction(60))

    @property
    def step(self) -> int:
        """Frames from one sample to the next."""
        return round(self.rate / _SAMPLES_A_SECOND)

    @property
    def pace(self) -> float:
        """Samples a second."""
        return float(self.rate / self.step)

    @property
    def frames(self) -> int:
        return max(1, round(self.seconds * self.rate)) if self.picture.rate else 1

    def frames_in(self, stretch: Interval) -> range:
        """At least one. What is past the picture's end shows its last frame."""
        first = min(max(0, math.floor(stretch[0] * self.rate)), self.frames - 1)
        return range(first, min(max(first + 1, math.ceil(stretch[1] * self.rate)), self.frames))

    def blocks(self, stretches: Sequence[Interval]) -> list[range]:
        """The frames of each block that they touch, in order."""
        size = self.step * _SAMPLES_A_BLOCK
        firsts = {n for it in map(self.frames_in, stretches) for n in range(it.start // size * size, it.stop, size)}
        return [range(first, min(first + size, self.frames)) for first in sorted(firsts)]


async def searched(job: MediaJob, media: MediaRef, name: str, grid: Grid, block: range) -> Path:
    """A file of `Sightings`."""

    async def search(to: Path) -> None:
        models = await job.once("face models", model_files)
        size = scaled_size(grid.picture.width, grid.picture.height, _ROOM, "fit")
        lead = min(1, block.start)  # A shot may change on the block's first frame.
        samples, thumbnails = job.scratch(".rgb"), job.scratch(".rgb")
        frames = len(block) + lead
        layer = Layer(media, 0, frames, block.start - lead if grid.picture.rate else None)
        # The renderer's own graph, so that these are the frames that it shows, at the same times.
        builder = GraphBuilder(job, Canvas(*size, grid.rate, "crop"), {media: name})
        try:
            async with builder.graph(Chunk(frames, layer, None, (), ())) as picture:
                both = picture.filter("trim", end_frame=frames).split()
                sampled = both[0].filter("select", f"gte(n,{lead})*not(mod(n-{lead},{grid.step}))")
                small = both[1].filter("scale", *THUMBNAIL, flags="area")
                raw = {"f": "rawvideo", "pix_fmt": "rgb24", "fps_mode": "passthrough", "threads": 1}
                outputs = ffmpeg.merge_outputs(
                    sampled.output(samples.name, **raw), small.output(thumbnails.name, **raw)
                )
                await job.ffmpeg.run(["-copyts", *outputs.get_args()], about=name, cwd=job.folder)
            numbers = (*size, block.start // grid.step, lead)
            await job.ffmpeg.run_module(f"{__package__}.search_process", *models, samples, thumbnails, to, *numbers)
        finally:
            samples.unlink(missing_ok=True)
            thumbnails.unlink(missing_ok=True)

    return await job.cached("faces/*.npz", [_VERSION, dict(MODELS.sha256), media.sha256, block.start], search)
