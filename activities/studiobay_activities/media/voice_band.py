"""The band of sound that carries vowels: how much is in it, and whether that has a pitch.

Hum and rumble lie mostly below it and hiss above it, so a voice shows here that the whole sound's level would hide.
"""

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.reading.pcm import SAMPLE_RATE

FRAMES_PER_SECOND = 20

_RATE = 6000
_SUMMED = 2 * SAMPLE_RATE // _RATE
_FRAME = _RATE // FRAMES_PER_SECOND
_PADDED = 400  # So that the longest period does not wrap around.
_WINDOW = np.sin(np.pi * (np.arange(_FRAME) + 0.5) / _FRAME).astype(np.float32)
_BAND = np.interp(np.fft.rfftfreq(_PADDED, 1 / _RATE), (150, 300, 1500, 2800), (0, 1, 1, 0)).astype(np.float32)
_PERIODS = slice(_RATE // 400, _RATE // 65)
_TO_ENERGY = 2 / (_SUMMED**2 * np.square(_WINDOW).sum())  # The mean square, summed over two channels.


def voice_band(stereo: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each frame of interleaved samples, the band's energy and its periodicity: 0 for noise, 1 for a tone."""
    # Adding neighbours mixes the channels and lowers the rate at once. What it folds down is too weak to matter.
    mono = np.einsum("ij->i", stereo.reshape(-1, _SUMMED))
    frames = np.concatenate([mono, np.zeros(-len(mono) % _FRAME, np.float32)]).reshape(-1, _FRAME)
    spectrum = np.abs(np.fft.rfft(frames * _WINDOW, _PADDED)) * _BAND
    # Of magnitudes, not powers: with those, any noise that is strongest in one part of the band would seem periodic.
    correlation = np.fft.irfft(spectrum)
    periodicity = correlation[:, _PERIODS].max(axis=1) / (correlation[:, 0] + np.float32(1e-12))
    return np.square(spectrum).mean(axis=1) * _TO_ENERGY, periodicity
