"""Puts other words in the place of some, in their time and with their punctuation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from studiobay.video.alignment import words_of
from studiobay.video.phrases import terms
from studiobay.video.transcript import Word

_CLAUSE_MARKS = ".,;:?!…।؟\u3001\u3002\uff0c\uff01\uff1f"
_BARE = re.compile(r"\w(.*\w)?")
_TRAILING = re.compile(f"[{_CLAUSE_MARKS}]+$")


def reworded(old: Sequence[tuple[int, Word]], text: str, typed: str) -> dict[int, list[Word]]:
    """What takes the place of each old word, by its index. `typed` is how the old words were named.

    A word that stays keeps its times. New words share those of the words that they replace, and so fall in no pause.
    """
    new, as_typed = words_of(text), {word.strip() for word in words_of(typed)}
    found: dict[int, list[Word]] = {index: [] for index, _ in old}
    for olds, news in _pairs([word.text for _, word in old], new):
        group, texts = old[olds], new[news]
        if olds.stop < len(old):
            texts[-1] = _as_it_was(texts[-1], group[-1][1].text, as_typed)
        if olds.start:
            texts[0] = "\n" + texts[0].lstrip() if group[0][1].text.startswith("\n") else texts[0]
        if len(group) == len(texts) == 1:
            texts = [_with_capitals(texts[0], group[0][1].text, as_typed)]
        found[group[0][0]] = list(_sharing(_joined(group), texts))
    return found


def with_marks(before: str, to: str, after: str, typed: str, was: str) -> str:
    """`to`, between the marks that stood around `was`. Those that were typed with it go, unless they end a clause."""
    opening, closing = _marks(typed)
    new_opening, new_closing = _marks(to)
    if terms(to) != terms(was):
        closing = closing.translate(dict.fromkeys(map(ord, _CLAUSE_MARKS)))
    if any(mark in _CLAUSE_MARKS for mark in new_closing):
        closing += _CLAUSE_MARKS
    before = before.translate(dict.fromkeys(map(ord, (opening + new_opening).replace(" ", ""))))
    return before + to + after.translate(dict.fromkeys(map(ord, closing + new_closing)))


def _marks(text: str) -> tuple[str, str]:
    """Those before its first word and after its last."""
    places = [at for at, char in enumerate(text) if terms(char)]
    return (text[: places[0]], text[places[-1] + 1 :]) if places else (text, text)


def _with_capitals(text: str, old: str, as_typed: set[str]) -> str:
    """A word that was typed only to say where, in small letters on both sides, keeps its capitals."""
    new, was = (_BARE.search(word) for word in (text, old))
    if new and was and new[0] == was[0].lower() and any(word.strip(_CLAUSE_MARKS) == new[0] for word in as_typed):
        return text.replace(new[0], was[0])
    return text


def _as_it_was(text: str, old: str, as_typed: set[str]) -> str:
    """Inside a phrase, a comma or a full stop stays unless it was typed and then left out."""
    mark = _TRAILING.search(old)
    was_typed = any(terms(word) == terms(old) and _TRAILING.search(word) for word in as_typed)
    return text + mark[0] if mark and not was_typed and not _TRAILING.search(text) else text


def _pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """In order, each with one word on at least one side. A word that is only added or dropped joins its neighbour."""
    matcher = SequenceMatcher(None, [terms(text) for text in old], [terms(text) for text in new], autojunk=False)
    edges = [(0, 0)]
    for block in matcher.get_matching_blocks():
        for step in range(block.size + 1):
            if (edge := (block.a + step, block.b + step))[0] > edges[-1][0] and edge[1] > edges[-1][1]:
                edges.append(edge)
    edges[-1] = (len(old), len(new))
    for (old_start, new_start), (old_stop, new_stop) in pairwise(edges):
        olds, news = old[old_start:old_stop], new[new_start:new_stop]
        for (a, b), (c, d) in zip(pairwise(_grouped(olds, news)), pairwise(_grouped(news, olds)), strict=True):
            yield slice(old_start + a, old_start + b), slice(new_start + c, new_start + d)


def _grouped(texts: Sequence[str], others: Sequence[str]) -> list[int]:
    """Where to part the texts into no more groups than there are others, each about as long as its counterpart."""
    if len(texts) <= len(others):
        return list(range(len(texts) + 1))
    own, theirs = (list(accumulate(map(len, side), initial=0)) for side in (texts, others))
    edges = [0]
    for number in range(1, len(others)):
        wanted, last = theirs[number] / theirs[-1] * own[-1], len(texts) - len(others) + number
        edges.append(min((abs(own[at] - wanted), at) for at in range(edges[-1] + 1, last + 1))[1])
    return [*edges, len(texts)]


def _joined(group: Sequence[tuple[int, Word]]) -> Word:
    """As one word, which reaches neither into another cue nor over words that were cut from between them."""
    first, whole = group[0]
    for step, (index, word) in enumerate(group):
        if index == first + step and word.cue == whole.cue:
            whole = replace(whole, end=word.end, end_guessed=word.end_guessed)
    return whole


def _sharing(word: Word, texts: Sequence[str]) -> Iterator[Word]:
    letters = list(accumulate(map(len, texts), initial=0))
    for at, text in enumerate(texts):
        start, end = (word.start + (word.end - word.start) * letters[edge] / letters[-1] for edge in (at, at + 1))
        inner_start, inner_end = word.start_guessed or at > 0, word.end_guessed or at < len(texts) - 1
        yield replace(word, start=start, end=end, text=text, start_guessed=inner_start, end_guessed=inner_end)
