"""How loud each recorder of a take is at each moment, and what two of them say about who is near which.

Gains differ, and every microphone picks up every voice, so no level says anything by itself. But the difference between
two recorders keeps to one value while one person speaks, and to another while the other does.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from studiobay.video.clips import Member
from studiobay_activities.media.levels import Floats
from studiobay_activities.media.silence import Flags
from studiobay_activities.media.sliding import averaged
from studiobay_activities.media.takes.sketch import FRAMES_PER_SECOND, Sketch

STEPS_PER_SECOND = 10
EVIDENCE = 15
"""Steps for which something must hold, to be believed."""

_ABOVE_BACKGROUND_DB = 8
_RANGE_DB = 45
_CLEAREST_DB, _DRY_DB, _MICROPHONE_BONUS_DB = 40, 20, 15
_APART_DB = 6


class Level:
    """Of one recorder, in decibels, at each step of the take."""

    def __init__(self, parts: Sequence[Member], sketches: Mapping[str, Sketch], steps: int) -> None:
        self.running: Flags = np.zeros(steps, bool)
        power, dips = np.zeros((2, steps), np.float32)
        for part in parts:
            sketch = sketches[part.asset]
            times = ((np.arange(steps) + 0.5) / STEPS_PER_SECOND - float(part.offset)) * float(part.pace)
            inside = (times >= 0) & (times < sketch.seconds)
            frames = (times[inside] * FRAMES_PER_SECOND).astype(int)
            power[inside] = averaged(sketch.bands.sum(axis=0), 2)[frames]
            dips[inside] = np.abs(sketch.rhythm[:, frames]).mean(axis=0)
            self.running |= inside
        quiet, loud = np.quantile(power[self.running] if self.running.any() else power, (0.05, 0.995)) + 1e-12
        background = max(quiet, loud / 10 ** (_RANGE_DB / 10))
        self.sounding: Flags = power > background * 10 ** (_ABOVE_BACKGROUND_DB / 10)
        self.brief, self.steady = (10 * np.log10(averaged(power, reach) + background) for reach in (1, 4))
        # Noise fills the pauses, and a room's echoes fill the dips between syllables.
        dryness = float(dips[self.sounding].sum()) / max(1, int(self.sounding.sum()))
        clarity = min(10 * math.log10(loud / background), _CLEAREST_DB) + _DRY_DB * dryness
        self.merit = clarity + _MICROPHONE_BONUS_DB * (not parts[0].picture)
        """How good it is to listen to."""


@dataclass(frozen=True)
class Contrast:
    """Between the moments when one recorder leads another by the most, and those when it leads by the least."""

    least: float
    most: float
    rise: float
    """By how much the one is louder then."""
    drop: float
    """By how much the other is quieter."""
    share: float
    """Of all their sound."""
    likeness: float
    """The correlation of their syllables the rest of the time, which shows whether it has the other's voice too."""


def contrast(mine: Level, theirs: Level) -> Contrast | None:
    """None if the one has no sound of its own."""
    both = mine.running & theirs.running & (mine.sounding | theirs.sounding)
    if len(leads := (mine.steady - theirs.steady)[both]) < 2 * EVIDENCE:
        return None
    least, most = _two_values(leads)
    own = leads > (least + most) / 2
    if most - least < _APART_DB or np.count_nonzero(own & mine.sounding[both]) < EVIDENCE // 2:
        return None
    rise, other = (float(np.median(it.steady[both][own]) - np.median(it.steady[both][~own])) for it in (mine, theirs))
    here, there = ((it.brief - it.steady)[both][~own] for it in (mine, theirs))
    likeness = float(here @ there / (np.sqrt((here @ here) * (there @ there)) + 1e-9))
    return Contrast(least, most, rise, -other, float(own.mean()), likeness)


def _two_values(values: Floats) -> tuple[float, float]:
    """The two that they lie nearest to, however rare one is."""
    values, fits = np.sort(values), []
    for rank in {EVIDENCE // 2, len(values) // 10}:
        low, high = values[rank], values[-1 - rank]
        for _ in range(10):
            split = int(np.searchsorted(values, (low + high) / 2).clip(1, len(values) - 1))
            low, high = values[split // 2], values[(split + len(values)) // 2]
        fits.append((np.minimum(abs(values - low), abs(values - high)).sum(), float(low), float(high)))
    return min(fits)[1:]
