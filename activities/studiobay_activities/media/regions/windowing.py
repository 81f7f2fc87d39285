"""The filters that fill a frame from a window of the source, as that rests, pans or zooms.

`zoompan`, or `scale` and `crop`, move by whole pixels, which makes a zoom tremble. `perspective` places a picture to
1/256 of one, but is slow. So frames are taken in runs, and only those on which the window changes size go through it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from operator import itemgetter

from studiobay.video.clips import Region
from studiobay_activities.media.conversion import Stream, counted
from studiobay_activities.media.presets import scaled_size
from studiobay_activities.media.regions.windows import WHOLE, Path, Windows, between, eased

Size = tuple[int, int]

_MOST_GROWTH = 1.5
"""Within a run. That keeps what `perspective` works on near the frame's size, however large the source is."""

_BACKGROUND_PIXELS = 96
_BACKGROUND_BLUR = 4
_BACKGROUND_LIGHT = 0.55
_BLACK = {"y": 16, "u": 128, "v": 128}


@dataclass(frozen=True)
class _Move:
    """From one window to another, in pixels of the source, between two times that are counted in frames."""

    start: float
    end: float
    first: Region
    last: Region

    def at(self, frame: int) -> Region:
        if self.first == self.last:
            return self.first
        return between(self.first, self.last, eased((frame - self.start) / (self.end - self.start)))


@dataclass(frozen=True)
class _Rest:
    """A window at rest, in pixels of the source at the size `grid`. Its edges are even, so it is a plain crop."""

    grid: Size
    window: Region

    @classmethod
    def of(cls, window: Region | None, windows: Windows) -> "_Rest":
        """The grid goes by the window alone, so that it is in the very same place in every chunk."""
        grid, frame = working_size(windows, ((0, window),)), windows.size
        shares = window or windows.usual
        size = [max(2, round(share * pixels / 2) * 2) for share, pixels in zip(shares[2:], grid, strict=True)]
        if all(abs(side - wanted) <= 2 for side, wanted in zip(size, frame, strict=True)):
            size = list(frame)

        def edge(side: int) -> int:
            spare = grid[side] - size[side]
            wanted = (shares[side] + shares[side + 2] / 2) * grid[side] - size[side] / 2
            return math.trunc(round(min(max(wanted, min(0, spare)), max(0, spare)), 1) / 2) * 2

        return cls(grid, (edge(0), edge(1), size[0], size[1]))

    def as_shown(self, whole: Size, frame: Size) -> Region:
        """With its bars rounded, in pixels of the source at the size `whole`. A zoom ends exactly on this."""

        def extent(side: int) -> tuple[float, float]:
            axis = _Axis.of(_Run(0, self.grid, [self.window], None), side, frame[side])
            pixel, to_whole = axis.length / axis.scaled, whole[side] / self.grid[side]
            start = axis.start + (axis.crop_at(self.window, frame[side]) - axis.before) * pixel
            return start * to_whole, frame[side] * pixel * to_whole

        (left, width), (top, height) = extent(0), extent(1)
        return left, top, width, height


@dataclass(frozen=True)
class _Run:
    start: int
    grid: Size
    windows: Sequence[Region]
    zoom: _Move | None
    """Without one, all its windows are of one size."""


def working_size(windows: Windows, path: Path) -> Size:
    """For the whole source: as the fit makes it, or with all its own pixels if a window can show more of them."""
    source = windows.picture
    usual = scaled_size(source.width, source.height, windows.size, windows.fit)
    if source.width > usual[0] + 2 and any(window and window[2] < windows.usual[2] for _, window in path):
        return scaled_size(source.width, source.height, (source.width, math.inf), "fit")
    return usual


def windowed(stream: Stream, windows: Windows, path: Path, frames: int, rate: Fraction, *, clear: bool) -> Stream:
    """`stream` is the whole source at its `working_size`. With `clear` it has alpha, and so have any bars."""
    whole = working_size(windows, path)
    keys = [(time, _Rest.of(window, windows)) for time, window in path or [(0, None)]]
    runs, background = list(_runs(keys, frames, whole, windows.size)), None
    if windows.fit == "blur" and any(min(rest.window[:2]) < 0 for _, rest in keys):
        both = stream.split()
        stream, background, clear = both[0].filter("format", "yuva420p"), _background(both[1], windows, whole), True
    if len(runs) == 1:
        stream = _shown(stream, runs[0], windows.size, clear)
    else:
        copies = stream.split()
        parts = (
            copies[index].filter("trim", start_frame=run.start, end_frame=run.start + len(run.windows))
            for index, run in enumerate(runs)
        )
        first, *others = (_shown(part, run, windows.size, clear) for part, run in zip(parts, runs, strict=True))
        stream = counted(first.concat(*others), rate)
    return background.overlay(stream) if background else stream


def _runs(keys: Sequence[tuple[float, _Rest]], frames: int, whole: Size, frame: Size) -> Iterator[_Run]:
    edges = [(-1.0, keys[0][1]), *keys, (float(frames), keys[-1][1])]
    shown: list[tuple[tuple[Size, _Move | None, float], Region]] = []
    for (start, first), (end, last) in pairwise(edges):
        numbers = range(len(shown), min(frames, math.ceil(end)))
        if (first.grid, first.window[2:]) == (last.grid, last.window[2:]):
            pan = _Move(start, end, first.window, last.window)
            shown += [((first.grid, None, first.window[2]), pan.at(number)) for number in numbers]
        else:
            zoom = _Move(start, end, first.as_shown(whole, frame), last.as_shown(whole, frame))
            shown += [((whole, zoom, math.log(it[2], _MOST_GROWTH) // 1), it) for it in map(zoom.at, numbers)]
    at = 0
    for (grid, move, _), group in groupby(shown, key=itemgetter(0)):
        yield (run := _Run(at, grid, [window for _, window in group], move))
        at += len(run.windows)


def _shown(stream: Stream, run: _Run, frame: Size, clear: bool) -> Stream:
    across, down = (_Axis.of(run, side, frame[side]) for side in (0, 1))
    stream = stream.filter("scale", *run.grid).filter("crop", across.length, down.length, across.start, down.start)
    stream = stream.filter("scale", across.scaled, down.scaled).filter("format", "yuva420p" if clear else "yuv420p")
    stream = stream.filter("pad", across.room, down.room, across.before, down.before, "black@0" if clear else "black")
    if run.zoom:
        (left, right), (top, bottom) = across.sampled(run, run.zoom), down.sampled(run, run.zoom)
        corners = (left, top, right, top, left, bottom, right, bottom)
        stream = stream.filter("perspective", *corners, interpolation="cubic", eval="frame").filter("scale", *frame)
    else:
        x, y = (_by_frame([it.crop_at(window, frame[it.side]) for window in run.windows]) for it in (across, down))
        stream = stream.filter("crop", *frame, x, y, exact=1)
    return stream.filter("setsar", 1)


@dataclass(frozen=True)
class _Axis:
    """The part of the source that a run shows, in one direction, as it is cropped, scaled and padded."""

    side: int
    start: int
    length: int
    scaled: int
    before: int
    room: int

    @classmethod
    def of(cls, run: _Run, side: int, frame: int) -> "_Axis":
        low = math.floor(min(window[side] for window in run.windows) / 2) * 2
        high = math.ceil(max(window[side] + window[side + 2] for window in run.windows) / 2) * 2
        scale = frame / min(window[side + 2] for window in run.windows)
        scale = max(frame / (high - low), min(1, scale)) if run.zoom else scale
        start, end = max(0, low), min(run.grid[side], high)
        scaled, before = max(2, round((end - start) * scale / 2) * 2), round((start - low) * scale / 2) * 2
        return cls(side, start, end - start, scaled, before, max(before + scaled, round((high - low) * scale / 2) * 2))

    def at(self, pixel: float) -> float:
        return self.before + (pixel - self.start) * self.scaled / self.length

    def crop_at(self, window: Region, frame: int) -> int:
        return max(0, min(round(self.at(window[self.side])), self.room - frame))

    def sampled(self, run: _Run, zoom: _Move) -> tuple[str, str]:
        """Expressions for the window's two edges. `perspective` counts frames from 1, and takes pixels for points."""

        def edges(window: Region) -> tuple[float, float]:
            low, high = self.at(window[self.side]), self.at(window[self.side] + window[self.side + 2])
            half_a_step = ((high - low) / self.room - 1) / 2
            return low + half_a_step, high + half_a_step

        share = f"st(0,(in+({run.start - 1 - zoom.start:.3f}))/{zoom.end - zoom.start:.3f})"
        low, high = (
            f"{share};lerp({first:.3f},{last:.3f},ld(0)*ld(0)*(3-2*ld(0)))"
            for first, last in zip(edges(zoom.first), edges(zoom.last), strict=True)
        )
        return low, high


def _by_frame(values: Sequence[int], first: int = 0) -> str:
    """An expression for each frame's value. It is a balanced tree, since ffmpeg limits their depth."""
    if len(set(values)) == 1:
        return str(values[0])
    half = len(values) // 2
    return f"if(lt(n,{first + half}),{_by_frame(values[:half], first)},{_by_frame(values[half:], first + half)})"


def _background(stream: Stream, windows: Windows, whole: Size) -> Stream:
    """The source, filling the frame, out of focus and dimmed."""
    *_, width, height = Windows(windows.picture, windows.size, "crop").around(WHOLE)
    small = scaled_size(*windows.size, (_BACKGROUND_PIXELS, _BACKGROUND_PIXELS), "fit")
    return (
        stream.filter("crop", max(2, round(width * whole[0])), max(2, round(height * whole[1])))
        .filter("scale", *small, flags="area")
        .filter("format", "yuv444p")
        .filter("gblur", _BACKGROUND_BLUR)
        .filter("lutyuv", **{plane: f"lerp({black},val,{_BACKGROUND_LIGHT})" for plane, black in _BLACK.items()})
        .filter("scale", *windows.size)
        .filter("format", "yuv420p")
        .filter("setsar", 1)
    )
