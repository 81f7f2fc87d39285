"""Fits words to the sound of their recording, so that cutting a silence never takes a word out of the captions."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise

from studiobay.video.edits import Span
from studiobay.video.phrases import UNSPACED
from studiobay.video.transcript import Word

_WORD = re.compile(rf"\s*(?:[{UNSPACED}][^\w\s]*|[^\s{UNSPACED}]+)")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!\u3002]) ")
_TICK = Fraction(1, 1000)
_REACH = Fraction(3, 10)
_TAIL = Fraction(6, 100)


@dataclass(frozen=True)
class Stretch:
    """Text whose start and end are known, but not where each word falls between them."""

    start: Fraction
    end: Fraction
    text: str
    cue: int | None = None


def words_of(text: str) -> list[str]:
    """Each with the space before it."""
    return _WORD.findall(text)


def spread(stretch: Stretch, silences: Sequence[Span]) -> Iterator[Word]:
    """Share out the time in which there is sound among the words, by their length. No word spans a silence."""
    texts = words_of(stretch.text)
    letters = list(accumulate(map(len, texts), initial=0))
    shares = [(Fraction(low, letters[-1]), Fraction(high, letters[-1])) for low, high in pairwise(letters)]
    for index, (start, end) in enumerate(_shared_out(stretch, shares, silences)):
        yield Word(start, end, texts[index], stretch.cue, start_guessed=index > 0, end_guessed=index < len(texts) - 1)


def clear_of(silences: Sequence[Span], words: Iterable[Word]) -> Iterator[Word]:
    """The same words. Those of an imported cue are spread again, if any was estimated to fall in a silence."""
    for run in _estimated_together(words):
        if any(_falls_in(silences, word) for word in run):
            # By their shares of the time and not of the letters, so that a correction of one moves no other.
            whole = Stretch(run[0].start, max(run[-1].end, run[0].start + _TICK), "", run[0].cue)
            shares = [tuple((t - whole.start) / (whole.end - whole.start) for t in (w.start, w.end)) for w in run]
            for word, (start, end) in zip(run, _shared_out(whole, shares, silences), strict=True):
                yield replace(word, start=start, end=end)
        else:
            yield from run


def read_aloud(text: str, seconds: Fraction, silences: Sequence[Span]) -> Iterator[Word]:
    """The words of a known text in its recording. Each sentence ends at the longest pause near where it should."""
    sentences = [f" {sentence}" for sentence in _BETWEEN_SENTENCES.split(" ".join(text.split())) if sentence]
    start, letters = Fraction(0), sum(map(len, sentences))
    for sentence in sentences:
        expected = (seconds - start) * len(sentence) / letters
        letters -= len(sentence)
        near = (s for s in _among(silences, start + expected * 2 / 3, start + expected * 3 / 2) if s[1] < seconds)
        pause = max(near, key=lambda s: (s[1] - s[0]) / (1 + abs(s[0] - start - expected)), default=None)
        end = pause[1] if pause and letters else start + expected
        yield from spread(Stretch(start, end, sentence), silences)
        start = end


def fitted(heard: Sequence[Word], silences: Sequence[Span]) -> list[Word]:
    """Mend Whisper's edges by the sound. It gives pauses to words, and leaves parts of words to no word at all."""
    words = []
    for word in heard:
        start, end = max(_sounding(word.start, word.end, silences), key=lambda span: span[1] - span[0])
        words.append(replace(word, start=start, end=end))
    for index in range(len(words) + 1):
        before, after = (words[at] if 0 <= at < len(words) else None for at in (index - 1, index))
        end, start = _edges_between(before, after, silences)
        if before:
            words[index - 1] = replace(before, end=end)
        if after:
            words[index] = replace(after, start=start)
    return words


def _shared_out(stretch: Stretch, shares: Sequence[Sequence[Fraction]], silences: Sequence[Span]) -> Iterator[Span]:
    """The times of words that start and end at those shares of the stretch's sound."""
    spans = _sounding(stretch.start, stretch.end, silences)
    heard = list(accumulate((end - start for start, end in spans), initial=Fraction(0)))
    for index, share in enumerate(shares):
        low, high = (heard[-1] * edge for edge in share)
        part = min(max(bisect_right(heard, (low + high) / 2), 1), len(spans)) - 1
        start, end = (spans[part][0] + min(max(t, heard[part]), heard[part + 1]) - heard[part] for t in (low, high))
        if stretch.cue is not None:
            start, end = start if index else stretch.start, stretch.end if index == len(shares) - 1 else end
        yield start, max(end, start + _TICK)


def _estimated_together(words: Iterable[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if run and (word.cue is None or word.cue != run[-1].cue or not run[-1].end_guessed):
            yield run
            run = []
        run.append(word)
    yield run


def _falls_in(silences: Sequence[Span], word: Word) -> bool:
    """An edge that the file gave may lie in a silence, since a cue is often shown early or late."""
    return word.cue is not None and any(
        (word.start_guessed or word.start < start) and (word.end_guessed or end < word.end)
        for start, end in (_among(silences, word.start, word.end) if word.start_guessed or word.end_guessed else ())
    )


def _edges_between(before: Word | None, after: Word | None, silences: Sequence[Span]) -> Span:
    """Where one word really ends and the next starts. None is the recording's edge."""
    end = before.end if before else Fraction(0)
    start = after.start if after else end + _REACH
    if pauses := _among(silences, end, start):
        falls, rises = max(end, pauses[0][0]), min(start, pauses[-1][1])
        return falls if falls - end <= _REACH else end, rises if start - rises <= _REACH else start
    if before and after and start - end <= _REACH + _TAIL:
        # Whisper starts a word late more often than it ends one early, and fillers most of all.
        return (meeting := min(end + _TAIL, start)), meeting
    return end, start


def _sounding(start: Fraction, end: Fraction, silences: Sequence[Span]) -> list[Span]:
    """The parts of a stretch that are not silent, or all of it if it has none."""
    edges = [start, *(edge for silence in _among(silences, start, end) for edge in silence), end]
    return [(low, high) for low, high in zip(edges[::2], edges[1::2], strict=True) if low < high] or [(start, end)]


def _among(silences: Sequence[Span], start: Fraction, end: Fraction) -> Sequence[Span]:
    return silences[bisect_right(silences, start, key=lambda s: s[1]) : bisect_left(silences, end, key=lambda s: s[0])]
