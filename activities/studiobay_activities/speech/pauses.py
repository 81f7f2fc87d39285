"""The pauses between words, which are far shorter than the silences that are worth cutting."""

import wave
from fractions import Fraction
from pathlib import Path

from studiobay.edits import Span

_WINDOWS_A_SECOND = 100
_SHORTEST_WINDOWS = 10
_BELOW_SPEECH = 10 ** (-30 / 20)


def pauses_in(wav: Path) -> list[Span]:
    """Where a mono 16-bit file is 30 dB under its own speech, so that a quiet recording is treated like a loud one."""
    import numpy as np

    with wave.open(str(wav)) as file:
        window, levels = file.getframerate() // _WINDOWS_A_SECOND, []
        while len(block := np.frombuffer(file.readframes(window * 6000), "<i2")) >= window:
            levels.append(block[: len(block) // window * window].reshape(-1, window).astype(np.float32).std(axis=1))
    if not levels:
        return []
    level = np.concatenate(levels)
    quiet = level <= np.percentile(level, 98) * _BELOW_SPEECH
    edges = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [
        (Fraction(start, _WINDOWS_A_SECOND), Fraction(end, _WINDOWS_A_SECOND))
        for start, end in edges
        if end - start >= _SHORTEST_WINDOWS
    ]
