"""Who speaks into which member of a take, from how their levels differ from moment to moment.

Gains differ, and every microphone picks up every voice, so no level says anything by itself. But the difference between
two members keeps to one value while one person speaks, and to another while the other does.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from studiobay.video.clips import Member
from studiobay.video.intervals import Interval, joined
from studiobay.video.take_sound import Milliseconds
from studiobay_activities.media.takes.sketch import FRAMES_PER_SECOND, Floats, Sketch, averaged

Flags = NDArray[np.bool_]

_STEPS_PER_SECOND = 10
_ABOVE_BACKGROUND_DB = 8
_RANGE_DB = 45
_EVIDENCE = 15
"""Steps for which a member must be the nearer one, to count as somebody's."""

_APART_DB, _CAMERA_APART_DB = 6, 12
"""How far the two values must differ. A camera's automatic gain makes some difference by itself."""
_CLEAREST_DB, _MICROPHONE_BONUS_DB = 40, 15
_NEARER_CAMERA_DB = 0.75
_HOLD = Fraction(4, 10)


class _Level:
    """Of one member, in decibels, at each step of the take."""

    def __init__(self, member: Member, sketch: Sketch, steps: int) -> None:
        times = ((np.arange(steps) + 0.5) / _STEPS_PER_SECOND - float(member.offset)) * float(member.pace)
        self.running: Flags = (times >= 0) & (times < sketch.seconds)
        frames = (times * FRAMES_PER_SECOND).astype(int)
        power = averaged(sketch.bands.sum(axis=0), 2).take(frames, mode="clip") + np.float32(1e-12)
        quiet, loud = np.quantile(power[self.running] if self.running.any() else power, (0.05, 0.995))
        background = max(quiet, loud / 10 ** (_RANGE_DB / 10))
        self.clarity = min(10 * math.log10(loud / background), _CLEAREST_DB)
        self.sounding: Flags = self.running & (power > background * 10 ** (_ABOVE_BACKGROUND_DB / 10))
        self.brief, self.steady = (10 * np.log10(averaged(power, reach) + background) for reach in (1, 4))


class Voices:
    def __init__(self, members: Sequence[Member], sketches: Mapping[str, Sketch]) -> None:
        steps = math.ceil(max(member.ends for member in members) * _STEPS_PER_SECOND)
        self._members = {member.asset: member for member in members}
        levels = {
            name: _Level(it, sketches[name], steps)
            for name, it in self._members.items()
            if not sketches[name].is_silent
        }

        def merit(name: str) -> int:
            return round((levels[name].clarity + _MICROPHONE_BONUS_DB * (not self._members[name].picture)) / 3)

        self._levels = {name: levels[name] for name in sorted(levels, key=merit, reverse=True)}
        """The one that is best to listen to first."""
        self._usual = cache(self._usual_differences)

    def worth_hearing(self, always: Sequence[str]) -> list[str]:
        """Those or else the best member, and each that is nearer to some voice than all those before it."""
        heard = [name for name in self._levels if name in always]
        for name, level in self._levels.items():
            apart = _CAMERA_APART_DB if self._members[name].picture else _APART_DB
            shared = np.all([self._levels[other].running for other in heard], axis=0) & level.running
            # One that only runs while no other does has nothing to be compared with, and is a stand-in.
            if not heard or (self._nearest(name, heard, 1 / 2, apart) & shared).sum() >= _EVIDENCE:
                heard.append(name)
        return heard

    def turns(self, heard: Sequence[str]) -> tuple[dict[str, Milliseconds], dict[str, Milliseconds]]:
        """Those of each heard member, and the stretches that other members stand in for them."""
        heard = [name for name in self._levels if name in heard]
        speaking: dict[str, Flags] = {}
        for name in heard:
            # Of two that hear the same, the better one has the voice.
            others = [it for it in heard if it != name and (it in speaking or self._usual(name, it, _APART_DB))]
            if (own := self._nearest(name, others, 1 / 3, _APART_DB)).sum() >= _EVIDENCE or not speaking:
                speaking[name] = own
        stand_ins: dict[str, list[Interval]] = {}
        edges = sorted(
            {edge for name in self._levels for edge in (self._members[name].offset, self._members[name].ends)}
        )
        for start, end in pairwise(edges):
            running = [it for it in self._levels if self._members[it].offset <= start < self._members[it].ends]
            present, absent = [it for it in heard if it in running], [it for it in heard if it not in running]
            if not absent or not (spare := next((it for it in running if it not in heard), None)):
                continue
            spans = [(start, end)]
            if present:
                # It plays only for the voice that is missing, and so does not spoil those that have their microphones.
                missed = self._nearest(spare, present, 1 / 2, _APART_DB)
                missed[: round(start * _STEPS_PER_SECOND)] = missed[round(end * _STEPS_PER_SECOND) :] = False
                spans = [(max(start, first - _HOLD), min(end, last + _HOLD)) for first, last in _spans(missed)]
                for name, own in speaking.items():
                    own[missed] = [name] == absent
            stand_ins.setdefault(spare, []).extend(spans)
        return (
            {name: _in_milliseconds(_spans(own)) for name, own in speaking.items()},
            {name: _in_milliseconds(spans) for name, spans in stand_ins.items() if spans},
        )

    def nearest_cameras(self, speakers: Sequence[str]) -> dict[str, str]:
        cameras = [name for name in self._levels if self._members[name].picture]
        if len(cameras) < 2 or len(speakers) < 2:
            return {}
        filmed = np.all([self._levels[name].running for name in (*cameras, *speakers)], axis=0)
        alone = [
            filmed & self._nearest(name, [it for it in speakers if it != name], 2 / 3, _APART_DB) for name in speakers
        ]
        if min(map(np.sum, alone)) < _EVIDENCE:
            return {}
        table = np.array([[np.median(self._levels[camera].steady[steps]) for camera in cameras] for steps in alone])
        # What is left without each voice's own loudness and each camera's gain is how near they are to each other.
        table -= table.mean(axis=0)
        table -= table.mean(axis=1, keepdims=True)
        nearest = {}
        while table.max() >= _NEARER_CAMERA_DB:
            speaker, camera = divmod(int(table.argmax()), len(cameras))
            nearest[speakers[speaker]] = cameras[camera]
            table[speaker] = table[:, camera] = 0
        return nearest

    def _nearest(self, name: str, others: Sequence[str], share: float, apart: float) -> Flags:
        """When it has a voice of its own: its lead is that share of the way from its least to its greatest."""
        level = self._levels[name]
        nearest = level.sounding.copy()
        for other in others:
            usual, theirs = self._usual(name, other, apart), self._levels[other]
            leads = level.brief - theirs.brief > usual[0] + share * (usual[1] - usual[0]) if usual else False
            nearest &= leads | ~theirs.running
        return nearest

    def _usual_differences(self, name: str, other: str, apart: float) -> tuple[float, float] | None:
        """Its lead over the other while the other's voice is heard, and while its own is. None if it has no voice."""
        mine, theirs = self._levels[name], self._levels[other]
        both = mine.running & theirs.running & (mine.sounding | theirs.sounding)
        if len(differences := (mine.steady - theirs.steady)[both]) < 2 * _EVIDENCE:
            return None
        low, high = _two_values(differences)
        own = mine.sounding[both] & (differences > (low + high) / 2)
        return (low, high) if high - low >= apart and own.sum() >= _EVIDENCE else None


def _two_values(values: Floats) -> tuple[float, float]:
    """The two that they lie nearest to, however rare one is."""
    values, fits = np.sort(values), []
    for rank in {_EVIDENCE // 2, len(values) // 10}:
        low, high = values[rank], values[-1 - rank]
        for _ in range(10):
            split = int(np.searchsorted(values, (low + high) / 2).clip(1, len(values) - 1))
            low, high = values[split // 2], values[(split + len(values)) // 2]
        fits.append((np.minimum(abs(values - low), abs(values - high)).sum(), float(low), float(high)))
    return min(fits)[1:]


def _spans(flags: Flags) -> list[Interval]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(Fraction(start, _STEPS_PER_SECOND), Fraction(end, _STEPS_PER_SECOND)) for start, end in edges]


def _in_milliseconds(spans: Sequence[Interval]) -> Milliseconds:
    return [(round(start * 1000), round(end * 1000)) for start, end in joined(spans)]
