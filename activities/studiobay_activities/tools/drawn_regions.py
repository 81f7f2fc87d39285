"""From a box that is drawn on the episode's picture to the arguments of `blur` or `zoom`, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Self

from studiobay.acts.project import Project
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.spelling import listed
from studiobay.video.clips import Asset, Region
from studiobay.video.intervals import Interval
from studiobay.video.regions import Blur, OnRegion, Zoom
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Layer
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.reading.footage import footage
from studiobay_activities.media.regions.seen import Seen, seen_in, shared, showing_in
from studiobay_activities.media.regions.windows import WHOLE
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.tools.box_arguments import SMALLEST_ZOOM

Tool = Literal["blur", "zoom"]
KINDS: dict[Tool, type[OnRegion]] = {"blur": Blur, "zoom": Zoom}

_MOSTLY = 0.8


@dataclass(frozen=True)
class Drawn:
    calls: list[Json]
    """The tool's arguments. A blur has one set for each picture that shows in its box."""
    warnings: list[str]


@dataclass(frozen=True)
class EpisodeFrame:
    project: Project
    video: VideoLayout
    canvas: Canvas
    number: int
    seen: list[Seen]
    names: dict[str, str]
    """An asset's for each file, by its hash."""

    @classmethod
    async def of(cls, job: MediaJob, project: Project, video: VideoLayout, canvas: Canvas, number: int) -> Self:
        if number >= video.frames:
            raise Refusal(f"The episode has only {video.frames:,} frames.")
        assets, chunk, transparent = project.all(Asset), video.frame(number), set()
        names = {asset.media.sha256: name for name, asset in reversed(assets.items())}
        for media in {layer.media for layer in chunk.overlays if layer.media}:
            if (stream := (await footage(job, media, names[media.sha256])).video) and stream.transparent:
                transparent.add(media)
        pictures = {asset.media: asset.picture for asset in assets.values() if asset.picture}
        return cls(project, video, canvas, number, seen_in(chunk, canvas, pictures, transparent), names)

    @property
    def clip(self) -> range:
        """The frames of the clip that this one belongs to."""
        placed = next(it for it in reversed(self.video.layout) if it.first_frame <= self.number)
        return range(placed.first_frame, placed.first_frame + placed.frames + placed.held)

    def regions(self) -> Iterator[tuple[Tool, str, Region | None]]:
        """The blurs and zooms that hold now, by id, each with where it is in the frame if it is in view."""
        for tool, kind in KINDS.items():
            for id, region in self.project.all(kind).items():
                for one in (it for it in self.seen if it.media.sha256 == region.sha256):
                    start, end = self._source_times(one.layer, range(1))
                    if one.layer.source_frame is None or (region.start < end and start < (region.end or end)):
                        yield tool, id, one.in_frame((isinstance(region, Blur) and region.widened) or region.box)

    def drawn(self, tool: Tool, box: Region, frames: range | None) -> Drawn:
        """For the footage of those frames of the episode, which include this one, or else for whole recordings."""
        if not (showing := showing_in(box, self.seen)):
            hint = "Draw on a recording or a still, and not on a bar or a title card."
            raise Refusal("There is no footage in that box.", hint)
        if tool == "zoom":
            return self._zoom(box, showing, frames)
        calls = [self._arguments(one, _with_room(one, box), frames) for one, _ in showing]
        panes = self._panes(frames) if frames else ()
        shown = dict.fromkeys(self.names[pane.media.sha256] for pane in panes if pane.media)
        others = [name for name in shown if name not in {self.names[one.media.sha256] for one in self.seen}]
        return Drawn(calls, [f"That stretch also shows {listed(others[:4])}, which it does not hide."] * bool(others))

    def _zoom(self, box: Region, showing: list[tuple[Seen, float]], frames: range | None) -> Drawn:
        showing = [pair for pair in showing if pair[0].covers] or showing
        one, area = max(showing, key=lambda pair: pair[1])
        if area < _MOSTLY * sum(area for _, area in showing):
            both = listed([self.names[it.media.sha256] for it, _ in showing])
            raise Refusal(f"That box lies across {both}.", "A zoom goes into one picture: draw within it.")
        if not (inside := one.in_source(box)) or max(inside[2:]) < SMALLEST_ZOOM:
            raise Refusal("That box is too small to fill the frame.", "Draw a larger one.")
        call = self._arguments(one, inside, frames)
        start, end = Fraction(repr(call.get("start", 0))), call.get("end") and Fraction(repr(call["end"]))
        zoom = Zoom(asset="", sha256=one.media.sha256, box=inside, start=start, end=end)
        match [id for id, other in self.project.all(Zoom).items() if zoom.overlaps(other)]:
            case []:
                return Drawn([call], [])
            case [id]:
                return Drawn([call | {"id": id}], ["It takes the place of the zoom that is there."])
            case several:
                raise Refusal(f"{len(several)} zooms are there already.", "Remove them, or choose a shorter stretch.")

    def _arguments(self, one: Seen, box: Region, frames: range | None) -> Json:
        name = self.names[one.media.sha256]
        arguments: Json = {"asset": name, "box": [round(share, 5) for share in box]}
        if frames is None or one.layer.source_frame is None:
            return arguments
        times = [self._source_times(pane, frames) for pane in self._panes(frames) if pane.media == one.media]
        # A take holds a member's first and last frames before and after it ran.
        frame, seconds = 1 / self.canvas.rate, self.project.get(Asset, name).seconds
        start = max(Fraction(0), min(*(start for start, _ in times), seconds - frame))
        return arguments | {"start": float(start), "end": float(max(start + frame, *(end for _, end in times)))}

    def _panes(self, frames: range) -> Iterator[Layer]:
        """All that show in those frames."""
        clips = [
            self.video.layer_of(index)
            for index, placed in enumerate(self.video.layout)
            if placed.first_frame < frames.stop and frames.start < placed.first_frame + placed.frames + placed.held
        ]
        for layer in (*clips, *self.video.overlays.overlapping(frames.start, frames.stop)):
            yield from (pane for pane in layer.panes if pane.start < frames.stop and frames.start < pane.end)

    def _source_times(self, pane: Layer, frames: range) -> Interval:
        first, last = max(frames.start, pane.start) - pane.start, min(frames.stop, pane.end) - pane.start
        first, last = (0, 1) if pane.held else (first, last)
        step, zero = pane.speed / self.canvas.rate, pane.source_frame or 0
        return (zero + first) * step - pane.delay, (zero + last) * step - pane.delay


def _with_room(one: Seen, box: Region) -> Region:
    """In the source, and larger by as much as a render may move the picture."""
    inside, (across, down) = one.in_source(box), one.rounding
    assert inside
    left, top, width, height = inside
    return shared((left - across, top - down, width + 2 * across, height + 2 * down), WHOLE) or inside
