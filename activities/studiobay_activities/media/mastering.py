"""The gain of each bus from moment to moment: its balance, the loudness target and the limiter, from levels alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from studiobay.video.bookends import ROLES
from studiobay_activities.media.audio_layout import Bus, Voice
from studiobay_activities.media.levels import ENERGY, PEAK, Floats, gain_of, loudness_of
from studiobay_activities.media.mix_levels import SPEECH_RANGE_LU, STEPS_PER_SECOND, Balance, MixLevels, scaled
from studiobay_activities.media.sliding import ease

CEILING_DB = -1.5
MOST_GAIN_DB = 45

GAIN_STEP_DB = 0.5
"""Gains move in steps, so that most edits leave them, and with them the encoded sound, as they were."""

_LIMITER_ATTACK, _LIMITER_RELEASE = 0.015 * STEPS_PER_SECOND, 0.08 * STEPS_PER_SECOND
_LIMITER_REACH = math.ceil(_LIMITER_RELEASE) + 2


@dataclass(frozen=True)
class Master:
    balance: Balance
    gain_db: float
    loudness: float | None

    def gains(self, levels: MixLevels, first: int, last: int) -> dict[Bus, Floats]:
        """At each edge of those steps. The mixer draws straight lines between them."""
        mix, gains = levels.mixed(self.balance, first - _LIMITER_REACH, last + _LIMITER_REACH)
        curve = _limited(mix[PEAK], self.gain_db)
        return {bus: gain[_LIMITER_REACH:-_LIMITER_REACH] * curve for bus, gain in gains.items()}


def master(levels: MixLevels, scratch: Path, gain_step_db: float = GAIN_STEP_DB) -> Master:
    """With the least gain that brings the mix within half a step of its target."""
    balance, hushed = _balanced(levels)
    with scratch.open("w+b") as spool:
        for first, last in levels.stretches():
            spool.write(levels.mixed(balance, first - _LIMITER_REACH, last + _LIMITER_REACH)[0].tobytes())

        def energies(gain_db: float | None) -> Iterator[Floats]:
            spool.seek(0)
            for first, last in levels.stretches():
                mix = np.fromfile(spool, np.float32, 2 * (last - first + 2 * _LIMITER_REACH)).reshape(2, -1)
                inner = mix[:, _LIMITER_REACH:-_LIMITER_REACH]
                yield (inner if gain_db is None else scaled(inner, _limited(mix[PEAK], gain_db)))[ENERGY]

        def steps_short(reached: float | None) -> int:
            return 0 if hushed or reached is None else round((levels.audio.loudness - reached) / gain_step_db)

        # Limiting only takes loudness away, so the gain is found by adding what is still missing.
        steps, missing, most = 0, steps_short(loudness_of(energies(None), STEPS_PER_SECOND)), MOST_GAIN_DB
        while True:
            gain_db = min(most, (steps := steps + missing) * gain_step_db)
            reached = loudness_of(energies(gain_db), STEPS_PER_SECOND)
            if gain_db == most or (missing := steps_short(reached)) <= 0:
                break
    scratch.unlink()
    return Master(balance, gain_db, reached)


def _balanced(levels: MixLevels) -> tuple[Balance, bool]:
    """With whether the mix is only the footage's faint noise."""
    audio, balance = levels.audio, Balance({})
    # Such noise is neither raised to the target nor taken as the level of speech.
    footage = {voice.track for voice in audio.voices if voice.bus == "footage"}
    hushed = not any(levels.sources[track].notes.has_speech for track in footage)
    # Each bus is balanced against what is already there, so that how loud a file happens to be does not matter.
    for bus in get_args(Bus):
        if not (voices := [voice for voice in audio.voices if voice.bus == bus]):
            continue
        if bus == "footage":
            hushed = hushed or (audio.is_part and _is_a_pause(levels, voices))
            balance = Balance({bus: 0})
            continue
        speech = None if hushed else _loudness_of_mix(levels, balance)
        if bus in ROLES:
            # That of its file, so that a clip's own gain and fades still count.
            notes = levels.sources[voices[0].track].notes
            heard = notes.loudness if notes.has_speech else None
            hushed &= heard is None
        else:
            heard, hushed = _loudness_of_bus(levels, bus), False
        decibels = 0 if speech is None or heard is None else _in_gain_steps(speech - heard)
        balance = Balance({**balance.decibels, bus: decibels}, None if speech is None else _in_gain_steps(speech))
    return balance, hushed


def _in_gain_steps(decibels: float) -> float:
    return round(decibels / GAIN_STEP_DB) * GAIN_STEP_DB


def _loudness_of_mix(levels: MixLevels, balance: Balance) -> float | None:
    return loudness_of((levels.mixed(balance, *span)[0][ENERGY] for span in levels.stretches()), STEPS_PER_SECOND)


def _loudness_of_bus(levels: MixLevels, bus: Bus) -> float | None:
    return loudness_of((levels.of_bus(bus, *span)[ENERGY] for span in levels.stretches()), STEPS_PER_SECOND)


def _is_a_pause(levels: MixLevels, footage: Sequence[Voice]) -> bool:
    """Whether a part has only what lies between the speech of its recordings."""
    heard = _loudness_of_bus(levels, "footage")
    usual = [lufs + it.gain_db for it in footage if (lufs := levels.sources[it.track].notes.loudness) is not None]
    return heard is None or heard < min(usual, default=heard) - SPEECH_RANGE_LU


def _limited(peaks: Floats, gain_db: float) -> Floats:
    """That gain, turned down around the peaks, at the edges of all their steps but `_LIMITER_REACH` at either end."""
    gain = gain_of(gain_db)
    ceiling = np.float32(gain_of(CEILING_DB) / gain)
    # At each edge, the share of the gain that the higher of its two steps can take.
    share: Floats = np.divide(ceiling, np.maximum(np.maximum(peaks[:-1], peaks[1:]), ceiling))
    return ease(share, _LIMITER_ATTACK, _LIMITER_RELEASE)[_LIMITER_REACH - 1 : 1 - _LIMITER_REACH] * gain
