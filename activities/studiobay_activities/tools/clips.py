"""The tools that cut and arrange the main track."""

from fractions import Fraction

from studiobay.acts.footprint import ORDER, Footprint
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds, clock
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip
from studiobay.video.timeline import TimelineForecast
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import ClipId, ClipResult, ClipSpan, ToolResult


class OneClip(Input):
    clip: Name
    """The clip's id."""

    def footprint(self, *also_written: str) -> Footprint:
        return Footprint(needs=(Clip.key(self.clip),), writes=(Clip.key(self.clip), *also_written))


class NoArgs(Input):
    pass


def span_words(start: Fraction | None, end: Fraction | None) -> str:
    return f"{clock(start or 0)}–{'end' if end is None else clock(end)}"


def place_words(before: str | None) -> str:
    return f"before {before}" if before else "at the end"


def neighbour(before: str | None) -> tuple[str, ...]:
    return (Clip.key(before),) if before else ()


def refuse_backward(start: Fraction | None, end: Fraction | None) -> None:
    if end is not None and end <= (start or 0):
        raise Refusal(f"{span_words(start, end)} holds no frame.", "`end` must be after `start`.")


class PlaceArgs(Input):
    asset: Name
    """The asset to show or play."""
    start: Seconds | None = None
    """Where the clip starts in the source. By default its beginning."""
    end: Seconds | None = None
    """Where the clip ends in the source. By default its end, or 5 seconds for a still."""
    id: Name | None = None
    """The new clip's id. By default the asset's name, made unique."""
    before: Name | None = None
    """The clip that it goes before. By default it goes last."""


class PlaceClip(BuiltInTool[PlaceArgs]):
    """Put an asset, or a part of it, on the timeline. It may be a video, a still or sound alone."""

    name = "place_clip"
    effect = Effect.EDIT
    Args = PlaceArgs
    Result = ClipResult

    def footprint(self, args: PlaceArgs) -> Footprint:
        needs = (Asset.key(args.asset), *neighbour(args.before))
        return Footprint(needs=needs, writes=(Clip.key(args.id or "*"), ORDER))

    def describe(self, args: PlaceArgs) -> str:
        return f"place {args.asset} {span_words(args.start, args.end)} {place_words(args.before)}"

    def foresee(self, args: PlaceArgs, forecast: Forecast) -> PlaceArgs:
        ahead = forecast.part(TimelineForecast)
        refuse_backward(args.start, args.end)
        start = float(args.start or 0)
        whole = ahead.assets.get(args.asset) or start + float(edits.STILL_SECONDS)
        ahead.seconds += max(0, float(args.end or whole) - start)
        return args

    async def run(self, args: PlaceArgs, ctx: Context) -> Done:
        id, clip = edits.place(ctx.project, args.asset, args.start, args.end, id=args.id, before=args.before)
        named = "" if id == args.asset else f" as {id}"
        return Done(f"placed {clip.describe()}{named} {place_words(args.before)}", ClipResult.of(id, clip))


class TrimArgs(OneClip):
    start: Seconds | None = None
    """Its new start, as a time in the source. By default it stays."""
    end: Seconds | None = None
    """Its new end, as a time in the source. By default it stays."""


class TrimClip(BuiltInTool[TrimArgs]):
    """Move a clip's start or end within its source, inward or outward. The clips after it move to close up."""

    name = "trim_clip"
    effect = Effect.EDIT
    Args = TrimArgs
    Result = ClipResult

    def footprint(self, args: TrimArgs) -> Footprint:
        return Footprint(needs=(Clip.key(args.clip),), reads=(Asset.key("*"),), writes=(Clip.key(args.clip),))

    def describe(self, args: TrimArgs) -> str:
        if args.start is not None and args.end is not None:
            return f"trim {args.clip} to {span_words(args.start, args.end)}"
        return f"trim {args.clip} to {'start' if args.end is None else 'end'} at {clock(args.start or args.end or 0)}"

    def foresee(self, args: TrimArgs, forecast: Forecast) -> TrimArgs:
        ahead = forecast.part(TimelineForecast)
        if args.start is None and args.end is None:
            raise Refusal(f"The trim of {args.clip} has no time.", "Give `start`, `end` or both.")
        refuse_backward(args.start, args.end)
        if clip := forecast.project.find(Clip, args.clip):
            earlier = 0 if args.start is None else clip.start - min(args.start, clip.start)
            later = 0 if args.end is None else max(args.end, clip.end) - clip.end
            ahead.seconds += float((earlier + later) / clip.speed)
        else:
            longest = max(ahead.assets.values(), default=0)
            ahead.seconds += max(0, float(args.end or longest) - float(args.start or 0))
        return args

    async def run(self, args: TrimArgs, ctx: Context) -> Done:
        clip = edits.trim(ctx.project, args.clip, args.start, args.end)
        return Done(f"trimmed {args.clip} to {span_words(clip.start, clip.end)}", ClipResult.of(args.clip, clip))


class SplitArgs(OneClip):
    at: Seconds
    """Where to cut, as a time in the source."""
    id: Name | None = None
    """The second half's id. By default the clip's, made unique."""


class SplitResult(ToolResult):
    clips: tuple[ClipSpan, ...]
    """The two halves, in order."""


class SplitClip(BuiltInTool[SplitArgs]):
    """Cut a clip in two. The first half keeps the clip's id."""

    name = "split_clip"
    effect = Effect.EDIT
    Args = SplitArgs
    Result = SplitResult

    def footprint(self, args: SplitArgs) -> Footprint:
        return args.footprint(Clip.key(args.id or "*"), ORDER)

    def describe(self, args: SplitArgs) -> str:
        return f"split {args.clip} at {clock(args.at)}"

    async def run(self, args: SplitArgs, ctx: Context) -> Done:
        halves = edits.split(ctx.project, args.clip, args.at, args.id)
        _, second = halves
        summary = f"split {args.clip} at {clock(halves[second].start)}, making {second}"
        return Done(summary, SplitResult(clips=[ClipSpan.of(id, clip) for id, clip in halves.items()]))


class MoveArgs(OneClip):
    before: Name | None = None
    """The clip that it goes before. By default it goes last."""


class MoveClip(BuiltInTool[MoveArgs]):
    """Move a clip to another place on the timeline."""

    name = "move_clip"
    effect = Effect.EDIT
    Args = MoveArgs
    Result = ClipId

    def footprint(self, args: MoveArgs) -> Footprint:
        return Footprint(needs=(Clip.key(args.clip), *neighbour(args.before)), writes=(Clip.key(args.clip), ORDER))

    def describe(self, args: MoveArgs) -> str:
        return f"move {self._where(args)}"

    async def run(self, args: MoveArgs, ctx: Context) -> Done:
        edits.move(ctx.project, args.clip, args.before)
        return Done(f"moved {self._where(args)}", ClipId(clip=args.clip))

    def _where(self, args: MoveArgs) -> str:
        return f"{args.clip} before {args.before}" if args.before else f"{args.clip} to the end"


class RemoveClip(BuiltInTool[OneClip]):
    """Take a clip or a title card off the timeline. Its asset stays in the project."""

    name = "remove_clip"
    effect = Effect.EDIT
    Args = OneClip
    Result = ClipId

    def footprint(self, args: OneClip) -> Footprint:
        return args.footprint()

    def describe(self, args: OneClip) -> str:
        return f"remove {args.clip}"

    async def run(self, args: OneClip, ctx: Context) -> Done:
        edits.remove(ctx.project, Clip, args.clip)
        return Done(f"removed {args.clip}", ClipId(clip=args.clip))
