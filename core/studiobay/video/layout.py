"""Where each clip of the main track falls in the episode."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from studiobay.base.times import nearest_frame
from studiobay.video.clips import Clip

NUDGE = Fraction(1, 500)
"""Seconds. When 60 frames become 30, every other one is a tie, which rounded timestamps would break unevenly."""


@dataclass(frozen=True)
class Placed:
    id: str
    clip: Clip
    first_frame: int
    frames: int
    rate: Fraction
    source_frame: int = 0
    """Its first frame, counted from the start of the source as played at the clip's speed and the episode's rate."""
    overlap: int = 0
    """Its first frames, which it shares with the clip before it in a crossfade."""
    overlapped: int = 0
    """Its last frames, which it shares with the clip after it."""
    held: int = 0
    """Frames after its own for which its last one stays, because narration outlasts the footage."""

    @property
    def showing(self) -> str:
        """What tells two placings of a recording apart. No cut changes it."""
        return self.clip.origin or self.id

    @property
    def starts(self) -> Fraction:
        return self.first_frame / self.rate

    @property
    def footage_ends(self) -> Fraction:
        return (self.first_frame + self.frames) / self.rate

    @property
    def ends(self) -> Fraction:
        return (self.first_frame + self.frames + self.held) / self.rate

    def source_time(self, episode_time: Fraction) -> Fraction:
        """Always inside the clip, though its last frame may have been rounded past its end."""
        return min(self.clip.start + (episode_time - self.starts) * self.clip.speed, self.clip.end - NUDGE)

    def episode_time(self, source_time: Fraction) -> Fraction:
        return self.starts + (source_time - self.clip.start) / self.clip.speed


def lay_out(clips: Mapping[str, Clip], rate: Fraction) -> list[Placed]:
    placed: list[Placed] = []
    at = previous = 0
    for id, clip in clips.items():
        first = _played_frame(clip.start, clip.speed, rate)
        # A change of rate or speed can round a clip down to nothing; it keeps a frame so that it never vanishes.
        frames = max(1, _played_frame(clip.end, clip.speed, rate) - first)
        # A crossfade takes at most half of either clip, so no three clips ever overlap.
        overlap = min(nearest_frame(clip.crossfade, rate), frames // 2, previous // 2) if clip.crossfade else 0
        if overlap:
            placed[-1] = replace(placed[-1], overlapped=overlap)
        placed.append(Placed(id, clip, at - overlap, frames, rate, first, overlap))
        at, previous = at - overlap + frames, frames
    return placed


def held_until(layout: list[Placed], time: Fraction) -> list[Placed]:
    if not layout or time <= (last := layout[-1]).ends:
        return layout
    return [*layout[:-1], replace(last, held=math.ceil((time - last.footage_ends) * last.rate))]


def _played_frame(time: Fraction, speed: Fraction, rate: Fraction) -> int:
    """`nearest_frame(time / speed, rate)` in whole numbers, which is ten times as fast on a long timeline."""
    above = time.numerator * speed.denominator * rate.numerator
    below = time.denominator * speed.numerator * rate.denominator
    return (2 * above + below) // (2 * below)
