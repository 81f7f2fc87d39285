"""From when each person speaks to who said each word, and to whom the picture shows."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise
from operator import itemgetter

from studiobay.video.intervals import Interval, IntervalIndex, joined
from studiobay.video.transcript import Word, passages

Turns = Mapping[str, Sequence[Interval]]

_WORD_TIMING = Fraction(15, 100)
"""Seconds by which a recogniser's word may lie beside its sound."""
_BREATH = Fraction(7, 10)
"""A shorter pause does not end what someone is saying."""
_LEAD = Fraction(3, 10)
"""The picture changes this much before the first word. It is more than `silence_cut` keeps, so it falls in the cut."""


def with_speakers(words: Sequence[Word], turns: Turns) -> Iterator[Word]:
    """A word is by whoever says most of its sentence, unless only someone else is speaking then."""
    index = IntervalIndex((*turn, (name, *turn)) for name, own in turns.items() for turn in own)

    def speaking(word: Word, margin: Fraction) -> Counter[str]:
        start, end, milliseconds = word.start - margin, word.end + margin, Counter[str]()
        for name, first, last in index.overlapping(start, end):
            milliseconds[name] += 1 + int((min(last, end) - max(first, start)) * 1000)
        return milliseconds

    speaker = None
    for part in passages(words):
        near = [speaking(word, _WORD_TIMING) for word in words[part]]
        if totals := sum(near, Counter[str]()):
            [(speaker, _)] = totals.most_common(1)
        for word, others in zip(words[part], near, strict=True):
            yield replace(word, speaker=others.most_common(1)[0][0] if others and speaker not in others else speaker)


def switches(turns: Turns, shortest: Fraction) -> list[tuple[Fraction, str]]:
    """From when each is shown: one who speaks for `shortest` with nobody else doing so. The first is shown from 0."""
    edges = [
        (time, step, name)
        for name, own in turns.items()
        for start, end in joined((start, end + _BREATH) for start, end in own)
        if end - _BREATH - start >= shortest  # A cough or a "yes" neither takes the picture nor keeps it from another.
        for time, step in ((start, 1), (end - _BREATH, -1))
    ]
    moments = [(time, list(changes)) for time, changes in groupby(sorted(edges), key=itemgetter(0))]
    shown: list[tuple[Fraction, str]] = []
    speaking, before = set[str](), Fraction(0)
    for (time, changes), (until, _) in pairwise(moments):
        earliest = time if speaking else before
        speaking ^= {name for _, _, name in changes}
        if len(speaking) == 1 and until - time >= shortest and not (shown and shown[-1][1] in speaking):
            shown.append((max(earliest, time - _LEAD) if shown else Fraction(0), min(speaking)))
        before = time
    return shown
