"""How an EDL, which has one rate and does not say it, counts a source's frames and its speed."""

import math
from fractions import Fraction

from studiobay.base.times import nearest_frame
from studiobay.video.timecode import Timecode
from studiobay_activities.interchange.cut import Source


def first_frame(source: Source, rate: Fraction) -> int:
    """A source at another rate keeps the hours, minutes and seconds of its timecode."""
    start, own = source.original.start, source.rate
    if own is None:
        return nearest_frame(start, rate)
    timecode = Timecode.of(nearest_frame(start, own), own, drop=source.original.drop_frame)
    return timecode._replace(frames=timecode.frames * math.ceil(rate) // math.ceil(own)).frame(rate)


def speed_meant(frames_a_second: Fraction, rate: Fraction) -> Fraction:
    """It is given to a tenth of a frame a second, so a round speed that is as near is the one meant."""
    round_speed = round(frames_a_second / rate, 2)
    return round_speed if abs(round_speed * rate - frames_a_second) <= Fraction(1, 20) else frames_a_second / rate


def drops_frames(source: Source | None, otherwise: bool) -> bool:
    """A source with no timecode of its own is counted as the list is."""
    if source and source.rate and (source.original.start or source.original.drop_frame):
        return source.original.drop_frame
    return otherwise
