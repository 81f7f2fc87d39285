"""The filters that fill a frame from a window of the source, as that rests, pans or zooms.

`zoompan`, or `scale` and `crop`, move by whole pixels, which makes a zoom tremble. `perspective` places a picture to
1/256 of one, but is slow. So frames are taken in runs, and only those on which the window changes size go through it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise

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
class _Run:
    start: int
    windows: Sequence[Region]
    zoom: _Move | None
    """Without one, all its windows are of one size."""


def working_size(windows: Windows, path: Path) -> Size:
    """For the whole source: as the fit makes it, or with as many more of its own pixels as a window can show."""
    source = windows.picture
    usual = scaled_size(source.width, source.height, windows.size, windows.fit)
    width = min(source.width, windows.size[0] / min((window[2] for _, window in path if window), default=math.inf))
    return scaled_size(source.width, source.height, (width, math.inf), "fit") if width > usual[0] + 2 else usual


def windowed(stream: Stream, windows: Windows, path: Path, frames: int, rate: Fraction, *, clear: bool) -> Stream:
    """`stream` is the whole source at its `working_size`. With `clear` it has alpha, and so have any bars."""
    whole = working_size(windows, path)
    keys = [(time, _in_pixels(window or windows.usual, whole, windows.size)) for time, window in path or [(0, None)]]
    runs, background = list(_runs(keys, frames)), None
    if windows.fit == "blur" and any(left < 0 or top < 0 for _, (left, top, *_) in keys):
        both = stream.split()
        stream, background, clear = both[0].filter("format", "yuva420p"), _background(both[1], windows, whole), True
    if len(runs) == 1:
        stream = _shown(stream, runs[0], whole, windows.size, clear)
    else:
        copies = stream.split()
        parts = (
            copies[index].filter("trim", start_frame=run.start, end_frame=run.start + len(run.windows))
            for index, run in enumerate(runs)
        )
        first, *others = (_shown(part, run, whole, windows.size, clear) for part, run in zip(parts, runs, strict=True))
        stream = counted(first.concat(*others), rate)
    return background.overlay(stream) if background else stream


def _in_pixels(window: Region, whole: Size, frame: Size) -> Region:
    """With even edges, so that a window at rest is a plain crop, and a move ends exactly on it."""
    size = [max(2, round(share * pixels / 2) * 2) for share, pixels in zip(window[2:], whole, strict=True)]
    if all(abs(side - wanted) <= 2 for side, wanted in zip(size, frame, strict=True)):
        size = list(frame)

    def edge(side: int) -> int:
        spare = whole[side] - size[side]
        wanted = (window[side] + window[side + 2] / 2) * whole[side] - size[side] / 2
        return math.trunc(round(min(max(wanted, min(0, spare)), max(0, spare)), 1) / 2) * 2

    return edge(0), edge(1), size[0], size[1]


def _runs(keys: Sequence[tuple[float, Region]], frames: int) -> Iterator[_Run]:
    edges = [(-1.0, keys[0][1]), *keys, (float(frames), keys[-1][1])]
    shown: list[tuple[_Move | Size, Region]] = []
    for (start, first), (end, last) in pairwise(edges):
        move = _Move(start, end, first, last)
        kind = (int(first[2]), int(first[3])) if first[2:] == last[2:] else move
        shown += [(kind, move.at(frame)) for frame in range(len(shown), min(frames, math.ceil(end)))]
    at = 0
    for (kind, _), group in groupby(shown, key=lambda one: (one[0], math.floor(math.log(one[1][2], _MOST_GROWTH)))):
        yield (run := _Run(at, [window for _, window in group], kind if isinstance(kind, _Move) else None))
        at += len(run.windows)


def _shown(stream: Stream, run: _Run, whole: Size, frame: Size, clear: bool) -> Stream:
    across, down = (_Axis.of(run, side, whole[side], frame[side]) for side in (0, 1))
    stream = stream.filter("crop", across.length, down.length, across.start, down.start)
    stream = stream.filter("scale", across.scaled, down.scaled).filter("format", "yuva420p" if clear else "yuv420p")
    stream = stream.filter("pad", across.room, down.room, across.before, down.before, "black@0" if clear else "black")
    if run.zoom:
        (left, right), (top, bottom) = across.sampled(run, run.zoom), down.sampled(run, run.zoom)
        corners = (left, top, right, top, left, bottom, right, bottom)
        stream = stream.filter("perspective", *corners, interpolation="cubic", eval="frame").filter("scale", *frame)
    else:
        x, y = (_by_frame([round(axis.at(window[axis.side])) for window in run.windows]) for axis in (across, down))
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
    def of(cls, run: _Run, side: int, whole: int, frame: int) -> "_Axis":
        low = math.floor(min(window[side] for window in run.windows) / 2) * 2
        high = math.ceil(max(window[side] + window[side + 2] for window in run.windows) / 2) * 2
        scale = frame / min(window[side + 2] for window in run.windows)
        scale = max(frame / (high - low), min(1, scale)) if run.zoom else scale
        start, end = max(0, low), min(whole, high)
        scaled, before = max(2, round((end - start) * scale / 2) * 2), round((start - low) * scale / 2) * 2
        return cls(side, start, end - start, scaled, before, max(before + scaled, round((high - low) * scale / 2) * 2))

    def at(self, pixel: float) -> float:
        return self.before + (pixel - self.start) * self.scaled / self.length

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
