"""How far a Whisper model's word times are from the sound.

Each model is off by an amount of its own: `small` is about 80 ms early, so a cut would leave the last syllable of a
word behind. Speech is on average quietest between words, which shows by how much.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.speech.utterances import Heard

_STEPS_A_SECOND = 100
_LAGS = np.arange(-10, 11)
"""In steps. Any further, and the next syllable's dip would do as well."""
_FEWEST_JOINS = 25
_DEEPEST_DB = 30


class WordLag:
    def __init__(self) -> None:
        self._levels = np.zeros(len(_LAGS))
        self._joins = 0

    @property
    def seconds(self) -> float:
        """To add to the words' times. It is 0 until there are enough to tell."""
        return float(_LAGS[self._levels.argmin()] / _STEPS_A_SECOND) if self._joins >= _FEWEST_JOINS else 0

    def note(self, words: Sequence[Heard], samples: NDArray[np.float32], rate: int) -> None:
        joins = [end for (_, end, text), (start, _, _) in pairwise(words) if start - end < 0.01 and text[-1:].isalpha()]
        if not joins:
            return
        step = rate // _STEPS_A_SECOND
        # Three steps around each lag, at each join.
        middles = (np.round(np.array(joins) * _STEPS_A_SECOND).astype(int)[:, None] + _LAGS) * step
        around = samples.take(middles[:, :, None] + np.arange(-step, 2 * step), mode="clip")
        levels = 10 * np.log10(np.square(around).mean(axis=2) + 1e-12)
        self._levels += np.maximum(levels, np.quantile(levels, 0.9) - _DEEPEST_DB).sum(axis=0)
        self._joins += len(joins)
