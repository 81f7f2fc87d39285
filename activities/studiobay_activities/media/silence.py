"""Finding where nobody speaks."""

from fractions import Fraction

import numpy as np

from studiobay.edits import Span
from studiobay_activities.media.levels import BLOCKS_PER_SECOND, Floats, above, loudness

_BELOW_SPEECH_LU = 30
_ABOVE_NOISE_LU = 8
_SURELY_SPEECH_LU = 14
_QUIETEST = -65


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
    tenth = BLOCKS_PER_SECOND // 10
    tenths = np.pad(energy, (0, -len(energy) % tenth), mode="edge").reshape(-1, tenth).mean(axis=1)
    noise = 10 * float(np.log10(np.quantile(tenths, 0.05) + 1e-12))
    return max(_QUIETEST, speech - _BELOW_SPEECH_LU, min(noise + _ABOVE_NOISE_LU, speech - _SURELY_SPEECH_LU))
