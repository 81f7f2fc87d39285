"""Editing by text: the words go, and the picture and sound go with them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, NamedTuple

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Name
from studiobay.base.spelling import counted
from studiobay.base.times import clock
from studiobay.video import edits
from studiobay.video.clips import Clip
from studiobay.video.intervals import Interval
from studiobay.video.phrases import HESITATIONS, Phrase, occurrences, said_at_once, spans_to_cut
from studiobay.video.ranges import cut_ranges
from studiobay.video.transcript import UNKNOWN_LANGUAGE, Said, Transcript, text_of
from studiobay_activities.speech.finding import Occurrence, find_passages, quoted, quoted_passage
from studiobay_activities.speech.named_words import WordRange, check_text, said_between
from studiobay_activities.speech.spoken import Phrases, Spoken, cut_footprint, find_fitted, guess_warning, is_guessed
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.cut_range import CutResult, cut_result, footage_seconds
from studiobay_activities.tools.media_tool import MediaTool

MARGIN = 0.08

_MOST_LISTED = 50
_ENGLISH_HESITATIONS = ("um", "er")
"""These are real words in German and Portuguese, among others."""


class TextCutArgs(Input):
    clip: Name | None = None
    """Look in this clip only. By default the whole timeline."""
    margin: Annotated[float, Field(ge=0, le=1)] = MARGIN
    """Seconds also cut on each side of the words, though never more than half of the way to the next word."""


class _TextCutResult(CutResult):
    cuts: int
    """How many places were cut."""
    at: tuple[float, ...]
    """Where the first 50 of them started, in seconds of the episode as it was before."""


class CutTextArgs(TextCutArgs):
    text: Phrase
    """The phrase, or a passage's first words, as the transcript has them. Case and punctuation do not count."""
    through: Phrase | None = None
    """The passage's last words. All up to where they are next said goes: pauses, title cards and other clips too."""
    occurrence: Occurrence | None = None
    """Which one, where they are said more than once: `first`, `last`, `all`, or a number counted from 1."""
    words: WordRange | None = None
    """Exactly which: the passage's first word and its last. `text` and `through` must still be what is said there."""
    with_pause: bool = False
    """Also cut the pause after it, as for a false start."""

    async def find(self, spoken: Spoken) -> tuple[Phrases, list[str]]:
        if not self.words:
            return await find_passages(spoken, self.text, self.through, self.occurrence)
        said = said_between(spoken, self.words)
        check_text([one.word for one in said], self.text, self.through)
        return [said], []


class CutTextResult(_TextCutResult):
    estimated: bool
    """Whether a cut went by word times that were estimated, as for imported captions."""


class CutText(MediaTool[CutTextArgs]):
    """Remove a phrase or a passage, with its picture and sound, and close the gap. It needs `transcribe`."""

    name = "cut_text"
    effect = Effect.EDIT
    Args = CutTextArgs
    Result = CutTextResult
    heavy = False  # It listens at most once to each recording, and only if its captions were imported.
    timeout_s = 3600

    def footprint(self, args: CutTextArgs) -> Footprint:
        return cut_footprint(args.clip, listens=True)

    def describe(self, args: CutTextArgs) -> str:
        through = f" through {quoted(args.through, 60)}" if args.through else ""
        return f"cut {quoted(args.text, 60)}{through}" + (f" from {args.clip}" if args.clip else "")

    async def run(self, args: CutTextArgs, ctx: Context) -> Done:
        spoken, chosen, warnings = await find_fitted(args.find, ctx, args.clip, self.media_job)
        is_passage = args.through or args.words or args.with_pause
        ranges = [_range(phrase, args, spoken) for phrase in chosen] if is_passage else None
        result = _cut(chosen, args, spoken, ctx.project, ranges)
        where = f"at {clock(chosen[0][0].word.start)}" if len(chosen) == 1 else f"{len(chosen):,} times"
        summary = f"cut {quoted_passage(chosen[0])} {where} ({result.removed:.1f} s){guess_warning(chosen)}"
        if others := said_at_once([one for phrase in chosen for one in phrase], spoken.transcripts):
            summary += f"; it also cuts into {quoted(text_of(others), 60)}, said at the same time"
        return Done(summary, CutTextResult(**dict(result), estimated=any(map(is_guessed, chosen))), warnings=warnings)


def _range(phrase: Sequence[Said], args: CutTextArgs, spoken: Spoken) -> Interval:
    start, end = spoken.stretch(phrase, args.margin)
    return start, max(end, spoken.pause_after(phrase[-1], args.margin)) if args.with_pause else end


class CutFillersArgs(TextCutArgs):
    words: Annotated[tuple[Phrase, ...], Field(min_length=1, max_length=50)] | None = None
    """What counts as a filler, such as ["um", "you know"]. By default sounds like um, uh and erm."""


class CutFillersResult(_TextCutResult):
    left: int
    """How many fillers stay, because imported captions do not time them, or someone else is speaking."""


class CutFillers(BuiltInTool[CutFillersArgs]):
    """Remove the ums and uhs that the transcript has from the timeline. It needs `transcribe`."""

    name = "cut_fillers"
    effect = Effect.EDIT
    Args = CutFillersArgs
    Result = CutFillersResult
    repeatable = True

    def footprint(self, args: CutFillersArgs) -> Footprint:
        return cut_footprint(args.clip, listens=False)

    def describe(self, args: CutFillersArgs) -> str:
        return "cut the fillers" + (f" from {args.clip}" if args.clip else "")

    async def run(self, args: CutFillersArgs, ctx: Context) -> Done:
        spoken = await Spoken.of(ctx.project, ctx.media, args.clip)
        found, timed, alone = find_fillers(spoken, args)
        result = _cut(alone, args, spoken, ctx.project)
        summary = f"cut {counted(len(alone), 'filler')} ({result.removed:.1f} s)" if alone else "cut no fillers"
        if over := len(timed) - len(alone):
            summary += f"; left {over:,} said over other words"
        if left := len(found) - len(timed):
            summary += f"; left {left:,} that imported captions do not time, which `transcribe` without `src` would"
        return Done(summary, CutFillersResult(**dict(result), left=left + over))


class Fillers(NamedTuple):
    found: Phrases
    timed: Phrases
    """A filler is so short that a cut at a guessed time would mostly take a part of another word."""
    alone: Phrases
    """Those of them that are said over no other word, and so are cut."""


def find_fillers(spoken: Spoken, args: CutFillersArgs) -> Fillers:
    found = _fillers(args, spoken.said, spoken.transcripts)
    timed = [filler for filler in found if not is_guessed(filler)]
    return Fillers(found, timed, [filler for filler in timed if not said_at_once(filler, spoken.transcripts)])


def _fillers(args: CutFillersArgs, said: Sequence[Said], transcripts: Mapping[str, Transcript]) -> list[Sequence[Said]]:
    words = [one.word for one in said]
    found = {
        part.start: said[part]
        for filler in sorted(args.words or (*HESITATIONS, *_ENGLISH_HESITATIONS), key=len)
        for part in occurrences(filler, words)
        if args.words or filler in HESITATIONS or _is_english_hesitation(said[part.start], transcripts)
    }
    return [found[start] for start in sorted(found)]


def _is_english_hesitation(said: Said, transcripts: Mapping[str, Transcript]) -> bool:
    language = transcripts[said.asset].language.partition("-")[0]
    return language in ("en", UNKNOWN_LANGUAGE) and not said.word.text.isupper()  # "ER" is a place.


def _cut(
    phrases: Phrases, args: TextCutArgs, spoken: Spoken, project: Project, ranges: list[Interval] | None = None
) -> _TextCutResult:
    """With `ranges`, all that lies in them goes. Without, only the words do."""
    before = footage_seconds(project)
    if ranges:
        cut_ranges(project, ranges)
    else:
        unwanted, margin = (one for phrase in phrases for one in phrase), Fraction(str(args.margin))
        for id, spans in spans_to_cut(unwanted, spoken.transcripts, project.all(Clip), margin).items():
            edits.cut_out(project, id, spans)
    at = [round(float(phrase[0].word.start), 2) for phrase in phrases[:_MOST_LISTED]]
    return _TextCutResult(cuts=len(phrases), at=at, **dict(cut_result(project, before)))
