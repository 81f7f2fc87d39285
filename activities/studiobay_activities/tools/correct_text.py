"""Mending misheard words."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated

from pydantic import AfterValidator, Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Model, Name
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted
from studiobay.base.times import clock
from studiobay.video.clips import Asset
from studiobay.video.corrections import Mention, corrected, loose_mentions, mentions
from studiobay.video.phrases import Wordy
from studiobay.video.transcript import Said, Transcribed, Transcript, by_recording
from studiobay_activities.speech import stored
from studiobay_activities.speech.finding import Occurrence, chosen, nearest_hint, quoted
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
    """The words as the transcript has them. Case and punctuation do not count."""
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
        places = _Places(transcripts, await stored.speakers(project, transcripts))
        by_asset, changed = defaultdict(list), set[tuple[str, Mention]]()
        for asset, mention in (found := places.find(args)):
            by_asset[asset].append(mention)
        # The same words, with the times that they were stored with and not those fitted to silences.
        as_stored = await stored.load({asset: refs[asset]._replace(silences=None) for asset in by_asset}, ctx.media)
        for asset, transcript in as_stored.items():
            mended, mentioned = corrected(transcript, by_asset[asset], args.text, args.to)
            if mentioned:
                await stored.keep(ctx.project, ctx.media, asset, mended)
            changed.update((asset, mention) for mention in mentioned)
        done = [(asset, mention.indexes) for asset, mention in found if (asset, mention) in changed]
        result = CorrectTextResult(corrected=len(done), places=[places.told(*it) for it in done[:_MOST_LISTED]])
        if not done:
            return Done(f"corrected nothing: it reads {quoted(args.to, 60)} already", result)
        where = f"at {places.when(*done[0])}" if len(done) == 1 else f"in {counted(len(done), 'place')}"
        return Done(f"corrected {quoted(args.text, 60)} to {quoted(args.to, 60)} {where}", result)


class _Places:
    """Where words are, in their recordings and in the episode."""

    def __init__(self, transcripts: Mapping[str, Transcript], everyone: Sequence[Sequence[Said]]) -> None:
        self._words = {asset: transcript.words for asset, transcript in transcripts.items()}
        self._heard_at: dict[tuple[str, int], Fraction] = {}
        self._orders: dict[str, list[list[int]]] = defaultdict(list)
        for run in (run for said in everyone for run in by_recording(said)):
            self._orders[run[0].asset].append([one.index for one in run])
            for one in run:
                self._heard_at.setdefault((one.asset, one.index), one.word.start)

    def find(self, args: CorrectTextArgs) -> list[tuple[str, Mention]]:
        texts = self._words.items()
        found = [(name, it) for name, words in texts for it in mentions(args.text, args.to, words, self._orders[name])]
        if not found and any(mentions(args.text, args.text, words) for _, words in texts):
            return []  # It is said only as a part of `to`.
        if not (found := found or [(name, it) for name, words in texts for it in loose_mentions(args.text, words)]):
            hint = nearest_hint(args.text, self._words, lambda name, it: self.when(name, range(it.start, it.stop)))
            raise Refusal(f"{quoted(args.text)} is not said in {args.asset or 'any recording'}.", hint)
        times = {(asset, mention): self._in_cut(asset, mention.indexes) for asset, mention in found}
        heard = sorted((it for it in found if times[it] is not None), key=lambda it: times[it] or 0)
        ordered = heard + [it for it in found if times[it] is None]
        among = heard if heard and args.occurrence == "last" else ordered
        return chosen(among, args.occurrence, args.text, lambda it: self.when(it[0], it[1].indexes))

    def when(self, asset: str, indexes: Sequence[int]) -> str:
        at = self._in_cut(asset, indexes)
        return f"{clock(self._words[asset][indexes[0]].start)} of {asset} (not in the cut)" if at is None else clock(at)

    def told(self, asset: str, indexes: Sequence[int]) -> Correction:
        at, start = self._in_cut(asset, indexes), self._words[asset][indexes[0]].start
        return Correction(asset=asset, start=rounded(start), in_cut=None if at is None else rounded(at))

    def _in_cut(self, asset: str, indexes: Sequence[int]) -> Fraction | None:
        return next((self._heard_at[asset, index] for index in indexes if (asset, index) in self._heard_at), None)
