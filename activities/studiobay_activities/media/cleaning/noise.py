"""Hiss, fans and rumble: each frequency is turned down for as long as it holds no more than it does in the pauses."""

from bisect import bisect_left
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from studiobay_activities.media.cleaning.pauses import pauses
from studiobay_activities.media.cleaning.spectra import FREQUENCIES, HOP, SIZE, Spectra, frames_in, power_in, spectra_of
from studiobay_activities.media.levels import BLOCK, PEAK, Floats, power_of
from studiobay_activities.media.sliding import averaged, floor, highest, runs

_TREBLE = np.interp(FREQUENCIES, (7000, 12000), (0, 1)).astype(np.float32)
"""Up there is much hiss and little that tells words apart."""
_IN_SPEECH_DB = -15 - 9 * _TREBLE
_IN_PAUSES_DB = -34
"""The most that is taken off. More would blur faint consonants, and less would be heard once a guest is raised."""
_BESIDE_SPEECH, _FADE = frames_in(0.06), frames_in(0.04)
_RISE_DB = 3
_PAUSE_MARGIN_DB = 6
"""How much further a sound must rise above the noise to be kept in a pause."""

_ABSENT, _PRESENT = 1.4 + 0.4 * _TREBLE, 2.6
"""The power of a patch of the spectrum, in multiples of the noise, that has no speech in it, and that surely has."""

_SHORTEST_PIECE, _LONGEST_PIECE = frames_in(0.06), frames_in(0.6)
_NEIGHBOURS = 4
"""Pieces of pause on either side. Their median passes over a breath, and still follows a fan that starts."""

_BANDS = np.searchsorted(FREQUENCIES, (0, 300, 700, 1300, 2200, 3500, 5500, 8000, 12000, 16000))
_BAND_WIDTHS = np.diff(_BANDS, append=len(FREQUENCIES))
_PHRASE = frames_in(1)
_MARGIN = 2 * _PHRASE + 8
_DIP_DB = 2.5
"""How far noise alone dips below its mean within a phrase."""

_RUMBLE_HZ = 150
_HIGH_PASS = np.interp(FREQUENCIES, (30, 70), (0, 1)).astype(np.float32)
_FAINTEST = np.float32(1e-13)


class Denoiser:
    def __init__(self, samples: Path, levels: Floats, *, hiss: bool, rumble: bool) -> None:
        self._samples, self._rumble = samples, rumble
        self._kept = np.where(FREQUENCIES < _RUMBLE_HZ, not rumble, not hiss)
        blocks = np.arange(0, len(levels) * BLOCK, HOP) // BLOCK
        self._paused = pauses(levels)[blocks]
        self._pieces = _pieces(runs(self._paused & (levels[blocks, PEAK] > 0)).tolist())
        self._spectrum = lru_cache(4 * _NEIGHBOURS)(self._spectrum_of)

    def spectra(self, first: int, last: int) -> Spectra:
        spectra = spectra_of(self._samples, first - _MARGIN, last + _MARGIN)
        if self._pieces:
            frames, power = np.arange(first - _MARGIN, last + _MARGIN), power_in(spectra)
            speech = (~self._paused.take(frames, mode="clip")).astype(np.float32)
            gains = _gains(power, _corrected(self._noise(frames[0], frames[-1] + 1), power), speech)
            gains[:, self._kept] = 1
            spectra *= gains
        if self._rumble:
            spectra *= _HIGH_PASS
        return spectra[:, _MARGIN:-_MARGIN]

    def _noise(self, first: int, last: int) -> Floats:
        """For each frame, the louder of what the pauses before and after it hold."""
        low = max(0, bisect_left(self._pieces, (first,)) - 2)
        high = min(len(self._pieces), bisect_left(self._pieces, (last,)) + 1)
        profiles = np.stack([self._profile(index) for index in range(low, high)])
        between = np.maximum(np.concatenate([profiles[:1], profiles]), np.concatenate([profiles, profiles[-1:]]))
        middles = [(start + end) // 2 for start, end in self._pieces[low:high]]
        return np.asarray(between[np.searchsorted(middles, np.arange(first, last))] + _FAINTEST)

    def _profile(self, index: int) -> Floats:
        around = range(max(0, index - _NEIGHBOURS), min(len(self._pieces), index + _NEIGHBOURS + 1))
        return np.asarray(np.median([self._spectrum(one) for one in around], axis=0))

    def _spectrum_of(self, index: int) -> Floats:
        return np.asarray(power_in(spectra_of(self._samples, *self._pieces[index])).mean(axis=0))


def _pieces(paused: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The frames of the pauses that reach no word, in short runs."""
    pieces: list[tuple[int, int]] = []
    for start, end in ((start + SIZE // HOP, end - SIZE // HOP) for start, end in paused):
        if end - start >= _SHORTEST_PIECE:
            pieces += pairwise(np.linspace(start, end, 1 - (start - end) // _LONGEST_PIECE, dtype=int).tolist())
    return pieces


def _corrected(noise: Floats, power: Floats) -> Floats:
    """By the gaps between syllables. Noise is never louder than they are, but may have grown a little since a pause."""
    heard, expected = (np.add.reduceat(it, _BANDS, axis=1) for it in (power, noise))
    gaps = floor(averaged(heard, 4), _PHRASE) / expected
    share = np.minimum(gaps * power_of(_DIP_DB), (gaps * power_of(_DIP_DB / 3)).clip(1, power_of(_DIP_DB)))
    return np.asarray(noise * share.repeat(_BAND_WIDTHS, axis=1) + _FAINTEST)


def _gains(power: Floats, noise: Floats, speech: Floats) -> Floats:
    ratio: Floats = np.divide(power, noise)
    # A fan's swell may have passed for speech, but it rises above the noise in no band.
    risen = (averaged(np.add.reduceat(ratio, _BANDS, axis=1), 2) > _BAND_WIDTHS * power_of(_RISE_DB)).any(axis=1)
    pause = 1 - averaged(highest(speech * risen, _BESIDE_SPEECH), _FADE)[:, None]
    ratio /= power_of(_PAUSE_MARGIN_DB) ** pause
    fine = averaged(averaged(ratio, 1), 1)
    # Noise has chance peaks, which would ring if they were let through. They do not show over a wider patch.
    wide = averaged(averaged(fine, 2).T, 6).T
    present = ((wide - _ABSENT) / (_PRESENT - _ABSENT)).clip(0, 1)
    gains = present * (1 - 1 / np.maximum(fine, 1))
    least = np.exp((_IN_SPEECH_DB + (_IN_PAUSES_DB - _IN_SPEECH_DB) * pause) * np.float32(np.log(10) / 20))
    return np.asarray(least + (1 - least) * gains, np.float32)
