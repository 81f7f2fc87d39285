"""Mending misheard words."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Model, Name
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted
from studiobay.video.clips import Asset
from studiobay.video.corrections import Mention, corrected, rewritten
from studiobay.video.phrases import Wordy
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Transcribed, Transcript, said_in, text_of
from studiobay_activities.speech import stored
from studiobay_activities.speech.finding import Occurrence, quoted
from studiobay_activities.speech.named_words import BY_TEXT, WordRange, check_text, out_of_order
from studiobay_activities.speech.places import Place, Places
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import ToolResult
from studiobay_activities.tools.transcript_reading import rounded

_MOST_LISTED = 40


def _on_one_line(text: str) -> str:
    if not (words := "".join(" " if unicodedata.category(char) == "Cc" else char for char in text).split()):
        raise ValueError("Has no words in it. To drop a word, correct it together with the one before")
    return unicodedata.normalize("NFC", " ".join(words))


_Words = Annotated[str, Field(max_length=1000), AfterValidator(_on_one_line)]


class CorrectTextArgs(Input):
    text: Annotated[_Words, Wordy]
    """The words as the transcript has them. Case and punctuation do not count, but signs do, as in C# and -5."""
    to: _Words
    """What was really said, as it should be written. The punctuation around it stays."""
    occurrence: Occurrence = "all"
    """`all`, `first`, `last`, or a number from 1. Those in the cut count first, in order, and then those cut."""
    asset: Name | None = None
    """Correct this recording only. By default all that have a transcript."""
    words: WordRange | None = None
    """Exactly which: the first word and the last. `to` then takes their place as it is, punctuation and all."""


class Correction(Model):
    asset: str
    start: float
    """In seconds of the source."""
    in_cut: float | None
    """Where it is in the episode, or null if it is not there."""


class CorrectTextResult(ToolResult):
    corrected: int
    """How many places were changed."""
    places: tuple[Correction, ...]
    """The first 40 of them."""
    skipped: int
    """How many were left, as partly cut or as reaching over a break. The warnings say where."""


class CorrectText(BuiltInTool[CorrectTextArgs]):
    """Mend misheard words in the transcripts, and so in the captions. No picture or sound is cut or moved."""

    name = "correct_text"
    effect = Effect.EDIT
    Args = CorrectTextArgs
    Result = CorrectTextResult

    def footprint(self, args: CorrectTextArgs) -> Footprint:
        needs = (Asset.key(args.asset),) if args.asset else ()
        return Footprint(needs=needs, reads=stored.SPEECH_READS, writes=(Transcribed.key(args.asset or "*"),))

    def describe(self, args: CorrectTextArgs) -> str:
        return f"correct {quoted(args.text, 60)} to {quoted(args.to, 60)}"

    async def run(self, args: CorrectTextArgs, ctx: Context) -> Done:
        # A correction holds whatever is cut, so it must not stand in the way of undoing a cut.
        project = ctx.project.unnoted()
        if args.words:
            return await _correct_named(args, args.words, project, ctx)
        if args.asset:
            project.get(Asset, args.asset)
        if not (refs := stored.references(project, [args.asset] if args.asset else None)):
            raise stored.no_transcript(args.asset or "any recording")
        transcripts = await stored.load(refs, ctx.media)
        places = Places(transcripts, await stored.speakers(project, transcripts))
        by_asset, changed = defaultdict(list), set[Place]()
        found = places.find(args.text, args.to, args.occurrence, args.asset or "any recording")
        skipped = places.to_skip(found, args.text, args.occurrence, Timeline(project).layout())
        for asset, mention in (it for it in found if it not in skipped):
            by_asset[asset].append(mention)
        # The same words, with the times that they were stored with and not those fitted to silences.
        as_stored = await stored.load({asset: refs[asset]._replace(silences=None) for asset in by_asset}, ctx.media)
        for asset, transcript in as_stored.items():
            mended, mentioned = corrected(transcript, by_asset[asset], args.text, args.to)
            if mentioned:
                await stored.keep(ctx.project, ctx.media, asset, mended)
            changed.update((asset, mention) for mention in mentioned)
        done = [(asset, mention.indexes) for asset, mention in found if (asset, mention) in changed]
        told = [_told(asset, indexes, transcripts[asset], places) for asset, indexes in done[:_MOST_LISTED]]
        result = CorrectTextResult(corrected=len(done), places=told, skipped=len(skipped))
        if done:
            where = f"at {places.when(*done[0])}" if len(done) == 1 else f"in {counted(len(done), 'place')}"
            summary = f"corrected {quoted(args.text, 60)} to {quoted(args.to, 60)} {where}"
        else:
            summary = "corrected nothing" + ("" if skipped else f": it reads {quoted(args.to, 60)} already")
        summary += f"; skipped {counted(len(skipped), 'place')}" if skipped else ""
        return Done(summary, result, warnings=list(places.warnings(skipped, args.text)))


async def _correct_named(args: CorrectTextArgs, words: WordRange, project: Project, ctx: Context) -> Done:
    asset, indexes = words[0].asset, range(words[0].index, words[-1].index + 1)
    if words[-1].asset != asset or args.asset not in (None, asset):
        raise Refusal("A correction is of one recording.", "Correct the words of each by themselves.")
    if not indexes:
        raise out_of_order()
    project.get(Asset, asset)
    if not (refs := stored.references(project, [asset])):
        raise stored.no_transcript(asset)
    transcript = (await stored.load(refs, ctx.media))[asset]
    if indexes.stop > len(transcript.words):
        raise Refusal(f"The transcript of {asset} has only {counted(len(transcript.words), 'word')}.", BY_TEXT)
    own = transcript.words[indexes.start : indexes.stop]
    check_text(own, args.text)
    start, end = min(word.start for word in own), max(word.end for word in own)
    layout = [it for it in Timeline(project).layout() if it.clip.start < end and start < it.clip.end]
    places = Places({asset: transcript}, [said_in(layout, {asset: transcript})])
    mention = Mention(tuple(indexes), 0, len(own[-1].text))
    if places.to_skip([(asset, mention)], args.text, "first", layout):
        raise Refusal(f"A part of {quoted(args.text, 60)} is cut.", "Correct the words on each side of the cut apart.")
    if text_of(own) == args.to:
        summary = f"corrected nothing: it reads {quoted(args.to, 60)} already"
        return Done(summary, CorrectTextResult(corrected=0, places=(), skipped=0))
    as_stored = await stored.load({asset: refs[asset]._replace(silences=None, take=None)}, ctx.media)
    await stored.keep(ctx.project, ctx.media, asset, rewritten(as_stored[asset], indexes, args.to))
    result = CorrectTextResult(corrected=1, places=[_told(asset, indexes, transcript, places)], skipped=0)
    return Done(f"corrected {quoted(args.text, 60)} to {quoted(args.to, 60)} at {places.when(asset, indexes)}", result)


def _told(asset: str, indexes: Sequence[int], transcript: Transcript, places: Places) -> Correction:
    at, start = places.in_cut(asset, indexes), transcript.words[indexes[0]].start
    return Correction(asset=asset, start=rounded(start), in_cut=None if at is None else rounded(at))
