"""A file's timing as its packets tell it. Headers may give no length, a guessed one, or that of a longer file."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

ENTRIES = "packet=stream_index,pts_time,dts_time,duration_time,flags"
"""What to ask of ffprobe, as CSV."""


@dataclass
class Timing:
    """Of one stream, in the file's own seconds."""

    start: float = math.inf
    last: float = -math.inf
    """When the last packet begins."""
    end: float = -math.inf
    packets: int = 0
    untimed: bool = False
    """Some packet has no presentation time."""
    keyframes: list[float] = field(default_factory=list)
    steps: Counter[int] = field(default_factory=Counter)
    """How many packets last each number of milliseconds."""

    @property
    def rate(self) -> Fraction | None:
        """Packets a second: the mean if they are regular, or else the most common pace."""
        if self.last <= self.start:
            return None
        mean = (self.last - self.start) / (self.packets - 1)
        usual = self.steps.most_common(1)[0][0] / 1000 if self.steps else mean
        return Fraction(1 / (mean if abs(mean - usual) <= 0.001 else usual)).limit_denominator(1001)


def read_timings(listing: Path, picture: int | None) -> dict[int, Timing]:
    """By stream. Only the picture's keyframes are kept."""
    timings: defaultdict[int, Timing] = defaultdict(Timing)
    with listing.open(errors="replace") as lines:
        for line in lines:
            fields = line.split(",")
            if len(fields) < 5 or not fields[0].isdigit():
                continue
            index, shown, decoded, duration, flags = fields[:5]
            timing = timings[int(index)]
            timing.untimed |= shown == "N/A"
            at = float(next((time for time in (shown, decoded) if time != "N/A"), max(timing.end, 0)))
            lasts = 0 if duration == "N/A" else float(duration)
            if int(index) == picture and flags.startswith("K"):
                timing.keyframes.append(at)
            if "D" not in flags:  # An edit list hides the others.
                timing.start, timing.last = min(timing.start, at), max(timing.last, at)
                timing.end = max(timing.end, at + lasts)
                timing.packets += 1
                if step := round(lasts * 1000):
                    timing.steps[step] += 1
    return {index: timing for index, timing in timings.items() if timing.packets}
