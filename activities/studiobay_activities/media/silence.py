"""Finding where nobody speaks."""

from fractions import Fraction

import numpy as np

from studiobay.video.edits import Span
from studiobay_activities.media.levels import BLOCKS_PER_SECOND, Floats, above, energy_of, loudness

_BELOW_SPEECH_LU = 30
_ABOVE_NOISE_LU = 8
_SURELY_SPEECH_LU = 14
_QUIETEST = -65

_LOUDEST_HISS = -40
_LOUDEST_GATED_HISS = -55
_DIGITAL_SILENCE = -90
_SHORTEST_SYLLABLE = BLOCKS_PER_SECOND // 8


def has_speech(energy: Floats, threshold: float | None = None) -> bool:
    """Whether it holds more than faint noise and clicks. Music counts as speech."""
    if not len(energy):
        return False
    if threshold is None:
        # A faint sound counts if it stands out from the noise, or less faintly from digital silence.
        tenths = _tenths(energy)
        heard = tenths[tenths > energy_of(_DIGITAL_SILENCE)]
        over_noise = max(_QUIETEST, _noise(heard if len(heard) else tenths) + _ABOVE_NOISE_LU)
        threshold = min(over_noise, max(_LOUDEST_GATED_HISS, _noise(tenths) + _ABOVE_NOISE_LU), _LOUDEST_HISS)
    edges = np.flatnonzero(np.diff(above(energy, threshold), prepend=False, append=False))
    return bool((edges[1::2] - edges[::2] >= min(_SHORTEST_SYLLABLE, len(energy) // 2)).any())


def silent_spans(energy: Floats, seconds: Fraction, shortest: Fraction, threshold: float | None = None) -> list[Span]:
    """The silences of at least `shortest` in a recording of `seconds`, whose sound may end sooner."""
    energy = np.pad(energy, (0, max(0, int(seconds * BLOCKS_PER_SECOND) + 1 - len(energy))))
    sounding = above(energy, _threshold(energy) if threshold is None else threshold)
    edges = np.flatnonzero(np.diff(sounding, prepend=True, append=True)).reshape(-1, 2)
    long_enough = (edges[:, 1] - edges[:, 0]) >= min(float(shortest * BLOCKS_PER_SECOND), len(energy))
    spans = (Fraction(int(edge), BLOCKS_PER_SECOND) for edge in edges[long_enough].ravel())
    return [(start, min(end, seconds)) for start, end in zip(spans, spans, strict=True)]


def _threshold(energy: Floats) -> float:
    """Far below the speech, but above the noise of the room where that is higher."""
    if (speech := loudness(energy)) is None:
        return _QUIETEST
    noise = _noise(_tenths(energy))
    return max(_QUIETEST, speech - _BELOW_SPEECH_LU, min(noise + _ABOVE_NOISE_LU, speech - _SURELY_SPEECH_LU))


def _tenths(energy: Floats) -> Floats:
    tenth = BLOCKS_PER_SECOND // 10
    return np.asarray(np.pad(energy, (0, -len(energy) % tenth), mode="edge").reshape(-1, tenth).mean(axis=1))


def _noise(tenths: Floats) -> float:
    return 10 * float(np.log10(np.quantile(tenths, 0.05) + 1e-12))
