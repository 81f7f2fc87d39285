"""Short-time Fourier transforms. Spectra that are left as they are give back the very same samples."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from studiobay_activities.media.cleaning.stretches import length_of, read
from studiobay_activities.media.levels import Floats
from studiobay_activities.media.reading.pcm import SAMPLE_RATE

Spectra = NDArray[np.complex64]
"""By channel, frame and frequency."""

SIZE, HOP = 2048, 512
"""Frame `n` is centred on sample `n * HOP`. It is long enough to part the harmonics of a low voice."""
FREQUENCIES = np.fft.rfftfreq(SIZE, 1 / SAMPLE_RATE)
STRETCH = 1536
"""The frames that are worked on at a time: 16 seconds."""

_OVERLAP = SIZE // HOP
_WINDOW = np.square(np.sin(np.pi * np.arange(SIZE) / SIZE)).astype(np.float32)
_SYNTHESIS = _WINDOW * (HOP / np.square(_WINDOW).sum())


def frames_in(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE / HOP)


def spectra_of(samples: Path, first: int, last: int) -> Spectra:
    wave = read(samples, first * HOP - SIZE // 2, (last - 1) * HOP + SIZE // 2)
    return np.asarray(np.fft.rfft(sliding_window_view(wave, SIZE, axis=1)[:, ::HOP] * _WINDOW, norm="ortho"))


def power_in(spectra: Spectra) -> Floats:
    """Of the channels together, so that all get one gain and a voice keeps its place between them."""
    return np.asarray((np.square(spectra.real) + np.square(spectra.imag)).mean(axis=0))


def stretches_of(samples: Path) -> list[tuple[int, int]]:
    """The first and last frames of each. They are of one length, so that the last is not too short to judge."""
    first, last = 1 - _OVERLAP // 2, -(-length_of(samples) // HOP) + _OVERLAP // 2
    count = -(-(last - first) // STRETCH)
    return [(first + (last - first) * n // count, first + (last - first) * (n + 1) // count) for n in range(count)]


def resynthesised(samples: Path, changed: Callable[[int, int], Spectra]) -> Iterator[Floats]:
    """The samples again, from what `changed` gives for each of their stretches."""
    length, tail = length_of(samples), np.zeros((2, SIZE - HOP), np.float32)
    for first, last in stretches_of(samples):
        frames = np.fft.irfft(changed(first, last), norm="ortho")
        frames *= _SYNTHESIS
        wave = np.zeros((2, (last - first - 1) * HOP + SIZE), np.float32)
        wave[:, : SIZE - HOP] = tail
        for at in range(0, SIZE, HOP):
            wave[:, at : at + (last - first) * HOP] += frames[..., at : at + HOP].reshape(len(frames), -1)
        wave, tail = np.split(wave, [(last - first) * HOP], axis=1)
        start = first * HOP - SIZE // 2
        yield wave[:, max(0, -start) : length - start]
