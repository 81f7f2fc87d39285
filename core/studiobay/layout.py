"""Where each clip of the main track falls in the episode."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from studiobay.timeline import Clip
from studiobay.times import nearest_frame


@dataclass(frozen=True)
class Placed:
    id: str
    clip: Clip
    first_frame: int
    frames: int
    rate: Fraction

    @property
    def starts(self) -> Fraction:
        return self.first_frame / self.rate

    @property
    def ends(self) -> Fraction:
        return (self.first_frame + self.frames) / self.rate

    def episode_time(self, source_time: Fraction) -> Fraction:
        return self.starts + source_time - self.clip.start


def lay_out(clips: Mapping[str, Clip], rate: Fraction) -> list[Placed]:
    placed, at = [], 0
    for id, clip in clips.items():
        frames = nearest_frame(clip.end, rate) - nearest_frame(clip.start, rate)
        placed.append(Placed(id, clip, at, frames, rate))
        at += frames
    return placed
