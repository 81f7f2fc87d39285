"""SMPTE timecode. It counts frames, so at 29.97 an hour of it is longer than an hour unless it drops numbers."""

import math
import re
from fractions import Fraction
from typing import NamedTuple, Self

TIMECODE = r"\d\d[:;.]\d\d[:;.]\d\d[:;.,]\d{2,3}"

_DROPPING_RATES = (Fraction(30000, 1001), Fraction(60000, 1001))


def can_drop(rate: Fraction) -> bool:
    return rate in _DROPPING_RATES


class Timecode(NamedTuple):
    hours: int
    minutes: int
    seconds: int
    frames: int
    drop: bool = False
    """The first numbers of each minute are skipped, except in every tenth."""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not re.fullmatch(TIMECODE, text, re.ASCII):
            return None
        hours, minutes, seconds, frames = map(int, re.split("[:;.,]", text))
        return cls(hours, minutes, seconds, frames, drop=text[8] in ";,")

    @classmethod
    def of(cls, frame: int, rate: Fraction, *, drop: bool) -> Self:
        """It starts again at midnight."""
        base, drop = math.ceil(rate), drop and can_drop(rate)
        if drop:
            minute = 60 * base - (skipped := base // 15)
            tens, rest = divmod(frame, 10 * minute + skipped)
            frame += skipped * (9 * tens + max(0, rest - skipped) // minute)
        seconds, frames = divmod(frame, base)
        return cls(seconds // 3600 % 24, seconds // 60 % 60, seconds % 60, frames, drop)

    def frame(self, rate: Fraction) -> int:
        """Counted from midnight."""
        base, minutes = math.ceil(rate), self.hours * 60 + self.minutes
        skipped = base // 15 * (minutes - minutes // 10) if self.drop and can_drop(rate) else 0
        return (minutes * 60 + self.seconds) * base + self.frames - skipped

    def __str__(self) -> str:
        return f"{self.hours:02}:{self.minutes:02}:{self.seconds:02}{';' if self.drop else ':'}{self.frames:02}"
