"""The passages that answer a query, in order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from studiobay.video.phrases import occurrences, relevance
from studiobay.video.transcript import Transcript, passages, text_of
from studiobay_activities.speech.search.queries import content_words, subject_of


class Hit(NamedTuple):
    asset: str
    part: slice
    """Of the asset's words."""
    within: slice | None = None
    """For the exact phrase, the sentences that hold it."""
    similarity: float | None = None
    """For one that was found by meaning."""


def ranked(
    query: str, transcripts: Mapping[str, Transcript], near: Sequence[Hit], understood: Collection[str]
) -> list[Hit]:
    """The exact phrase, sentences with all its words, those `near` in meaning, then sentences with some of its words.

    In the assets that the model has `understood`, small words do not count, and some of the words are no answer if
    there is nothing better: it would have found such a sentence if it were about the same thing.
    """
    exact, sentences = _exact_and_other(query, transcripts)
    telling = " ".join(content_words(subject_of(query)))
    scored = [
        *_by_words(telling, [it for it in sentences if it.asset in understood], transcripts),
        *_by_words(query, [it for it in sentences if it.asset not in understood], transcripts),
    ]
    scored.sort(key=lambda pair: -pair[0])
    better = [*(hit for share, hit in scored if share == 1), *near]
    rest = [hit for share, hit in scored if share < 1 and (exact or better or hit.asset not in understood)]
    return [*exact, *_apart([*better, *rest], exact)]


def _exact_and_other(query: str, transcripts: Mapping[str, Transcript]) -> tuple[list[Hit], list[Hit]]:
    """Where the phrase is said, and the sentences that have no part in that."""
    exact, others = [], []
    for asset, transcript in transcripts.items():
        sentences = list(passages(transcript.words))
        sentence_of = [place for place, part in enumerate(sentences) for _ in range(part.start, part.stop)]
        unmatched = dict(enumerate(sentences))
        for part in occurrences(query, transcript.words):
            first, last = sentence_of[part.start], sentence_of[part.stop - 1]
            exact.append(Hit(asset, part, within=slice(sentences[first].start, sentences[last].stop)))
            for place in range(first, last + 1):
                unmatched.pop(place, None)
        others += [Hit(asset, part) for part in unmatched.values()]
    return exact, others


def _by_words(query: str, sentences: Sequence[Hit], transcripts: Mapping[str, Transcript]) -> list[tuple[float, Hit]]:
    shares = relevance(query, [text_of(transcripts[it.asset].words[it.part]) for it in sentences])
    return [(share, hit) for share, hit in zip(shares, sentences, strict=True) if share]


def _apart(hits: Iterable[Hit], given: Iterable[Hit]) -> Iterator[Hit]:
    """Those that share no word with one before them."""
    taken: dict[str, set[int]] = defaultdict(set)
    for hit in given:
        taken[hit.asset].update(_indexes(hit))
    for hit in hits:
        if taken[hit.asset].isdisjoint(_indexes(hit)):
            taken[hit.asset].update(_indexes(hit))
            yield hit


def _indexes(hit: Hit) -> range:
    part = hit.within or hit.part
    return range(part.start, part.stop)
