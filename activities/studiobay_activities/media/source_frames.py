"""Which frames of a recording a layer shows, and how to reach them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from studiobay.base.times import nearest_frame
from studiobay.video.layout import NUDGE
from studiobay_activities.media.reading.footage import Footage
from studiobay_activities.media.reading.streams import Video

_JITTER = 0.00125
"""Seconds by which two timestamps that were rounded to milliseconds can be off, and a little more."""


@dataclass(frozen=True)
class Stretch:
    """Frames that come from one reading of the file. They are counted from the layer's 0:00, at the layer's pace."""

    zero: float
    """The timestamp that 0:00 would have, if the file played up to here as it does in this stretch."""
    speed: float
    first: int
    frames: int
    held: bool
    """It shows `first` throughout."""


def stretches(source: Footage, delay: Fraction, first: int, frames: int, pace: Fraction) -> Iterator[Stretch]:
    """Those that make up so many frames, of which `pace` are taken from each second. The asset starts at `delay`."""
    assert source.video
    parts = source.parts(source.video)

    def frame(time: float) -> int:
        return nearest_frame(Fraction(time) + delay + NUDGE, pace)

    end = first + frames
    while first < end:
        following = bisect_right(parts, first, key=lambda part: frame(part.at))
        part = parts[max(0, following - 1)]
        opens, closes = frame(part.at), max(frame(part.at) + 1, frame(part.until))
        stop = min(end, frame(parts[following].at)) if following < len(parts) else end
        # Around a part lies what was cut, so a gap shows the part's nearest frame.
        shown = min(max(first, opens), closes - 1) if part.speed else opens
        held = shown != first or not part.speed
        stop = stop if held else min(stop, closes)
        speed = part.speed or 1
        zero = part.start - (part.at + float(delay)) * speed
        yield Stretch(
            zero if speed != 1 else _clear_of_ties(zero, source.video, pace), speed, shown, stop - first, held
        )
        first = stop


def _clear_of_ties(zero: float, video: Video, pace: Fraction) -> float:
    """Frames that come midway between two of the episode's would go now to one and now to the other, and judder."""
    period = 1 / max(pace, video.shown.rate or pace)
    past_a_tie = (video.start - zero + NUDGE + 1 / (2 * pace)) % period
    return zero - 2 * _JITTER * (min(past_a_tie, period - past_a_tie) < _JITTER)
