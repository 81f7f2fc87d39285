"""The tools with which agents learn what was said."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Json, Model, Name
from studiobay.base.spelling import counted, shortened
from studiobay.base.times import Seconds
from studiobay.video.clips import Asset
from studiobay.video.phrases import Phrase, occurrences, relevance
from studiobay.video.transcript import Said, Transcribed, Transcript, Word, by_recording, passages, text_of
from studiobay_activities.speech import stored
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import OMIT_NONE, ToolResult

_PAGE_BYTES = 12_000
_LONGEST_TEXT = 600
_MOST_LISTED = 5


class ReadArgs(Input):
    asset: Name | None = None
    """Read this recording, uncut and in its own times. By default the current cut, in the episode's times."""
    start: Seconds = Fraction(0)
    """Read from this time. For the next page, give the `next` of the last answer."""
    end: Seconds | None = None
    """Read up to this time. By default to the end."""


class TranscriptPassage(Model):
    start: float
    """In seconds of the episode, or of the recording if `asset` was given."""
    end: float
    text: str
    clip: Annotated[str | None, OMIT_NONE] = None
    """In the cut, the clip that it starts in."""
    asset: Annotated[str | None, OMIT_NONE] = None
    """In the cut, the recording of a passage that no clip plays, such as a narration."""
    source: Annotated[tuple[float, float] | None, OMIT_NONE] = None
    """In the cut, its start and end in seconds of the source."""


class TranscriptPage(ToolResult):
    passages: tuple[TranscriptPassage, ...]
    next: float | None
    """The `start` of the next page, or null on the last."""
    not_transcribed: Annotated[tuple[str, ...] | None, OMIT_NONE] = None
    """For the cut, the first 5 recordings that are heard in it and have no transcript."""


class ReadTranscript(BuiltInTool[ReadArgs]):
    """Read what is said in the current cut or in one recording, as timed sentences, a page at a time.

    In the cut, each also has its first clip and its `source` times, which are what `trim_clip` and `split_clip` take.
    """

    name = "read_transcript"
    effect = Effect.READ
    Args = ReadArgs
    Result = TranscriptPage

    def footprint(self, args: ReadArgs) -> Footprint:
        if args.asset:
            return Footprint(needs=(Asset.key(args.asset),), reads=(Transcribed.key(args.asset),))
        return Footprint(reads=(*stored.SPEECH_READS, Asset.key("*")))

    def describe(self, args: ReadArgs) -> str:
        return f"read the transcript of {args.asset or 'the cut'}"

    async def run(self, args: ReadArgs, ctx: Context) -> Done:
        missing = None
        if args.asset:
            words = (await _transcripts(args.asset, ctx))[args.asset].words
            rows = sorted((_row(words[part]) for part in passages(words)), key=lambda row: row["start"])
        else:
            heard = await stored.load_heard(ctx.project, stored.references(ctx.project), ctx.media)
            everyone = await stored.speakers(ctx.project, heard)
            rows = _rows_of_cut(everyone, heard)
            missing = stored.not_transcribed(ctx.project)[:_MOST_LISTED]
        start, end = float(args.start), float("inf" if args.end is None else args.end)
        wanted = [row for row in rows if row["end"] > start and row["start"] < end]
        page = _page(wanted)
        following = wanted[len(page)]["start"] if len(page) < len(wanted) else None
        return Done(self.describe(args), TranscriptPage(passages=page, next=following, not_transcribed=missing))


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
    in_cut: float | None
    """Where it starts in the episode, or null if it is not there."""
    within: Annotated[str | None, OMIT_NONE] = None
    """For the exact phrase, the sentences that hold it."""


class SearchResult(ToolResult):
    passages: tuple[SearchMatch, ...]
    """The best first."""
    found: int
    """How many there are in all."""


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
        transcripts = await _transcripts(args.asset, ctx)
        everyone = await stored.speakers(ctx.project, transcripts)
        found = _matches(args.query, transcripts, everyone)
        summary = f"found {counted(len(found), 'passage')} for “{shortened(args.query, 60)}”"
        return Done(summary, SearchResult(passages=_page(found[: args.limit]), found=len(found)))


async def _transcripts(asset: str | None, ctx: Context) -> dict[str, Transcript]:
    if asset:
        ctx.project.get(Asset, asset)
    if not (refs := stored.references(ctx.project, [asset] if asset else None)):
        raise stored.no_transcript(asset or "any recording")
    return await stored.load(refs, ctx.media)


def _rows_of_cut(everyone: Sequence[Sequence[Said]], transcripts: Mapping[str, Transcript]) -> list[Json]:
    rows = []
    for run in (run for said in everyone for run in by_recording(said)):
        words, source = [one.word for one in run], transcripts[run[0].asset].words
        for part in passages(words):
            first, last = run[part.start], run[part.stop - 1]
            times = [_rounded(source[first.index].start), _rounded(source[last.index].end)]
            where = {"clip": first.clips[0]} if first.clips else {"asset": first.asset}
            rows.append(_row(words[part]) | where | {"source": times})
    return sorted(rows, key=lambda row: row["start"])


def _matches(query: str, transcripts: Mapping[str, Transcript], everyone: Sequence[Sequence[Said]]) -> list[Json]:
    kept: dict[str, dict[int, Fraction]] = defaultdict(dict)
    for one in (one for said in everyone for one in said):
        kept[one.asset].setdefault(one.index, one.word.start)

    def row(asset: str, part: slice) -> Json:
        at = next((_rounded(kept[asset][i]) for i in range(part.start, part.stop) if i in kept[asset]), None)
        return {"asset": asset, **_row(transcripts[asset].words[part]), "in_cut": at}

    exact, others = [], []
    for asset, transcript in transcripts.items():
        words, sentences = transcript.words, list(passages(transcript.words))
        sentence_of = [place for place, part in enumerate(sentences) for _ in range(part.start, part.stop)]
        unmatched = dict(enumerate(sentences))
        for part in occurrences(query, words):
            first, last = sentence_of[part.start], sentence_of[part.stop - 1]
            around = text_of(words[sentences[first].start : sentences[last].stop])
            exact.append(row(asset, part) | {"within": shortened(around, _LONGEST_TEXT)})
            for place in range(first, last + 1):
                unmatched.pop(place, None)
        others += [row(asset, part) for part in unmatched.values()]
    scored = zip(relevance(query, [other["text"] for other in others]), others, strict=True)
    return exact + [other for score, other in sorted(scored, key=lambda pair: -pair[0]) if score]


def _row(words: Sequence[Word]) -> Json:
    text = shortened(text_of(words), _LONGEST_TEXT)
    return {"start": _rounded(words[0].start), "end": _rounded(words[-1].end), "text": text}


def _rounded(time: Fraction) -> float:
    return round(float(time), 2)


def _page(rows: Iterable[Json]) -> list[Json]:
    page, size = list[Json](), 0
    for row in rows:
        if (size := size + len(json.dumps(row))) > _PAGE_BYTES and page:
            break
        page.append(row)
    return page
