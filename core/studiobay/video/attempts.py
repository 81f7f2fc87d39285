"""Whether some words are an attempt at those that follow them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from studiobay.video.phrases import ONE_LETTER_TERMS
from studiobay.video.retake_words import (
    BROKEN_OFF,
    CLAUSE_ENDS,
    DANGLING,
    LIGHT,
    NEVER_LAST,
    SUBORDINATING,
    is_decisive,
    is_number,
    is_symbol,
    spelt,
)
from studiobay.video.transcript import Word

RetakeKind = Literal["false_start", "repeat"]

_LETTER = re.compile(f"[{ONE_LETTER_TERMS}]")
_ENDINGS = ("s", "es", "d", "ed", "ing")
_ALIKE = 0.6


@dataclass(frozen=True)
class Attempt:
    words: Sequence[Word]
    opens_sentence: bool
    opens_clause: bool
    is_closed: bool
    """A pause or a mark follows it."""
    is_disowned: bool
    """An apology follows it."""
    is_english: bool

    def retaken_by(self, following: Sequence[Word]) -> RetakeKind | None:
        own = self._terms(self.words)
        said = [term for term, _ in own]
        if LIGHT.issuperset(said):
            return None
        again = self._terms(following[: 2 * len(self.words) + 8])
        terms, last = [term for term, _ in again], own[-1][1]
        is_broken = last.text.endswith(BROKEN_OFF) or self.words[-1].text.endswith(BROKEN_OFF)
        is_unfinished = is_broken or _dangles(said[-1], last)
        is_sentence = last.ends_sentence and not is_unfinished
        exact = _exactly(said, terms, is_broken=is_broken)
        if not (reached := exact or (self.opens_clause and self.is_closed and _nearly(said, terms))):
            if self.is_disowned and self.opens_sentence and _alike(said, terms):
                return "repeat" if is_sentence else "false_start"
            return None
        ending = again[reached - 1][1]
        next_term, next_word = again[reached] if reached < len(again) else ("", None)
        is_over = ending.ends_sentence or not next_term or (ending.text.endswith(CLAUSE_ENDS) and is_sentence)
        is_whole = is_over and next_word is not ending
        kind: RetakeKind = "repeat" if is_whole else "false_start"
        if self.is_disowned:
            return kind
        if is_whole and (terms[reached - 1] not in said or last.text.endswith("?") != ending.text.endswith("?")):
            return kind if is_broken else None  # Another word ends it, or one of them asks what the other says.
        if not self.opens_sentence and any(word.ends_sentence and word is not ending for _, word in again[:reached]):
            return None
        if not is_whole and _turns(said[-1], next_term):
            return None
        if is_sentence and not is_whole and not self._is_only_a_clause(said, again[reached - 1 :]):
            return None  # "That is what we have. That is what we have lost."
        least = self._least(said[0], is_sentence, is_unfinished, is_broken, is_whole)
        return kind if _size(said) >= max(least, 0 if exact else 3 if is_unfinished else 5) else None

    def _terms(self, words: Sequence[Word]) -> list[tuple[str, Word]]:
        each = zip(spelt(words, is_english=self.is_english), words, strict=True)
        return [(term, word) for terms, word in each for term in terms]

    def _is_only_a_clause(self, said: Sequence[str], rest: Sequence[tuple[str, Word]]) -> bool:
        """As in "When the time reaches. When the time reaches 40, stop." """
        mark = next((word for _, word in rest if word.ends_sentence or word.text.endswith(",")), None)
        has_comma = any(word.text.endswith(",") for word in self.words)
        return said[_opening(said)] in SUBORDINATING and not has_comma and mark is not None and not mark.ends_sentence

    def _least(self, first: str, is_sentence: bool, is_unfinished: bool, is_broken: bool, is_whole: bool) -> float:
        """How many different words make an exact repeat a retake. Fewer are emphasis: "thank you, thank you"."""
        if not self.opens_sentence:
            if is_unfinished:
                return 2 if is_broken else 3
            if self.opens_clause and is_whole:
                return 4  # Whisper often puts a comma between two sentences.
            # A sentence may well start with the words that ended the last: "…to the old mill. The old mill was shut."
            return float("inf") if is_sentence else 3 if self.opens_clause else 4
        if is_unfinished and not is_whole:
            return 1 if is_broken and first in DANGLING else 2
        return 4 if is_sentence and not is_whole else 3


def _size(terms: Sequence[str]) -> float:
    """Numbers are repeated to be noted down, and so count for nothing."""
    return sum(0.5 if _LETTER.match(term) else 1 for term in set(terms) if not is_number(term))


def _dangles(term: str, word: Word) -> bool:
    if word.ends_sentence:
        return term in NEVER_LAST and "?" not in word.text and "!" not in word.text
    return term in DANGLING


def _turns(last: str, following: str) -> bool:
    """Whether a sentence that goes on with that term says something else."""
    return (
        following in ("again", "too", "twice", "instead", "not", "never")
        or (is_decisive(last) and is_number(following))
        or (is_symbol(following) and (last == "a" or not following.isalpha()))
    )


def _exactly(said: Sequence[str], again: Sequence[str], *, is_broken: bool) -> int:
    """How many terms of `again` say the same, or 0. The last of an attempt may have been cut short."""
    said, skipped = said[_opening(said) :], _opening(again)
    part = again[skipped : skipped + len(said)]
    if len(part) < len(said) or part[:-1] != said[:-1]:
        return 0
    rest = part[-1].removeprefix(said[-1])
    is_cut_short = rest != part[-1] and (is_broken or rest in _ENDINGS) and not is_number(rest)
    is_mended = is_broken and len(said) > 3 and not (is_decisive(said[-1]) or is_decisive(part[-1]))
    return skipped + len(said) if part[-1] == said[-1] or is_cut_short or is_mended else 0


def _nearly(said: Sequence[str], again: Sequence[str]) -> int:
    """The same, but for light words. Any other may be the point: "Water boils", "Salt water boils"."""
    ours = [term for term in said if term not in LIGHT]
    places = [at for at, term in enumerate(again) if term not in LIGHT]
    theirs = [again[at] for at in places]
    mine, other = 0, 0
    while mine < len(ours):
        steps = ((1, 1), (2, 1), (1, 2))  # "work shop" is "workshop".
        joins = (it for it in steps if "".join(ours[mine : mine + it[0]]) == "".join(theirs[other : other + it[1]]))
        if not (step := next(joins, None)):
            return 0
        mine, other = mine + step[0], min(other + step[1], len(theirs))
    is_same_number = [*filter(is_number, ours)] == [*filter(is_number, theirs[:other])]  # "1.5" is not "15".
    return places[other - 1] + 1 if len(ours) > 1 and is_same_number else 0


def _alike(said: Sequence[str], again: Sequence[str]) -> bool:
    blocks = SequenceMatcher(None, said, again[: len(said) + 2], autojunk=False).get_matching_blocks()
    shared = [term for block in blocks for term in said[block.a : block.a + block.size]]
    return len(shared) >= max(2, _ALIKE * len(said)) and not (LIGHT | DANGLING).issuperset(shared)


def _opening(terms: Sequence[str]) -> int:
    return next((at for at, term in enumerate(terms) if term not in LIGHT), 0)
