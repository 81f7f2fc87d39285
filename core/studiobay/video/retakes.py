"""Finds false starts and sentences said twice.

An attempt is retaken if the same speaker starts it again at once, or after an aside such as "sorry, one more time". A
wrong cut loses something that was meant and a missed one loses nothing, so what is in doubt stays.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction
from itertools import pairwise

from studiobay.video.attempts import Attempt, RetakeKind
from studiobay.video.retake_words import (
    AFTER_SORRY,
    AGAIN,
    APOLOGY,
    ASIDE,
    ASIDE_ENDS,
    BROKEN_OFF,
    CLAUSE_ENDS,
    LIGHT,
    plain,
    spelt,
)
from studiobay.video.transcript import Word, passages

_LONGEST_ATTEMPT = 60
_LONGEST_ASIDE = 14
"""Words."""
_PAUSE = Fraction(1, 2)
_NEW_SPEAKER = ("-", "–", ">>")
"""As captions mark one."""


@dataclass(frozen=True)
class Retake:
    """Indexes of words. Those from `start` up to `stop` go."""

    start: int
    stop: int
    """Where the next attempt starts."""
    kept: int
    """Where the last attempt starts."""
    kind: RetakeKind


def find_retakes(
    words: Sequence[Word], longest_pause: Fraction, barriers: Container[int] = (), not_english: Container[int] = ()
) -> list[Retake]:
    """In order. None reaches from before a word in `barriers` to that word. Both hold indexes of words."""
    apart = (
        at
        for at in range(1, len(words))
        if at in barriers or (at in not_english) != (at - 1 in not_english) or _are_apart(words, at, longest_pause)
    )
    return [
        Retake(start + it.start, start + it.stop, start + it.kept, it.kind)
        for start, stop in pairwise([0, *apart, len(words)])
        for it in reversed(list(_Turn(words[start:stop], is_english=start not in not_english).retakes()))
    ]


def alike_sentences(words: Sequence[Word]) -> Iterator[tuple[slice, slice]]:
    """Neighbours that may be a retake in other words, or may be meant. Only a listener can tell."""
    for first, second in pairwise(passages(words)):
        before, after = ([term for word in words[part] for term in plain(word.text)] for part in (first, second))
        is_one_speaker = len({word.speaker for word in words[first.start : second.stop]} - {None}) < 2
        if is_one_speaker and len(before) > 1 and SequenceMatcher(None, before, after).ratio() >= 0.7:
            yield first, second


def _are_apart(words: Sequence[Word], at: int, longest_pause: Fraction) -> bool:
    before, word = words[at - 1], words[at]
    speaker = next((it.speaker for it in reversed(words[max(0, at - _LONGEST_ATTEMPT) : at]) if it.speaker), None)
    return (
        word.start - before.end > longest_pause
        or word.goes_back_from(before)
        or (speaker is not None and word.speaker not in (None, speaker))
        or (word.text.lstrip().startswith(_NEW_SPEAKER) and (word.cue != before.cue or word.text.startswith("\n")))
    )


class _Turn:
    """One speaker's words, with no long pause."""

    def __init__(self, words: Sequence[Word], *, is_english: bool) -> None:
        self._words, self._is_english = words, is_english
        self._terms = spelt(words, is_english=is_english)
        self._opens_sentence, self._opens_clause = [True], [True]
        for at, (before, word) in enumerate(pairwise(words)):
            opens = before.ends_sentence or before.text.endswith(BROKEN_OFF) or word.start - before.end >= _PAUSE
            self._opens_sentence.append(opens or (self._opens_sentence[at] and not self._terms[at]))
            self._opens_clause.append(self._opens_sentence[-1] or before.text.endswith(CLAUSE_ENDS))
        self._keys = [""] * (len(words) + 1)
        """From each word on, the first term that is not light. Two attempts have the same."""
        for at in reversed(range(len(words))):
            self._keys[at] = next((term for term in self._terms[at] if term not in LIGHT), self._keys[at + 1])

    def retakes(self) -> Iterator[Retake]:
        """From the last, so that each attempt is compared with the one that stays."""
        kept, stop = list[int](), len(self._words)
        while stop:
            if kept and (found := self._before(stop, kept)):
                yield found
                stop = found.start
            else:
                kept.append(stop := stop - 1)

    def _before(self, stop: int, kept: Sequence[int]) -> Retake | None:
        """The attempt that ends at `stop`, or at an aside that does. `kept` is all that follows it, in reverse."""
        again = kept[-1]
        if not self._terms[again] or self._follows_an_opening(stop):
            return None
        if self._words[again].ends_sentence and not self._opens_clause[again]:
            return None  # No attempt starts with the last word of a sentence.
        asides = list(self._asides(stop))
        is_announced = any(is_apology for _, is_apology in asides)
        reach = range(stop - 1, max(stop - _LONGEST_ATTEMPT, 0) - 1, -1)
        starts = [at for at in reach if (is_announced or self._keys[at] == self._keys[again]) and self._terms[at]]
        following = [self._words[at] for at in kept[: -_LONGEST_ATTEMPT - _LONGEST_ASIDE : -1]] if starts else []
        for start in sorted(starts, key=lambda at: (not self._opens_sentence[at], not self._opens_clause[at])):
            for end, is_apology in (it for it in [*asides, (stop, False)] if it[0] > start):
                attempt = Attempt(
                    self._words[start:end],
                    opens_sentence=self._opens_sentence[start],
                    opens_clause=self._opens_clause[start],
                    is_closed=self._opens_clause[end],
                    is_disowned=is_apology,
                    is_english=self._is_english,
                )
                if kind := attempt.retaken_by(following):
                    return Retake(start, stop, again, kind)
        return None

    def _follows_an_opening(self, stop: int) -> bool:
        """Such as the "So" of a sentence, which belongs to the attempt that stays."""
        at = stop
        while at and not self._opens_sentence[at] and self._terms[at - 1] and LIGHT.issuperset(self._terms[at - 1]):
            if self._opens_clause[at := at - 1]:
                return True
        return False

    def _asides(self, stop: int) -> Iterator[tuple[int, bool]]:
        """Where one that ends at `stop` may start, the longest first, and whether it disowns what came before."""
        for at in range(max(1, stop - _LONGEST_ASIDE), stop):
            if not self._opens_clause[at] and self._terms[at] and self._terms[at][0] not in ("sorry", "oops"):
                continue
            said = [term for terms in self._terms[at:stop] for term in terms]
            if ASIDE.issuperset(said):
                is_apology = bool(APOLOGY.search(" ".join(said)))
                goes_on = not ASIDE_ENDS.issuperset(said[-1:]) or not AFTER_SORRY.isdisjoint(self._terms[stop])
                is_over = self._opens_clause[stop] or not goes_on
                if LIGHT.issuperset(said) or (is_over and (is_apology or AGAIN.search(" ".join(said)))):
                    yield at, is_apology
            elif self._opens_sentence[stop] and self._opens_with_apology(at, stop):
                yield at, False

    def _opens_with_apology(self, start: int, stop: int) -> bool:
        """As a clause of its own: "Sorry, the dog barked", but not "Take two eggs" or "Hang on to it"."""
        end = next(at for at in range(start + 1, stop + 1) if self._opens_clause[at] and any(self._terms[start:at]))
        return bool(APOLOGY.fullmatch(" ".join(term for terms in self._terms[start:end] for term in terms)))
