"""Mains hum: finding its harmonics, and subtracting each as a tone, which leaves a voice of the same pitch alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from studiobay_activities.media.cleaning.spectra import FREQUENCIES, HOP, SIZE, Spectra, frames_in, power_in, spectra_of
from studiobay_activities.media.cleaning.stretches import length_of, read
from studiobay_activities.media.levels import Floats
from studiobay_activities.media.reading.pcm import SAMPLE_RATE
from studiobay_activities.media.sliding import averaged, highest

Hum = dict[int, float]
"""The frequency of each harmonic that is heard, by its number."""

_MAINS = np.concatenate([np.arange(0.988 * nominal, 1.012 * nominal, 0.002) for nominal in (50, 60)])
_NUMBERS = np.arange(1, 41)
_LOW_NUMBERS = 4
"""Hum has one of these. No note of a tuned instrument is as near to them."""

_RATE = 6000
_POINTS = 1 << 18
_SURROUNDINGS_HZ, _WANDER_HZ = 10, 0.1
_CERTAIN, _HEARD = 30, 12
"""How many times the median around it a tone must be: to show that there is hum, and then to be part of it."""
_ALONE = 2
_SHORTEST = SAMPLE_RATE

_SPREAD_HZ = 3 * FREQUENCIES[1]
_STEADY = frames_in(0.6)
_SYLLABLE = frames_in(0.04)
_MARGIN = 4 * _STEADY + 2 * _SYLLABLE
_CLEARLY_BETTER = 2
_FAINTEST = np.float32(1e-12)


def hum_in(samples: Path, first: int, last: int) -> Hum:
    """Of those frames."""
    wave = read(samples, first * HOP, last * HOP)
    if np.count_nonzero(wave.any(axis=0)) < _SHORTEST:
        return {}
    prominence = _prominence(wave)
    points = np.rint(_MAINS[:, None] * _NUMBERS * _POINTS / _RATE).astype(int)
    series = prominence[points]
    # A steady beat makes a comb of tones. Each of hum's stands alone.
    side = round(_SURROUNDINGS_HZ / 2 * _POINTS / _RATE)
    around, low = highest(prominence, side * 4 // 5), points[:, :_LOW_NUMBERS]
    certain = prominence[low] > np.maximum(_CERTAIN, _ALONE * np.maximum(around[low - side], around[low + side]))
    scores = np.log(series.clip(_HEARD / 2)).sum(axis=1) * certain.any(axis=1)
    if not scores.any():
        return {}
    reach = round(_WANDER_HZ * _POINTS / _RATE)
    peaks = (at - reach + int(prominence[at - reach : at + reach + 1].argmax()) for at in points[scores.argmax()])
    return {number: float(at * _RATE / _POINTS) for number, at in enumerate(peaks, 1) if prominence[at] > _HEARD}


def without_hum(samples: Path, first: int, last: int, tones: Sequence[float]) -> Spectra:
    if not tones:
        return spectra_of(samples, first, last)
    spectra = spectra_of(samples, first - _MARGIN, last + _MARGIN)
    centres = np.arange(first - _MARGIN, last + _MARGIN)[:, None] * HOP
    within = (centres >= SIZE // 2) & (centres <= length_of(samples) - SIZE // 2)
    for tone in tones:
        near = spectra[..., slice(*np.searchsorted(FREQUENCIES, (tone - _SPREAD_HZ, tone + _SPREAD_HZ)))]
        # Turned back at the tone's own rate, the tone stands still, and all else averages out. Pauses count most.
        turning = np.exp(2j * np.pi * tone / SAMPLE_RATE * centres).astype(np.complex64)
        weights = within / (_nearby_power(near) + _FAINTEST) + _FAINTEST
        turned = near * turning.conj()
        still = np.stack([_steady((channel * weights).view(np.float32)) / _steady(weights) for channel in turned])
        near -= _best_fitting(still.view(np.complex64), turned) * turning
    return spectra[:, _MARGIN:-_MARGIN]


def _best_fitting(still: Spectra, turned: Spectra) -> Spectra:
    """Where hum starts or stops, its average is that of the quiet side. A moment further on, it is right."""
    best, left_over = still, _nearby_power(turned - still) / _CLEARLY_BETTER
    for shift in -2 * _STEADY, 2 * _STEADY:
        other = np.roll(still, shift, axis=1)
        best = np.where((left := _nearby_power(turned - other)) < left_over, other, best)
        left_over = np.minimum(left, left_over)
    return best


def _nearby_power(spectra: Spectra) -> Floats:
    return averaged(power_in(spectra).sum(axis=1, keepdims=True), _SYLLABLE)


def _steady(values: Floats) -> Floats:
    return averaged(averaged(values, _STEADY), _STEADY)


def _prominence(wave: Floats) -> Floats:
    """A fine spectrum, as multiples of the median around each point."""
    step = SAMPLE_RATE // _RATE
    low = np.einsum("cij->ci", wave.reshape(len(wave), -1, step))
    # Hum shows best in the pauses. A held note does not last through them.
    power = averaged(highest(averaged(np.square(low).mean(axis=0), _RATE // 40), _RATE // 20), _RATE // 20)
    quiet = np.quantile(power[power > 0], 0.2) if power.any() else 1
    weights = np.square(quiet / np.maximum(power, quiet)) * np.sin(np.pi * (np.arange(len(power)) + 0.5) / len(power))
    fine = np.square(np.abs(np.fft.rfft(low * weights, _POINTS))).mean(axis=0)[:-1]
    width = 1 << round(np.log2(_SURROUNDINGS_HZ * _POINTS / _RATE))
    medians = highest(np.median(fine.reshape(-1, width), axis=1), 1)
    return np.asarray(fine / (medians.repeat(width) + _FAINTEST))
