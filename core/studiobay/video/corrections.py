"""Finding a misheard phrase in a transcript, and mending it there."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise

from studiobay.video.alignment import words_of
from studiobay.video.phrases import ONE_LETTER_TERMS, TERM, exact_occurrences, terms
from studiobay.video.rewording import reworded, with_marks
from studiobay.video.signs import has_signs_of
from studiobay.video.transcript import Transcript, Word, ends_sentence, passages

_UNSPACED = re.compile(f"[{ONE_LETTER_TERMS}]")
_AFTER_A_NAME = re.compile(r"-|['’]s\b")


@dataclass(frozen=True)
class Mention:
    """Where a phrase is written."""

    indexes: tuple[int, ...]
    """Of its words in the transcript. They follow each other, unless words between them have been cut."""
    start: int
    """Its first character, in the first word."""
    end: int
    """After its last, in the last word."""


def mentions(text: str, to: str, words: Sequence[Word], orders: Iterable[Sequence[int]] = ()) -> list[Mention]:
    """In the words as they were said, and in each of those other orders. Not where `to` already stands.

    It may be a part of a word in a script without spaces, or if `to` is a name: "Jon's" is mended with "Jon".
    """
    is_name, everything = len(to) > 1 and any(map(str.isupper, to)), range(len(words))
    taken: set[tuple[int, int]] = set()
    if len(_pieces(to)) > len(_pieces(text)):
        taken = {place for one in _search(to, words, everything, is_name) for place in _places(one, words)}
    found = []
    for order in (everything, *orders):
        for mention in _search(text, words, order, is_name):
            if taken.isdisjoint(places := _places(mention, words)):
                taken.update(places)
                found.append(mention)
    return sorted(found, key=lambda mention: (mention.indexes[0], mention.start))


def loose_mentions(text: str, words: Sequence[Word]) -> list[Mention]:
    """Whatever the apostrophes. It is a last resort, since "were" is not "we're"."""
    found = []
    for part in exact_occurrences(text, words):
        first, last = _pieces(words[part.start].text), _pieces(words[part.stop - 1].text)
        if first and last:
            found.append(Mention(tuple(range(part.start, part.stop)), first[0][0], last[-1][1]))
    return found


def crosses_a_break(mention: Mention, text: str, words: Sequence[Word]) -> bool:
    """A sentence's end, a long pause or a change of speaker, other than where `text` ends a sentence too."""
    typed = words_of(text)
    ends = zip(typed, accumulate(map(_letters, typed)), strict=True)
    typed_breaks = {letters for word, letters in ends if ends_sentence(word)}
    own = [words[index] for index in mention.indexes]
    so_far = accumulate(map(_letters, [own[0].text[mention.start :], *(word.text for word in own[1:])]))
    pairs = zip(pairwise(own), so_far, strict=False)
    return any(_are_apart(*pair) and letters not in typed_breaks for pair, letters in pairs)


def corrected(transcript: Transcript, chosen: Sequence[Mention], text: str, to: str) -> tuple[Transcript, set[Mention]]:
    """With the mentions that it changed."""
    words, changed = transcript.words, set()
    now: dict[int, list[Word]] = {}
    for group in _sharing_words(chosen):
        old = [(index, words[index]) for index in sorted({index for mention in group for index in mention.indexes})]
        offsets = dict(zip(dict(old), accumulate((len(word.text) for _, word in old), initial=0), strict=False))
        whole = "".join(word.text for _, word in old)
        for mention in reversed(group):
            first, last = mention.indexes[0], mention.indexes[-1]
            opens_sentence = first == 0 or words[first - 1].ends_sentence
            whole = _mended(
                whole, offsets[first] + mention.start, offsets[last] + mention.end, text, to, opens_sentence
            )
        new = reworded(old, whole, "" if text == to else text)
        if "".join(word.text for each in new.values() for word in each) != "".join(word.text for _, word in old):
            now |= new
            changed.update(group)
    return replace(transcript, words=[new for at, word in enumerate(words) for new in now.get(at, [word])]), changed


def rewritten(transcript: Transcript, indexes: range, to: str) -> Transcript:
    """With `to` in the place of those words and their punctuation."""
    words = transcript.words
    was = "".join(word.text for word in words[indexes.start : indexes.stop])
    new = reworded([(index, words[index]) for index in indexes], was[: len(was) - len(was.lstrip())] + to, was)
    return replace(transcript, words=[one for at, word in enumerate(words) for one in new.get(at, [word])])


def _mended(whole: str, start: int, end: int, text: str, to: str, opens_sentence: bool) -> str:
    if opens_sentence and whole[start].isupper() and to.split()[0].islower():
        to = to[0].upper() + to[1:]
    low, high = _with_its_marks(whole, start, end)
    return whole[:low] + with_marks(whole[low:start], to, whole[end:high], text, whole[start:end]) + whole[high:]


def _with_its_marks(whole: str, start: int, end: int) -> tuple[int, int]:
    """They reach to the next letters, where it is only a part of a word."""
    low = max((after for _, after, _ in _pieces(whole[:start])), default=0)
    return low, end + min((first for first, _, _ in _pieces(whole[end:])), default=len(whole))


def _are_apart(before: Word, word: Word) -> bool:
    if word.cue is not None and word.cue == before.cue:
        word = replace(word, start=before.end)  # Where a pause falls inside a cue is only a guess.
    return len(list(passages([before, word]))) > 1


def _letters(text: str) -> int:
    return sum(map(len, terms(text)))


def _sharing_words(chosen: Iterable[Mention]) -> list[list[Mention]]:
    groups: list[list[Mention]] = []
    for mention in sorted(chosen, key=lambda it: (it.indexes[0], it.start)):
        if not groups or groups[-1][-1].indexes[-1] != mention.indexes[0]:
            groups.append([])
        groups[-1].append(mention)
    return groups


def _search(phrase: str, words: Sequence[Word], order: Sequence[int], is_name: bool) -> Iterator[Mention]:
    wanted = [term for _, _, term in _pieces(phrase)]
    pieces = [(at, *piece) for at, index in enumerate(order) for piece in _pieces(words[index].text)]
    spelt = [piece[-1] for piece in pieces]
    for place, term in enumerate(spelt):
        if [term] == wanted[:1] and spelt[place : place + len(wanted)] == wanted:
            (first, start, _, _), (last, _, end, _) = pieces[place], pieces[place + len(wanted) - 1]
            opening, closing = words[order[first]].text, words[order[last]].text
            opens = _is_edge(opening, start, opening[:start]) or (is_name and opening[start - 1] == "-")
            closes = _is_edge(closing, end, closing[end:]) or (is_name and _AFTER_A_NAME.match(closing, end))
            if opens and closes:
                whole = "".join(words[index].text for index in order[first : last + 1])
                low, high = _with_its_marks(whole, start, len(whole) - len(closing) + end)
                if has_signs_of(phrase, whole[low:high]):
                    yield Mention(tuple(order[first : last + 1]), start, end)


def _is_edge(text: str, at: int, beyond: str) -> bool:
    return not terms(beyond) or bool(_UNSPACED.search(text[at - 1 : at + 1]))


def _places(mention: Mention, words: Sequence[Word]) -> list[tuple[int, int]]:
    first, last = (mention.indexes[0], mention.start), (mention.indexes[-1], mention.end)
    places = ((index, start) for index in mention.indexes for start, _, _ in _pieces(words[index].text))
    return [place for place in places if first <= place < last]


@lru_cache(maxsize=1 << 15)
def _pieces(text: str) -> tuple[tuple[int, int, str], ...]:
    """Its terms, each after its start and end. Here an apostrophe parts two."""
    letters = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    return tuple((*found.span(), "".join(terms(found[0]))) for found in TERM.finditer(letters))
