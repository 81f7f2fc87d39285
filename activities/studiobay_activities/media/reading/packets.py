"""A file's timing as its packets tell it. Headers may give no length, a guessed one, or that of a longer file."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

ENTRIES = "packet=stream_index,pts_time,dts_time,duration_time,flags:packet_side_data=side_data_type"
"""What to ask of ffprobe, as CSV."""

_JUMP_BACK, _JUMP_AHEAD = 0.1, 10
"""Seconds. ffmpeg takes a longer step for a new clock, in the formats whose clock may start again."""

_JITTER = 0.25
"""The share of a frame by which a steady recorder's timestamps may be early or late."""


@dataclass
class Timing:
    """Of one stream, in the file's own seconds."""

    start: float = math.inf
    last: float = -math.inf
    """When the last packet begins."""
    before_last: float = -math.inf
    """No packet that is shown up to this time is stored after the last one, so they are there in a file that is cut."""
    end: float = -math.inf
    packets: int = 0
    untimed: bool = False
    """Some packet has no presentation time."""
    jumps: bool = False
    reconfigured: bool = False
    """Some packet brings new settings for the decoder."""
    encrypted: bool = False
    keyframes: list[float] = field(default_factory=list)
    steps: Counter[int] = field(default_factory=Counter)
    """How many packets come each number of milliseconds after the one before."""
    spans: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """The seconds that those steps add up to, unrounded."""
    decoded: float | None = None
    """When the packet that was last counted is decoded."""

    @property
    def rate(self) -> Fraction | None:
        """Packets a second, at the most common pace. A dropped or held frame does not count against it."""
        if self.last <= self.start:
            return None
        seconds, packets = self.last - self.start, self.packets - 1
        if self.steps:
            usual = self.steps.most_common(1)[0][0]
            regular = [step for step in self.steps if abs(step - usual) <= max(1, usual * _JITTER)]
            seconds, packets = sum(self.spans[step] for step in regular), sum(self.steps[step] for step in regular)
        return Fraction(packets / seconds).limit_denominator(1001) or Fraction(1, 1001)


def read_timings(listing: Path, picture: int | None) -> dict[int, Timing]:
    """By stream. Only the picture's keyframes and pace are kept."""
    timings: defaultdict[int, Timing] = defaultdict(Timing)
    timing = Timing()
    with listing.open(errors="replace") as lines:
        for line in lines:
            fields = line.split(",")
            if len(fields) >= 5 and fields[0].isdigit():
                index = int(fields[0])
                _count(timing := timings[index], *fields[1:5], picture=index == picture)
            if len(fields) != 5:
                timing.reconfigured |= "New Extradata" in line
                timing.encrypted |= "Encryption" in line
    return {index: timing for index, timing in timings.items() if timing.packets}


def _count(timing: Timing, shown: str, decoded: str, duration: str, flags: str, *, picture: bool) -> None:
    if shown == "N/A":
        timing.untimed = True
        at = max(timing.end, 0) if decoded == "N/A" else float(decoded)
    else:
        at = float(shown)
    if decoded != "N/A":
        before, timing.decoded = timing.decoded, at if decoded == shown else float(decoded)
        step = 0 if before is None else timing.decoded - before
        if not -_JUMP_BACK < step < _JUMP_AHEAD:
            timing.jumps = True
        if picture and step >= 0.001:
            timing.steps[round(step * 1000)] += 1
            timing.spans[round(step * 1000)] += step
    if picture and flags.startswith("K"):
        timing.keyframes.append(at)
    if "D" in flags:  # An edit list hides it.
        return
    timing.packets += 1
    if at < timing.start:
        timing.start = at
    if at > timing.last:
        timing.before_last, timing.last = timing.last, at
        timing.end = at if duration == "N/A" else at + float(duration)
