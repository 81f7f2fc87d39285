"""Tells the words that Whisper heard from those it made up, which often echo the text it was primed with."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from studiobay_activities.speech.utterances import PASSED_OVER, Heard, Span

_MOST_WORDS_A_SECOND = 12
"""Twice what a fast speaker says."""
_SPARE_WORDS = 3
"""Whisper gives some real words no time."""
_LEAST_PROBABILITY = 0.1


class Segment(NamedTuple):
    """Its times are in the parts that were heard as one."""

    heard_from: float
    """Whisper starts at 0, and again after its last word for as long as there is sound, even if none is speech."""
    words: Sequence[Heard]
    probabilities: Sequence[float]


def is_invented(segment: Segment, parts: Sequence[Span], speech: Sequence[Span]) -> bool:
    """`parts` and `speech` are in the times of the sound."""
    if not (words := segment.words):
        return False
    return (
        (segment.heard_from > 0 and _speech_after(segment.heard_from, parts, speech) < PASSED_OVER)
        or len(words) > _SPARE_WORDS + _MOST_WORDS_A_SECOND * (words[-1][1] - words[0][0])
        or fmean(segment.probabilities) < _LEAST_PROBABILITY
    )


def _speech_after(time: float, parts: Sequence[Span], speech: Sequence[Span]) -> float:
    seconds = 0.0
    for start, end in parts:
        seconds += sum(max(0, min(end, high) - max(start + max(0, time), low)) for low, high in speech)
        time -= end - start
    return seconds
