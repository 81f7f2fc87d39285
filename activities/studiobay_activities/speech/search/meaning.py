"""How near each passage of a transcript is in meaning to a query."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay.video.transcript import Transcript, Word, passages, text_of
from studiobay_activities.media.cache import Cache
from studiobay_activities.speech.search.encoder import Encoder
from studiobay_activities.speech.search.hits import Hit
from studiobay_activities.speech.search.queries import subject_of

_LEAST_SIMILARITY = 0.2
_READ_AGAIN = 20
_WINDOW_WORDS = 30
_FEWEST_WORDS_ALONE = 6
_PARTING_PAUSE = 10

_SENTENCES_IN_A_BLOCK = 128
"""Vectors are cached by the block, so that a correction or a cancelled search leaves most of them good."""


def stretches(words: Sequence[Word]) -> Iterator[list[slice]]:
    """For each sentence, what is compared with a query: it with those that follow, and it alone unless it is short."""
    sentences = list(passages(words))
    for place, sentence in enumerate(sentences):
        stop = sentence.stop
        for following in sentences[place + 1 : place + _WINDOW_WORDS]:
            if stop - sentence.start >= _WINDOW_WORDS or _parted(words[stop - 1], words[stop]):
                break
            stop = following.stop
        alone = stop > sentence.stop and sentence.stop - sentence.start >= _FEWEST_WORDS_ALONE
        yield [slice(sentence.start, stop), *[sentence] * alone]


async def near_in_meaning(
    query: str, transcripts: Mapping[str, Transcript], encoder: Encoder, cache: Cache, reached: Callable[[float], None]
) -> list[Hit]:
    """The nearest first. They may overlap. `reached` is told what share of the words is done."""
    wanted, hits = encoder.vector(subject_of(query)), list[Hit]()
    total, done = sum(len(transcript.words) for transcript in transcripts.values()), 0
    with cache.workspace() as folder:
        for asset, transcript in transcripts.items():
            each = list(stretches(transcript.words))
            for first in range(0, len(each), _SENTENCES_IN_A_BLOCK):
                parts = [part for some in each[first : first + _SENTENCES_IN_A_BLOCK] for part in some]
                vectors = await _vectors([text_of(transcript.words[part]) for part in parts], encoder, cache, folder)
                scored = zip(parts, (vectors @ wanted).tolist(), strict=True)
                hits += [Hit(asset, part, similarity=score) for part, score in scored if score >= _LEAST_SIMILARITY]
                reached((done + parts[-1].stop) / total)
            done += len(transcript.words)
    hits.sort(key=lambda hit: -(hit.similarity or 0))
    return await asyncio.to_thread(_word_by_word, query, hits[:_READ_AGAIN], transcripts, encoder) + hits[_READ_AGAIN:]


def _word_by_word(query: str, hits: list[Hit], transcripts: Mapping[str, Transcript], encoder: Encoder) -> list[Hit]:
    """A passage's mean hides one telling word. So the best are ordered again, also by each query token's best match."""
    wanted = encoder.token_vectors(subject_of(query))

    def score(hit: Hit) -> float:
        said = encoder.token_vectors(text_of(transcripts[hit.asset].words[hit.part]))
        return (hit.similarity or 0) + float((wanted @ said.T).max(axis=1).mean())

    return sorted(hits, key=score, reverse=True)


def _parted(before: Word, after: Word) -> bool:
    return after.start - before.end >= _PARTING_PAUSE or after.goes_back_from(before)


async def _vectors(texts: Sequence[str], encoder: Encoder, cache: Cache, folder: Path) -> NDArray[np.float16]:
    name = f"embeddings/{hashlib.sha256(json.dumps([encoder.digest, texts]).encode()).hexdigest()}.f16"
    file = folder / "block"
    if not await cache.take(name, file):
        # A thread for each text, so that a cancel waits for only one.
        np.array([await asyncio.to_thread(encoder.vector, text) for text in texts], "<f2").tofile(file)
        await cache.keep(name, file)
    vectors = np.fromfile(file, "<f2").reshape(len(texts), encoder.width)
    file.unlink()
    return vectors
