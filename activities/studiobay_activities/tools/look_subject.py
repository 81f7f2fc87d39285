"""What `look` looks at: the episode, or a source as an episode that holds nothing else."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Self

from studiobay.acts.footprint import EVERYTHING, Footprint, kind_of
from studiobay.acts.project import Project
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.times import clock, nearest_frame
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip
from studiobay.video.layout import Placed
from studiobay.video.regions import Blur
from studiobay.video.silences import Silences
from studiobay.video.takes import Switches, TakeView
from studiobay.video.transcript import Transcribed
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.lettering.fonts import replace_missing_glyphs
from studiobay_activities.media.presets import SIZES, Canvas, scaled_size
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.speech.burned import burned_cues
from studiobay_activities.tools.render import canvas_for
from studiobay_activities.tools.thumbnail_shots import asset_names

LONGEST_SIDE = 1280
"""Pixels. A 1080p screen's text can still be read, for about 1,200 of a model's tokens."""

_OF_A_SOURCE = {cell.kind for cell in (Asset, Blur, TakeView, Switches, Transcribed, Silences)}
"""Not its zooms: a box is chosen on the whole frame."""
_SCRATCH = Footprint(reads=(EVERYTHING,), writes=(Clip.key("*"),))

_QUALITY = 4
_SPREAD = 4


@dataclass(frozen=True)
class Subject:
    project: Project
    source: str | None
    layout: list[Placed]
    canvas: Canvas
    video: VideoLayout

    @classmethod
    async def of(cls, job: MediaJob, project: Project, source: str | None) -> Self:
        if source:
            cells = {key: cell for key, cell in project.cells.items() if kind_of(key) in _OF_A_SOURCE}
            project = Project(project.name, project.revision, cells, _SCRATCH)
            edits.place(project, source)
        layout = edits.filled_layout(project)
        canvas = _own_canvas(project.get(Asset, source)) if source else canvas_for(project, layout, None, None)[1]
        video = VideoLayout.of(project, layout, canvas, await burned_cues(project, job.media))
        return cls(project, source, layout, canvas, video)

    @property
    def name(self) -> str:
        return self.source or "the episode"

    @property
    def frames(self) -> int:
        return nearest_frame(self.layout[-1].ends, self.canvas.rate)

    @property
    def has_picture(self) -> bool:
        return not self.source or bool(self.project.get(Asset, self.source).picture)

    @property
    def is_still(self) -> bool:
        return bool(self.source and self.project.get(Asset, self.source).is_still)

    def frames_at(self, times: tuple[Fraction, ...]) -> list[int]:
        """Each once, in that order. With no times, a few that are evenly spread."""
        if self.is_still:
            return [0]
        numbers = [nearest_frame(time, self.canvas.rate) for time in times]
        for time, number in zip(times, numbers, strict=True):
            # The end itself means the last frame, and a length that was printed and typed back in has been rounded.
            if number > self.frames + 1:
                length = clock(self.layout[-1].ends)
                raise Refusal(f"{clock(time)} is past the end of {self.name}.", f"Give times from 0:00 to {length}.")
        spread = [self.frames * (2 * index + 1) // (2 * _SPREAD) for index in range(_SPREAD)]
        return list(dict.fromkeys(min(number, self.frames - 1) for number in numbers or spread))

    def placed_at(self, number: int) -> Placed:
        return next(placed for placed in reversed(self.layout) if placed.first_frame <= number)

    def origin(self, placed: Placed, source_time: Fraction) -> Json:
        """The fields of an `Origin`. A source's own say nothing new."""
        if self.source:
            return {}
        source = {"asset": placed.clip.asset, "source_at": round(float(source_time), 3)} if placed.clip.asset else {}
        return {"clip": placed.id, **source}

    async def pictures(
        self, job: MediaJob, numbers: list[int], side: int = LONGEST_SIDE
    ) -> tuple[list[Path], list[str]]:
        """JPEGs of those frames, drawn as a render's are and then shrunk, with notes of what could not be drawn."""
        from studiobay_activities.media.stills import jpeg

        canvas = self.canvas
        frames, notes = await replace_missing_glyphs(job, list(map(self.video.frame, numbers)), canvas.look)
        size = _within(canvas.width, canvas.height, side)
        draw = partial(jpeg, job, canvas=canvas, names=asset_names(self.project), size=size, quality=_QUALITY)
        return await together(*map(draw, frames)), notes


def _own_canvas(asset: Asset) -> Canvas:
    """With no bars, so that a share of the picture is that share of the source."""
    size = _within(asset.picture.width, asset.picture.height, LONGEST_SIDE) if asset.picture else SIZES["draft"]
    return Canvas(*size, edits.own_rate(asset), "fit")


def _within(width: int, height: int, side: int) -> tuple[int, int]:
    return scaled_size(width, height, (min(width, side), min(height, side)), "fit")
