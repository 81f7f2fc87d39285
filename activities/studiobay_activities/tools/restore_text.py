"""Bringing back words that were cut."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from studiobay.acts.footprint import ORDER, Footprint
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted
from studiobay.base.times import clock
from studiobay.video.clips import Asset, Clip
from studiobay.video.gaps import Gap, Kept, reading_order, recordings_to_read
from studiobay.video.phrases import Phrase, exact_occurrences, occurrences
from studiobay.video.restoring import restore
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Transcribed, Word, text_of
from studiobay_activities.speech import stored
from studiobay_activities.speech.finding import Occurrence, chosen, nearest_hint, quoted
from studiobay_activities.speech.named_words import BY_TEXT, WordId, WordRange, check_text, out_of_order
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.cut_range import footage_seconds
from studiobay_activities.tools.results import ToolResult
from studiobay_activities.tools.text_cuts import MARGIN


class RestoreTextArgs(Input):
    text: Phrase
    """The phrase, or a passage's first words, as the transcript has them. Case and punctuation do not count."""
    through: Phrase | None = None
    """The passage's last words. All words that were cut up to where they are next said come back."""
    occurrence: Occurrence | None = None
    """Which one, where they were cut more than once: `first`, `last`, `all`, or a number counted from 1."""
    words: WordRange | None = None
    """Exactly which: the first cut word and the last. `text` and `through` must still be what is said there."""


class RestoreTextResult(ToolResult):
    restored: float
    """Seconds put back in all."""
    seconds: float
    """The episode's length now."""


class _Written(NamedTuple):
    """A word in reading order, heard or cut."""

    word: Word
    part: Kept | Gap
    part_number: int
    place: int
    """Among its part's words."""


class RestoreText(BuiltInTool[RestoreTextArgs]):
    """Bring back words that were cut, with their picture and sound, where they were.

    It does not matter what cut them, or what was edited since. `read_transcript` with `cuts` shows them.
    """

    name = "restore_text"
    effect = Effect.EDIT
    Args = RestoreTextArgs
    Result = RestoreTextResult

    def footprint(self, args: RestoreTextArgs) -> Footprint:
        return Footprint(reads=(Transcribed.key("*"), Asset.key("*")), writes=(Clip.key("*"), ORDER))

    def describe(self, args: RestoreTextArgs) -> str:
        return f"restore {quoted(args.text, 60)}" + (f" through {quoted(args.through, 60)}" if args.through else "")

    async def run(self, args: RestoreTextArgs, ctx: Context) -> Done:
        project, layout = ctx.project, Timeline(ctx.project).layout()
        refs = stored.references(project, recordings_to_read(project, layout))
        if not (transcripts := await stored.load(refs, ctx.media)):
            raise stored.no_transcript("any recording")
        parts = reading_order(project, layout, transcripts)
        written = [
            _Written(transcripts[part.asset].words[index], part, number, place)
            for number, part in enumerate(parts)
            for place, index in enumerate(part.words)
        ]
        found = [_named(written, args, args.words)] if args.words else _found(written, args)
        places = sorted({at for one in found for at in range(one.start, one.stop) if isinstance(written[at].part, Gap)})
        together = groupby(enumerate(places), key=lambda it: (written[it[1]].part_number, it[1] - it[0]))
        runs = [[written[at] for _, at in run] for _, run in together]
        before = footage_seconds(project)
        for run in reversed(runs):
            words, transcript = slice(run[0].place, run[-1].place + 1), transcripts[run[0].part.asset]
            restore(project, parts, run[0].part_number, words, transcript, Fraction(str(MARGIN)))
        restored, seconds = footage_seconds(project) - before, Timeline(project).seconds
        result = RestoreTextResult(restored=round(float(restored), 3), seconds=round(float(seconds), 3))
        what = quoted(text_of(one.word for one in runs[0]), 70) if len(runs) == 1 else counted(len(places), "word")
        return Done(f"restored {what} ({result.restored:.1f} s)", result)


def _named(written: Sequence[_Written], args: RestoreTextArgs, words: WordRange) -> slice:
    first, last = (_place_of(word, written) for word in (words[0], words[-1]))
    if last < first:
        raise out_of_order()
    check_text([one.word for one in written[first : last + 1]], args.text, args.through)
    return slice(first, last + 1)


def _place_of(word: WordId, written: Sequence[_Written]) -> int:
    everywhere = [
        (at, one.part)
        for at, one in enumerate(written)
        if one.part.words[one.place] == word.index and one.part.asset == word.asset
    ]
    # A showing's name goes with its last clip, and its words are then beside another's.
    own = [(at, part) for at, part in everywhere if part.showing == word.showing] or everywhere
    if not (cut := [(at, part) for at, part in own if isinstance(part, Gap)]):
        raise Refusal(f"{word} has not been cut.", BY_TEXT)
    if len(cut) > 1:
        showings = ", ".join(part.showing for _, part in cut)
        raise Refusal(f"{word} was cut more than once.", f"Give its `showing`: {showings}.")
    return cut[0][0]


def _found(written: Sequence[_Written], args: RestoreTextArgs) -> list[slice]:
    words = [one.word for one in written]

    def when(part: slice) -> str:
        return f"{clock(words[part.start].start)} of {written[part.start].part.asset}"

    def search(text: str) -> list[slice]:
        if not (found := exact_occurrences(text, words) or list(occurrences(text, words))):
            raise Refusal(f"{quoted(text)} is not said.", nearest_hint(text, {"": words}, lambda _, it: when(it)))
        return found

    parts = search(args.text)
    if args.through:
        endings = search(args.through)
        ends = (next((it for it in endings if it.start >= one.start and it.stop >= one.stop), None) for one in parts)
        if not (parts := [slice(one.start, end.stop) for one, end in zip(parts, ends, strict=True) if end]):
            hint = "Give the passage's first words as `text`, and its last as `through`."
            raise Refusal(f"{quoted(args.through)} is not said after {quoted(args.text)}.", hint)
    if not (parts := [part for part in parts if any(isinstance(one.part, Gap) for one in written[part])]):
        raise Refusal(f"{quoted(args.text)} has not been cut.", "`read_transcript` with `cuts` shows what has.")
    return chosen(parts, args.occurrence, args.text, when)
