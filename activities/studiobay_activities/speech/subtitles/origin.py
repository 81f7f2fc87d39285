"""The time in a subtitle file at which its recording starts: 0:00, or the recording's timecode."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted
from studiobay.base.times import clock
from studiobay.video.alignment import Stretch
from studiobay_activities.speech.subtitles.reading import Subtitles

_LATE = 600
"""Seconds. Speech seldom starts this late by chance."""
_HOUR = 3600


def may_follow_timecode(stretches: Sequence[Stretch], seconds: Fraction) -> bool:
    """If not, the recording need not be opened."""
    return stretches[0].start >= _LATE or stretches[-1].start >= seconds


def follows_timecode(stretches: Sequence[Stretch], seconds: Fraction, timecode: Fraction) -> bool:
    """Whether it puts more of them in the recording than 0:00 does, or as many and explains a late start."""
    plain, shifted = (sum(_is_in(one, origin, seconds) for one in stretches) for origin in (Fraction(0), timecode))
    return shifted > plain or (shifted == plain > 0 and timecode >= _LATE)


def placed(stretches: Sequence[Stretch], origin: Fraction, seconds: Fraction, name: str, recording: str) -> Subtitles:
    """In the recording's own time. A cue that runs over either end is shortened, and keeps its words."""
    inside = [
        replace(one, start=max(one.start - origin, Fraction(0)), end=min(one.end - origin, seconds))
        for one in stretches
        if _is_in(one, origin, seconds)
    ]
    if not inside:
        first = stretches[0].start
        since = f" from {clock(origin)}" if origin else ""
        # Editors start a timeline on the hour. But it may be of another cut, or the file of a longer recording.
        likely = clock(first // _HOUR * _HOUR or _HOUR)
        raise Refusal(
            f"{name} starts at {clock(first)}, but {recording} is only {clock(seconds)} long{since}.",
            f'Give `origin`, the time in the file at which that recording starts, such as "{likely}".',
        )
    outside = [one for one in stretches if not _is_in(one, origin, seconds)]
    if not outside:
        return Subtitles(inside, [])
    lost = counted(len({one.cue for one in outside}), "cue")
    return Subtitles(inside, [f"left out {lost} outside the recording, the first at {clock(outside[0].start)}"])


def _is_in(stretch: Stretch, origin: Fraction, seconds: Fraction) -> bool:
    return max(stretch.start, origin) < min(stretch.end, origin + seconds)
