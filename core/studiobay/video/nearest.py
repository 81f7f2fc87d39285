"""The phrases that are spelt most like one that is not said. A misheard word is often split, or joined to the next."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import accumulate

from studiobay.video.phrases import terms
from studiobay.video.transcript import Word

_MOST = 3
_ALIKE = 0.6
_LONGEST = 100
"""Letters. A longer phrase is known by its opening, since comparing takes time by the square."""
_SHORTLIST = 300


def nearest(phrase: str, texts: Mapping[str, Sequence[Word]]) -> list[tuple[str, slice]]:
    """Up to three that do not overlap, each with the key of its text, the best first."""
    wanted = "".join(terms(phrase))[:_LONGEST]
    places: dict[str, list[tuple[str, slice]]] = {}
    rough: dict[str, float] = {}
    for key, words in texts.items():
        for score, letters, part in _candidates(wanted, words):
            rough[letters] = max(score, rough.get(letters, 0))
            places.setdefault(letters, []).append((key, part))
    matcher, scores = SequenceMatcher(None, b=wanted, autojunk=False), {}
    for letters in nlargest(_SHORTLIST, rough, key=rough.__getitem__):
        matcher.set_seq1(letters)
        scores[letters] = matcher.ratio()
    least = max(_ALIKE, max(scores.values(), default=0) - 0.2)
    found: list[tuple[str, slice]] = []
    for letters in sorted((it for it in scores if scores[it] >= least), key=scores.__getitem__, reverse=True):
        for key, part in places[letters]:
            if not any(key == other and part.start < it.stop and it.start < part.stop for other, it in found):
                found.append((key, part))
            if len(found) == _MOST:
                return found
    return found


def _candidates(wanted: str, words: Sequence[Word]) -> Iterator[tuple[float, str, slice]]:
    """Runs of words of about that length, scored by how many of their short runs of letters it has too."""
    spelt = ["".join(terms(word.text)) for word in words]
    everything, offsets = "".join(spelt), list(accumulate(map(len, spelt), initial=0))
    size = 1 if len(wanted) < 6 else 2 if len(wanted) < 20 else 3
    own = {wanted[at : at + size] for at in range(len(wanted) - size + 1)}
    hits = list(accumulate((everything[at : at + size] in own for at in range(len(everything))), initial=0))
    for first, start in enumerate(offsets[:-1]):
        reached = bisect_left(offsets, start + len(wanted), first + 1, len(words))
        for after in range(max(first + 1, reached - 1), min(reached + 1, len(words)) + 1):
            end = offsets[after]
            shared = min(hits[max(start, end - size + 1)] - hits[start], len(wanted))
            if spelt[first] and (score := 2 * shared / (end - start + len(wanted))) > 0.2:
                yield score, everything[start:end], slice(first, after)
