"""Keeping one passage, as for a trailer or a short."""

from fractions import Fraction
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.model import Input
from studiobay.base.problems import Refusal
from studiobay.base.times import clock
from studiobay.video.excerpts import excerpt_footprint, keep_excerpt
from studiobay.video.intervals import joined
from studiobay.video.parts import Part
from studiobay.video.phrases import Phrase
from studiobay.video.ranges import cut_ranges
from studiobay_activities.speech.finding import Occurrence, find_passages, quoted, quoted_passage
from studiobay_activities.speech.spoken import Phrases, Spoken, cut_footprint, find_fitted, guess_warning, is_guessed
from studiobay_activities.tools.cut_range import CutResult, cut_result, footage_seconds
from studiobay_activities.tools.media_tool import MediaTool


class KeepTextArgs(Input):
    text: Phrase
    """The passage, or its first words, as the transcript has them. Case and punctuation do not count."""
    through: Phrase | None = None
    """Its last words. It runs to where they are next said."""
    occurrence: Occurrence | None = None
    """Which one, where `text` is said more than once: `first`, `last`, `all`, or a number counted from 1."""
    margin: Annotated[float, Field(ge=0, le=5)] = 0.25
    """Seconds also kept on each side, though never more than half of the way to the next word."""
    excerpt: bool = False
    """Make it stand alone, as for a short: the chapters, the thumbnail and whatever lay over the rest go too."""

    async def find(self, spoken: Spoken) -> tuple[Phrases, list[str]]:
        return await find_passages(spoken, self.text, self.through, self.occurrence, just_one=self.excerpt)


class KeepTextResult(CutResult):
    start: float
    """Where the passage started, in seconds of the episode as it was before."""
    end: float
    """Where it ended, or the last of them did."""
    estimated: bool
    """Whether it went by word times that were estimated."""


class KeepText(MediaTool[KeepTextArgs]):
    """Keep only one passage, with all that lies within it, and remove all the rest. It needs `transcribe`."""

    name = "keep_text"
    effect = Effect.EDIT
    Args = KeepTextArgs
    Result = KeepTextResult
    heavy = False  # As `cut_text`.
    timeout_s = 3600

    def footprint(self, args: KeepTextArgs) -> Footprint:
        cut = cut_footprint(None, listens=True)
        return excerpt_footprint(cut) if args.excerpt else cut

    def foresee(self, args: KeepTextArgs, forecast: Forecast) -> KeepTextArgs:
        if args.excerpt and args.occurrence == "all":
            raise Refusal("An excerpt is one passage.", "Set `occurrence` to `first`, `last` or a number.")
        return args

    def describe(self, args: KeepTextArgs) -> str:
        return f"keep only {quoted(args.text, 60)}" + (f" through {quoted(args.through, 60)}" if args.through else "")

    async def run(self, args: KeepTextArgs, ctx: Context) -> Done:
        spoken, kept, warnings = await find_fitted(args.find, ctx, None, self.media_job)
        before = footage_seconds(ctx.project)
        times = [time for stretch in joined(spoken.stretch(one, args.margin) for one in kept) for time in stretch]
        if args.excerpt:
            warnings += keep_excerpt(ctx.project, Part.between(ctx.project, times[0], times[-1]))
        else:
            cut_ranges(ctx.project, zip([Fraction(0), *times[1::2]], [*times[::2], before], strict=True))
        result = KeepTextResult(
            **dict(cut_result(ctx.project, before)),
            start=round(float(times[0]), 3),
            end=round(float(times[-1]), 3),
            estimated=any(map(is_guessed, kept)),
        )
        where = f"at {clock(times[0])}–{clock(times[-1])}" if len(kept) == 1 else f"{len(kept):,} times"
        return Done(f"kept only {quoted_passage(kept[0])} {where}{guess_warning(kept)}", result, warnings=warnings)
