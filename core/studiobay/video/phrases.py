"""Finding words in a transcript, whatever their case and punctuation, and the stretches to cut to be rid of them."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Annotated

from pydantic import AfterValidator, Field

from studiobay.video.clips import Clip
from studiobay.video.edits import Span
from studiobay.video.signs import has_signs_of
from studiobay.video.transcript import Said, Transcript, Word, text_of

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Kana and Han characters, as a range for a regular expression. Each counts as a word."""

ONE_LETTER_TERMS = f"{UNSPACED}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
"""With Thai, Lao, Burmese and Khmer, which have no spaces either, though a line may not break at any letter."""

HESITATIONS = ("uh", "uhh", "uhm", "umm", "erm", "hmm", "äh", "ähm", "euh", "ehm")

TERM = re.compile(f"[{ONE_LETTER_TERMS}]|[^ {ONE_LETTER_TERMS}]+")
_SLIVER = Fraction(3, 10)
"""Less than this with no word in it, between a cut and its clip's edge, would only flash by."""


@lru_cache(maxsize=1 << 15)
def terms(text: str) -> tuple[str, ...]:
    folded = re.sub("['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return tuple(TERM.findall("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded)))


def _with_words(text: str) -> str:
    if not terms(text):
        raise ValueError("Has no words in it")
    return text


Wordy = AfterValidator(_with_words)
Phrase = Annotated[str, Field(max_length=5000), Wordy]


def occurrences(phrase: str, words: Sequence[Word]) -> Iterator[slice]:
    """Each run of whole words that says the phrase."""
    wanted = _spelt(phrase)
    spelt = [_spelt(word.text) for word in words]
    offsets = list(accumulate(map(len, spelt), initial=0))
    opening = {offsets[index]: index for index, text in enumerate(spelt) if text}
    closing = {offsets[index + 1]: index + 1 for index, text in enumerate(spelt) if text}
    everything, at = "".join(spelt), 0
    while wanted and (at := everything.find(wanted, at)) >= 0:
        if at in opening and at + len(wanted) in closing:
            yield slice(opening[at], closing[at + len(wanted)])
            at += len(wanted)
        else:
            at += 1


def exact_occurrences(phrase: str, words: Sequence[Word]) -> list[slice]:
    """Those that have its signs too: "C#" is neither "C" nor "C++"."""
    return [part for part in occurrences(phrase, words) if has_signs_of(phrase, text_of(words[part]))]


def relevance(query: str, texts: Sequence[str]) -> list[float]:
    """For each text, the share of the query that it holds, from 0 to 1. Rare words weigh most."""
    wanted = set(terms(query))
    held = [wanted.intersection(terms(text)) for text in texts]
    holders = Counter(term for found in held for term in found)
    weight = {term: math.log(1 + len(texts) / (1 + holders[term])) for term in wanted}
    return [math.fsum(map(weight.__getitem__, found)) / math.fsum(weight.values()) if found else 0 for found in held]


def spans_to_cut(
    unwanted: Iterable[Said], transcripts: Mapping[str, Transcript], clips: Mapping[str, Clip], margin: Fraction
) -> dict[str, list[Span]]:
    """By clip, in source time. A cut reaches `margin` past its words, but never over half way to the next one."""
    runs: dict[str, list[list[int]]] = defaultdict(list)
    for said in unwanted:
        for id in said.clips:
            words = transcripts[said.asset].words
            is_next = runs[id] and runs[id][-1][-1] == said.index - 1
            if is_next and not words[said.index].goes_back_from(words[said.index - 1]):
                runs[id][-1].append(said.index)
            else:
                runs[id].append([said.index])
    return {
        id: [span_of(transcripts[clips[id].asset], run[0], run[-1], clips[id], margin) for run in clip_runs]
        for id, clip_runs in runs.items()
    }


def said_at_once(phrase: Sequence[Said], transcripts: Mapping[str, Transcript]) -> list[Word]:
    """The words of other cues that are said during a phrase, and whose sound a cut of it would take too."""
    own = {(said.asset, said.index) for said in phrase}
    found: dict[tuple[str, int], Word] = {}
    for said in phrase:
        transcript = transcripts[said.asset]
        word = transcript.words[said.index]
        edge = (word.end - word.start) / 4  # Neighbours often overlap a little.
        for index in transcript.touching(word.start + edge, word.end - edge):
            if (said.asset, index) not in own and transcript.words[index].cue != word.cue:
                found[said.asset, index] = transcript.words[index]
    return list(found.values())


def span_of(transcript: Transcript, first: int, last: int, clip: Clip, margin: Fraction) -> Span:
    """Of those words and their margin, in source time."""
    words, reach = transcript.words, 2 * margin + _SLIVER
    opens, closes = words[first].start, words[last].end
    near = transcript.touching(max(opens - reach, clip.start), min(closes + reach, clip.end))
    others = [words[index] for index in near if not first <= index <= last]
    start, end = opens - margin, closes + margin
    if before := [min(word.end, opens) for word in others if word.start < opens]:
        start = max(start, (max(before) + opens) / 2)
    elif start - clip.start < _SLIVER:
        start = clip.start
    if after := [max(word.start, closes) for word in others if word.end > closes]:
        end = min(end, (closes + min(after)) / 2)
    elif clip.end - end < _SLIVER:
        end = clip.end
    return max(start, clip.start), min(end, clip.end)


def _spelt(text: str) -> str:
    return "".join(f"{term} " for term in terms(text))
