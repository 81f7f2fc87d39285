"""Finding where something is said."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Json, Model, Name
from studiobay.base.spelling import counted, shortened
from studiobay.video.clips import Asset
from studiobay.video.nearest import nearest
from studiobay.video.phrases import Phrase, occurrences, relevance
from studiobay.video.transcript import Said, Transcript, passages, speaker_of, text_of
from studiobay_activities.speech import stored
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import OMIT_NONE, ToolResult
from studiobay_activities.tools.transcript_reading import fitting, rounded, transcripts_of

_LONGEST_TEXT = 600


class SearchArgs(Input):
    query: Phrase
    """A phrase, or a few words. Case and punctuation do not count."""
    asset: Name | None = None
    """Look in this recording only. By default all that have a transcript."""
    limit: Annotated[int, Field(ge=1, le=30)] = 10
    """The most passages to give."""


class SearchMatch(Model):
    asset: str
    start: float
    """In seconds of the source."""
    end: float
    text: str
    speaker: Annotated[str | None, OMIT_NONE] = None
    """In a take with a microphone for each."""
    in_cut: float | None
    """Where it starts in the episode, or null if it is not there."""
    within: Annotated[str | None, OMIT_NONE] = None
    """For the exact phrase, the sentences that hold it."""


class SearchResult(ToolResult):
    passages: tuple[SearchMatch, ...]
    """The best first."""
    found: int
    """How many there are in all."""
    nearest: Annotated[tuple[SearchMatch, ...] | None, OMIT_NONE] = None
    """If the exact phrase is not said, those that are spelt most like it: it may have been misheard."""


class SearchFootage(BuiltInTool[SearchArgs]):
    """Find where something is said in the recordings, including what has been cut. It needs `transcribe`.

    The exact phrase comes first, then sentences with the most of its words. `start` and `end` are times in the source;
    `in_cut` is where the passage starts in the episode, or null if it is not there.
    """

    name = "search_footage"
    effect = Effect.READ
    Args = SearchArgs
    Result = SearchResult

    def footprint(self, args: SearchArgs) -> Footprint:
        return Footprint(needs=(Asset.key(args.asset),) if args.asset else (), reads=stored.SPEECH_READS)

    def describe(self, args: SearchArgs) -> str:
        return f"search {args.asset or 'the footage'} for “{shortened(args.query, 60)}”"

    async def run(self, args: SearchArgs, ctx: Context) -> Done:
        transcripts = await transcripts_of(args.asset, ctx)
        rows = _Rows(transcripts, await stored.speakers(ctx.project, transcripts))
        exact, others = _matches(args.query, transcripts, rows)
        found = exact + others
        alike = [] if exact else nearest(args.query, {asset: it.words for asset, it in transcripts.items()})
        near = fitting((rows.of(*place) for place in alike), 3000)
        summary = f"found {counted(len(found), 'passage')} for “{shortened(args.query, 60)}”"
        result = SearchResult(passages=fitting(found[: args.limit]), found=len(found), nearest=near or None)
        return Done(summary, result)


class _Rows:
    def __init__(self, transcripts: Mapping[str, Transcript], everyone: Sequence[Sequence[Said]]) -> None:
        self._transcripts = transcripts
        self._kept: dict[str, dict[int, Fraction]] = defaultdict(dict)
        for one in (one for said in everyone for one in said):
            self._kept[one.asset].setdefault(one.index, one.word.start)

    def of(self, asset: str, part: slice) -> Json:
        words, kept = self._transcripts[asset].words[part], self._kept[asset]
        return {
            "asset": asset,
            "start": rounded(words[0].start),
            "end": rounded(words[-1].end),
            "text": shortened(text_of(words), _LONGEST_TEXT),
            "speaker": speaker_of(words),
            "in_cut": next((rounded(kept[index]) for index in range(part.start, part.stop) if index in kept), None),
        }


def _matches(query: str, transcripts: Mapping[str, Transcript], rows: _Rows) -> tuple[list[Json], list[Json]]:
    """The exact phrase, and other sentences with its words."""
    exact, others = [], []
    for asset, transcript in transcripts.items():
        words, sentences = transcript.words, list(passages(transcript.words))
        sentence_of = [place for place, part in enumerate(sentences) for _ in range(part.start, part.stop)]
        unmatched = dict(enumerate(sentences))
        for part in occurrences(query, words):
            first, last = sentence_of[part.start], sentence_of[part.stop - 1]
            around = text_of(words[sentences[first].start : sentences[last].stop])
            exact.append(rows.of(asset, part) | {"within": shortened(around, _LONGEST_TEXT)})
            for place in range(first, last + 1):
                unmatched.pop(place, None)
        others += [rows.of(asset, part) for part in unmatched.values()]
    scored = zip(relevance(query, [other["text"] for other in others]), others, strict=True)
    return exact, [other for score, other in sorted(scored, key=lambda pair: -pair[0]) if score]
