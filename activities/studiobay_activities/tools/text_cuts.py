"""Editing by text: the words go, and the picture and sound go with them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from studiobay.acts.footprint import ORDER, Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted, shortened
from studiobay.base.times import clock
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip
from studiobay.video.phrases import Phrase, occurrences, relevance, said_at_once, spans_to_cut
from studiobay.video.silences import Silences
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import UNKNOWN_LANGUAGE, Said, Transcribed, Transcript, passages, said_in, text_of
from studiobay_activities.speech import stored, stored_silences
from studiobay_activities.speech.pauses import pauses_in
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.media_tool import MediaTool
from studiobay_activities.tools.results import ToolResult

_MOST_LISTED = 50
_HESITATIONS = ("uh", "uhh", "uhm", "umm", "erm", "hmm", "äh", "ähm", "euh", "ehm")
_ENGLISH_HESITATIONS = ("um", "er")
"""These are real words in German and Portuguese, among others."""


class _TextCutArgs(Input):
    clip: Name | None = None
    """Look in this clip only. By default the whole timeline."""
    margin: Annotated[float, Field(ge=0, le=1)] = 0.08
    """Seconds also cut on each side of the words, though never more than half of the way to the next word."""


class _TextCutResult(ToolResult):
    cuts: int
    """How many places were cut."""
    at: tuple[float, ...]
    """Where the first 50 of them started, in seconds of the episode as it was before."""
    removed: float
    """Seconds taken out in all."""
    seconds: float
    """The episode's length now."""


class CutTextArgs(_TextCutArgs):
    text: Phrase
    """The words to remove, as the transcript has them. Case and punctuation do not count."""
    occurrence: Annotated[int, Field(ge=1, le=100_000)] | Literal["first", "last", "all"] | None = None
    """Which one, where they are said more than once: `first`, `last`, `all`, or a number counted from 1."""


class CutTextResult(_TextCutResult):
    estimated: bool
    """Whether a cut went by word times that were estimated from imported captions."""


class CutText(MediaTool[CutTextArgs]):
    """Remove a phrase from the timeline, with its picture and sound, and close the gap. It needs `transcribe`."""

    name = "cut_text"
    effect = Effect.EDIT
    Args = CutTextArgs
    Result = CutTextResult
    heavy = False  # It listens at most once to each recording, and only if its captions were imported.
    timeout_s = 3600

    def footprint(self, args: CutTextArgs) -> Footprint:
        return _footprint(args, reads=(Asset.key("*"),), writes=(Silences.key("*"),))

    def describe(self, args: CutTextArgs) -> str:
        return f"cut “{shortened(args.text, 60)}”" + (f" from {args.clip}" if args.clip else "")

    async def run(self, args: CutTextArgs, ctx: Context) -> Done:
        transcripts, said = await _words(args, ctx)
        if await self._find_pauses(chosen := _chosen(args, said), ctx):
            transcripts, said = await _words(args, ctx)
            chosen = _chosen(args, said)
        result = _cut(chosen, args, transcripts, ctx.project)
        where = f"at {clock(chosen[0][0].word.start)}" if len(chosen) == 1 else f"{len(chosen):,} times"
        guessed = any(map(_is_guessed, chosen))
        summary = f"cut “{shortened(text_of(one.word for one in chosen[0]), 60)}” {where} ({result.removed:.1f} s)"
        warning = ", by word times estimated from imported captions: check the cut" if guessed else ""
        if others := said_at_once([one for phrase in chosen for one in phrase], transcripts):
            warning += f"; it also cuts into “{shortened(text_of(others), 60)}”, said at the same time"
        return Done(summary + warning, CutTextResult(**dict(result), estimated=guessed))

    async def _find_pauses(self, phrases: Sequence[Sequence[Said]], ctx: Context) -> bool:
        """Estimated words are fitted to the sound before they are cut, or a later fitting would bring them back."""
        project, has_listened = ctx.project, False
        for name in sorted({phrase[end].asset for phrase in filter(_is_guessed, phrases) for end in (0, -1)}):
            known, asset = project.peek(Silences, name), project.get(Asset, name)
            if asset.sound_tracks and not (known and known.has_short_pauses):
                with self.media_job(ctx) as job:
                    pauses, has_listened = await pauses_in(job, asset, name), True
                await stored_silences.add(project, ctx.media, name, pauses, has_short_pauses=True)
        return has_listened


class CutFillersArgs(_TextCutArgs):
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
        return _footprint(args)

    def describe(self, args: CutFillersArgs) -> str:
        return "cut the fillers" + (f" from {args.clip}" if args.clip else "")

    async def run(self, args: CutFillersArgs, ctx: Context) -> Done:
        transcripts, said = await _words(args, ctx)
        found = _fillers(args, said, transcripts)
        # A filler is so short that a cut at a guessed time would mostly take a part of another word.
        timed = [filler for filler in found if not _is_guessed(filler)]
        alone = [filler for filler in timed if not said_at_once(filler, transcripts)]
        result = _cut(alone, args, transcripts, ctx.project)
        summary = f"cut {counted(len(alone), 'filler')} ({result.removed:.1f} s)" if alone else "cut no fillers"
        if over := len(timed) - len(alone):
            summary += f"; left {over:,} said over other words"
        if left := len(found) - len(timed):
            summary += f"; left {left:,} that imported captions do not time, which `transcribe` without `src` would"
        return Done(summary, CutFillersResult(**dict(result), left=left + over))


def _footprint(args: _TextCutArgs, reads: tuple[str, ...] = (), writes: tuple[str, ...] = ()) -> Footprint:
    needs = (Clip.key(args.clip),) if args.clip else ()
    return Footprint(needs=needs, reads=(Transcribed.key("*"), *reads), writes=(Clip.key("*"), ORDER, *writes))


async def _words(args: _TextCutArgs, ctx: Context) -> tuple[dict[str, Transcript], list[Said]]:
    if args.clip:
        ctx.project.get(Clip, args.clip)
    layout = [placed for placed in Timeline(ctx.project).layout() if args.clip in (None, placed.id)]
    assets = {placed.clip.asset for placed in layout} - {""}
    transcripts = await stored.load(stored.references(ctx.project, assets), ctx.media)
    if not transcripts:
        raise stored.no_transcript(args.clip or "anything on the timeline")
    return transcripts, said_in(layout, transcripts)


def _chosen(args: CutTextArgs, said: Sequence[Said]) -> list[Sequence[Said]]:
    words, quoted = [one.word for one in said], f"“{shortened(args.text, 80)}”"
    found = [said[part] for part in occurrences(args.text, words)]
    if not found:
        parts = list(passages(words))
        scores = relevance(args.text, [text_of(words[part]) for part in parts])
        hint = "`read_transcript` shows what is."
        if any(scores):
            nearest = words[parts[scores.index(max(scores))]]
            hint = f"The nearest is at {clock(nearest[0].start)}: “{text_of(nearest)}”"
        raise Refusal(f"{quoted} is not said in {args.clip or 'the cut'}.", hint)
    if args.occurrence == "all" or (args.occurrence is None and len(found) == 1):
        return found
    number = {"first": 1, "last": len(found)}.get(str(args.occurrence), args.occurrence)
    if not isinstance(number, int) or number > len(found):
        times = shortened(", ".join(clock(phrase[0].word.start) for phrase in found), 300)
        hint = f"Set `occurrence` to `all` or a number up to {len(found)}."
        raise Refusal(f"{quoted} is said {counted(len(found), 'time')}, at {times}.", hint)
    return [found[number - 1]]


def _fillers(args: CutFillersArgs, said: Sequence[Said], transcripts: Mapping[str, Transcript]) -> list[Sequence[Said]]:
    words = [one.word for one in said]
    found = {
        part.start: said[part]
        for filler in sorted(args.words or (*_HESITATIONS, *_ENGLISH_HESITATIONS), key=len)
        for part in occurrences(filler, words)
        if args.words or filler in _HESITATIONS or _is_english_hesitation(said[part.start], transcripts)
    }
    return [found[start] for start in sorted(found)]


def _is_english_hesitation(said: Said, transcripts: Mapping[str, Transcript]) -> bool:
    language = transcripts[said.asset].language.partition("-")[0]
    return language in ("en", UNKNOWN_LANGUAGE) and not said.word.text.isupper()  # "ER" is a place.


def _is_guessed(phrase: Sequence[Said]) -> bool:
    return phrase[0].word.start_guessed or phrase[-1].word.end_guessed


def _cut(
    phrases: Sequence[Sequence[Said]], args: _TextCutArgs, transcripts: Mapping[str, Transcript], project: Project
) -> _TextCutResult:
    before = Timeline(project).resolver().footage_ends
    unwanted = (one for phrase in phrases for one in phrase)
    for id, spans in spans_to_cut(unwanted, transcripts, project.all(Clip), Fraction(str(args.margin))).items():
        edits.cut_out(project, id, spans)
    if not (after := Timeline(project).resolver().footage_ends):
        raise Refusal("That would leave nothing on the timeline.", "Cut less, or use `remove_clip`.")
    return _TextCutResult(
        cuts=len(phrases),
        at=[round(float(phrase[0].word.start), 2) for phrase in phrases[:_MOST_LISTED]],
        removed=round(float(before - after), 3),
        seconds=round(float(Timeline(project).seconds), 3),
    )
