"""Mending misheard words."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Model, Name
from studiobay.base.spelling import counted
from studiobay.video.clips import Asset
from studiobay.video.corrections import corrected
from studiobay.video.phrases import Wordy
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Transcribed, Transcript
from studiobay_activities.speech import stored
from studiobay_activities.speech.finding import Occurrence, quoted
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


def _told(asset: str, indexes: Sequence[int], transcript: Transcript, places: Places) -> Correction:
    at, start = places.in_cut(asset, indexes), transcript.words[indexes[0]].start
    return Correction(asset=asset, start=rounded(start), in_cut=None if at is None else rounded(at))
