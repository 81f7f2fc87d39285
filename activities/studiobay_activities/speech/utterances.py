"""Gives Whisper speech in windows that end at pauses, and asks again where it passed over some.

Left to itself it ends a window in the middle of a word, which it then invents or writes twice. And it often writes a
sentence that is said twice only once, which would hide a retake from the editor.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

Heard = tuple[float, float, str]
Span = tuple[float, float]
Hear = Callable[[Sequence[Span]], Sequence[Heard]]
"""Listens to those parts of the sound as one, and gives times in that."""

WINDOW_SECONDS = 29
"""Whisper takes 30."""
_PADDING = 0.4

LONGEST_PAUSE = 2
"""A longer one is left out, since Whisper invents words for silence."""
_LONGEST_WORD = 0.8
_SYLLABLE = 0.25
PASSED_OVER = 0.6
"""Seconds of speech with no word to them."""
_RETRIES = 3


class Utterance(NamedTuple):
    speech: Span
    padded: Span


def windows(speech: Sequence[Span], seconds: float) -> Iterator[list[Utterance]]:
    """`speech` is where there is some, in a sound that long."""
    edges = [max(0, start - _PADDING) for start, _ in speech[:1]]
    for (_, end), (start, _) in pairwise(speech):
        edges += [(end + start) / 2] * 2 if start - end < LONGEST_PAUSE else [end + _PADDING, start - _PADDING]
    edges += [min(seconds, end + _PADDING) for _, end in speech[-1:]]
    window, length = list[Utterance](), 0.0
    for span, start, end in zip(speech, edges[::2], edges[1::2], strict=True):
        if window and length + end - start > WINDOW_SECONDS:
            yield window
            window, length = [], 0
        window.append(Utterance(span, (start, end)))
        length += end - start
    if window:
        yield window


def words_in(window: Sequence[Utterance], hear: Hear, retries: int = _RETRIES) -> list[Heard]:
    """In the times of the sound."""
    heard, straddled = _by_utterance(window, hear([utterance.padded for utterance in window]))
    missed = [at for at, words in enumerate(heard) if _without_words(window[at].speech, words) >= PASSED_OVER]
    if not retries or len(window) == 1 or not (missed := missed + straddled):
        return [word for words in heard for word in words]
    # Heard alone, it repeats nothing. The rest is heard again too, since its words may have been spread over both.
    # The first, because Whisper also stops early, at another voice, and then misses all that follow.
    at = min(missed)
    parts = (window[:at], window[at : at + 1], window[at + 1 :])
    return [word for part in parts if part for word in words_in(part, hear, retries - 1)]


def _by_utterance(window: Sequence[Utterance], words: Sequence[Heard]) -> tuple[list[list[Heard]], list[int]]:
    """Each word goes to the one whose speech it overlaps most, and is kept inside it.

    With those in which a word starts that ends in a later one: two attempts have been written as one there.
    """
    offsets = accumulate((end - start for _, (start, end) in window), initial=0.0)
    shifts = [one.padded[0] - offset for one, offset in zip(window, offsets, strict=False)]
    found: list[list[Heard]] = [[] for _ in window]
    at, straddled = 0, list[int]()
    for start, end, text in words:
        overlaps = [
            min(end + shift, one.speech[1]) - max(start + shift, one.speech[0])
            for one, shift in zip(window, shifts, strict=True)
        ]
        straddled += [place for place, seconds in enumerate(overlaps) if seconds >= _SYLLABLE][:-1]
        at = overlaps.index(max(overlaps[at:]), at)
        low, high = window[at].padded
        start, end = (min(max(time + shifts[at], low), high) for time in (start, end))
        found[at].append((start, end, text))
    return found, straddled


def _without_words(speech: Span, words: Sequence[Heard]) -> float:
    """The longest such stretch. A word that is longer than words are has been drawn out over others."""
    edges = [
        speech[0],
        *(edge for start, end, _ in words for edge in (max(start, end - _LONGEST_WORD), end)),
        speech[1],
    ]
    return max(min(end, speech[1]) - max(start, speech[0]) for start, end in zip(edges[::2], edges[1::2], strict=True))
