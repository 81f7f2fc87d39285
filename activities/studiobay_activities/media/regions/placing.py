"""From blurs, zooms and faces in a source's time to the frames of a layer that shows it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import TypeVar

from studiobay.acts.project import Project
from studiobay.base.times import LONGEST_SECONDS, nearest_frame
from studiobay.video.clips import Asset, Fit, Member, Reframe
from studiobay.video.intervals import IntervalIndex
from studiobay.video.layout import NUDGE
from studiobay.video.regions import Blur, FacePath, OnRegion, Zoom
from studiobay_activities.media.layers import Layer, Mask
from studiobay_activities.media.regions.windows import Path, Windows, part_of, shifted, window_at

R = TypeVar("R", bound=OnRegion)

_FOREVER = Fraction(100 * LONGEST_SECONDS)
_TIMESTAMP_ERROR = Fraction(1, 10_000)


class Regions:
    """They go by a source's bytes, so a file that was ingested under two names is blurred under both."""

    def __init__(self, project: Project, rate: Fraction) -> None:
        self._rate = rate
        self._faces = project.all(FacePath)
        self._zooms = _by_file(project, Zoom)
        self._blurs = {
            file: IntervalIndex((*_reach(blur), blur) for blur in blurs)
            for file, blurs in _by_file(project, Blur).items()
        }
        self._paths: dict[object, Path] = {}

    def has_face(self, name: str) -> bool:
        return name in self._faces

    def on(
        self, layer: Layer, name: str, source: Asset | Member, size: tuple[int, int], fit: Fit, reframe: Reframe | None
    ) -> Layer:
        """The layer must count the source's frames, even if that is a still."""
        assert source.picture and layer.source_frame is not None
        windows, pace = Windows(source.picture, size, fit), self._rate / layer.speed
        if (key := (name, source.media, size, fit, reframe, pace, layer.delay)) not in self._paths:
            path: Path = ((0, windows.around(reframe.box) if reframe and reframe.box else None),)
            if reframe and reframe.keep == "face" and name in self._faces:
                path = _following(self._faces[name], windows, pace, layer.delay)
            self._paths[key] = windows.zoomed(path, self._zooms.get(source.media.sha256, ()))
        path, first = self._paths[key], float(layer.source_frame / pace - layer.delay)
        if layer.held:
            path = ((first, window_at(path, first, windows.usual)),)
        path = part_of(path, first, first + float((layer.end - layer.start) / pace))
        zero = float(layer.start - layer.source_frame + layer.delay * pace)
        return replace(layer, masks=tuple(self._masks(layer, source)), path=shifted(path, zero, float(pace)))

    def _masks(self, layer: Layer, source: Asset | Member) -> Iterator[Mask]:
        """On every frame that is played during any of a blur's time, or that shows a frame of the source from then."""
        assert layer.source_frame is not None
        if (blurs := self._blurs.get(source.media.sha256)) is None:
            return
        pace, first = self._rate / layer.speed, layer.source_frame
        last = first + (1 if layer.held else layer.end - layer.start)

        def showing(time: Fraction) -> int:
            return nearest_frame(time + layer.delay + NUDGE, pace)

        # Before and after the source, as a take's member can be, its first and last frames are held.
        opens, closes = showing(Fraction(0)), showing(source.seconds)
        near = (min(first, closes) - 2) / pace - layer.delay - NUDGE, (max(last, opens) + 2) / pace - layer.delay
        for blur in blurs.overlapping(*near):
            start, end = _reach(blur)
            since = min(math.floor((start + layer.delay + _TIMESTAMP_ERROR) * pace), showing(start - _TIMESTAMP_ERROR))
            until = max(math.ceil((end + layer.delay - _TIMESTAMP_ERROR) * pace), showing(end + _TIMESTAMP_ERROR))
            since, until = first if since <= opens else max(first, since), last if until >= closes else min(last, until)
            if since < until:
                yield Mask(blur.widened or blur.box, layer.start + since - first, layer.end - (last - until))


def _following(face: FacePath, windows: Windows, pace: Fraction, delay: Fraction) -> Path:
    """A cut falls just before the first frame that shows the new shot, at whatever pace the source is played."""
    times = [Fraction(millisecond, 1000) for millisecond, _, _ in face.keys]
    for index, (one, other) in enumerate(pairwise(face.keys)):
        if other[0] - one[0] == 1:
            shot = times[index + 1] + 1 / (2 * (windows.picture.rate or pace))
            before = nearest_frame(shot + delay + NUDGE, pace) - Fraction(1, 2)
            times[index] = times[index + 1] = before / pace - delay
    in_order = zip(accumulate(times, max), face.keys, strict=True)
    return tuple((float(time), windows.at(x, y)) for time, (_, x, y) in in_order)


def _reach(blur: Blur) -> tuple[Fraction, Fraction]:
    return blur.first_frame_at or -_FOREVER, blur.next_frame_at or _FOREVER


def _by_file(project: Project, kind: type[R]) -> dict[str, list[R]]:
    found = defaultdict(list)
    for region in sorted(project.all(kind).values(), key=lambda region: (region.start, region.box)):
        found[region.sha256].append(region)
    return found
