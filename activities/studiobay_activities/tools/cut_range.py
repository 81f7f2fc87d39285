"""Cutting by the episode's time."""

from fractions import Fraction

from studiobay.acts.footprint import ORDER, Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.model import Input
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds, clock, on_frame
from studiobay.video import edits
from studiobay.video.clips import Clip
from studiobay.video.excerpts import excerpt_footprint, keep_excerpt
from studiobay.video.parts import Part
from studiobay.video.ranges import cut_ranges
from studiobay.video.timeline import Timeline
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import refuse_backward, span_words
from studiobay_activities.tools.results import ToolResult


class CutResult(ToolResult):
    removed: float
    """Seconds taken out in all."""
    seconds: float
    """The episode's length now."""


def footage_seconds(project: Project) -> Fraction:
    return Timeline(project).resolver().footage_ends


def cut_result(project: Project, before: Fraction) -> CutResult:
    """`before` is what `footage_seconds` was. It refuses a cut that has left none."""
    if not (after := footage_seconds(project)):
        raise Refusal("That would leave nothing on the timeline.", "Cut less, or use `remove_clip`.")
    return CutResult(removed=round(float(before - after), 3), seconds=round(float(Timeline(project).seconds), 3))


class CutRangeArgs(Input):
    start: Seconds
    """Where the cut starts, as a time in the episode."""
    end: Seconds
    """Where it ends, as a time in the episode. One past the end cuts to the end, and is refused for an excerpt."""
    excerpt: bool = False
    """Keep the stretch instead, and remove all the rest, with the chapters and thumbnail: as for a short."""


def excerpt_between(project: Project, args: CutRangeArgs) -> Part:
    part = Part.between(project, args.start, args.end)
    _refuse_past_footage(project, part.start)
    return part


def _refuse_past_footage(project: Project, start: Fraction) -> None:
    edits.refuse_past_end(project, start)
    if start >= (ends := footage_seconds(project)):
        raise Refusal(
            f"The footage ends at {clock(ends)}, and its last frame is held for the narration.",
            "Shorten or move that with `set_narration`.",
        )


class CutRange(BuiltInTool[CutRangeArgs]):
    """Remove a stretch of the episode, whatever clips and title cards it crosses, and close the gap.

    Later times move up, so make several cuts from the last to the first.
    """

    name = "cut_range"
    effect = Effect.EDIT
    Args = CutRangeArgs
    Result = CutResult

    def footprint(self, args: CutRangeArgs) -> Footprint:
        cut = Footprint(writes=(Clip.key("*"), ORDER))
        return excerpt_footprint(cut) if args.excerpt else cut

    def describe(self, args: CutRangeArgs) -> str:
        return f"{'keep only' if args.excerpt else 'cut'} {span_words(args.start, args.end)} of the episode"

    def foresee(self, args: CutRangeArgs, forecast: Forecast) -> CutRangeArgs:
        refuse_backward(args.start, args.end)
        return args

    async def run(self, args: CutRangeArgs, ctx: Context) -> Done:
        last = edits.filled_layout(ctx.project)[-1]
        if args.excerpt:
            warnings = keep_excerpt(ctx.project, part := excerpt_between(ctx.project, args))
            return Done(f"kept only {part}", cut_result(ctx.project, last.footage_ends), warnings=warnings)
        _refuse_past_footage(ctx.project, args.start)
        start, end = on_frame(args.start, last.rate), min(on_frame(args.end, last.rate), last.footage_ends)
        if end <= start:
            raise Refusal(f"{span_words(args.start, args.end)} holds no frame.", "Cut at least one.")
        cut_ranges(ctx.project, [(start, end)])
        result = cut_result(ctx.project, last.footage_ends)
        return Done(f"cut {span_words(start, end)} of the episode ({result.removed:.1f} s)", result)
