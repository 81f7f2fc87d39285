"""The track above the main one."""

from fractions import Fraction
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds, clock
from studiobay.video import edits
from studiobay.video.anchors import FASTENING_READS, fastened, unfastened
from studiobay.video.clips import Asset, Clip
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Corner, Overlay
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import refuse_backward, span_words
from studiobay_activities.tools.results import ToolResult


class OverlayArgs(Input):
    asset: Name
    """A video or a still. What is transparent in it stays so."""
    at: Seconds = Fraction(0)
    """When it appears, as a time in the episode as it is now. It stays over the footage there through later cuts."""
    start: Seconds | None = None
    """Where it starts in its source. By default its beginning."""
    end: Seconds | None = None
    """Where it ends in its source. By default its end, or 5 seconds for a still."""
    place: Corner = "full"
    """`full` covers the frame, as B-roll. The others make a picture in the picture."""
    size: Annotated[float, Field(ge=0.02, le=1)] = 0.3
    """For a picture in the picture, its share of the frame's width and height."""
    fade: Seconds = Fraction(0)
    """Seconds over which it dissolves in and out."""
    sound: bool = False
    """Whether its own sound is mixed in."""
    layer: Annotated[int, Field(ge=0, le=100)] = 0
    """Where overlays meet, a higher layer lies on top. Within a layer, a small one lies over a full one."""
    pinned: bool = False
    """Keep it at its time in the episode, whatever is cut later, as a watermark is."""
    id: Name | None = None
    """Its id; an overlay that has this id already is replaced. By default the asset's name, made unique."""


class OverlayId(ToolResult):
    overlay: str
    """The overlay's id."""


class OverlayResult(OverlayId):
    seconds: float
    """How long it lasts."""


class AddOverlay(BuiltInTool[OverlayArgs]):
    """Lay a video or a still over the timeline, whose sound and length stay as they are."""

    name = "add_overlay"
    effect = Effect.EDIT
    Args = OverlayArgs
    Result = OverlayResult

    def footprint(self, args: OverlayArgs) -> Footprint:
        reads = () if args.pinned else FASTENING_READS
        return Footprint(needs=(Asset.key(args.asset),), reads=reads, writes=(Overlay.key(args.id or "*"),))

    def describe(self, args: OverlayArgs) -> str:
        where = args.place.replace("_", " ")
        part = f" {span_words(args.start, args.end)}" if args.start or args.end else ""
        return f"overlay {args.asset}{part} at {clock(args.at)}, {where}"

    def foresee(self, args: OverlayArgs, forecast: Forecast) -> OverlayArgs:
        refuse_backward(args.start, args.end)
        return args

    async def run(self, args: OverlayArgs, ctx: Context) -> Done:
        project = ctx.project
        asset = project.get(Asset, args.asset)
        if not (asset.is_video or asset.is_still):
            raise Refusal(f"{args.asset} is only sound.", "Play it with `mix_audio` or `set_narration`.")
        edits.refuse_past_end(project, args.at)
        start, end = edits.source_span(
            args.asset, asset, args.start, args.end, Timeline(project).rate or edits.own_rate(asset)
        )
        overlay = Overlay(
            asset=args.asset,
            at=args.at,
            start=start,
            end=end,
            place=args.place,
            size=args.size,
            fade=min(args.fade, (end - start) / 2),
            sound=args.sound and asset.sound_tracks > 0,
            layer=args.layer,
        )
        id = args.id or edits.free_id(project, Overlay, args.asset)
        project.put(overlay := fastened(project, overlay, pinned=args.pinned), id)
        _read_cuts_beneath(overlay, project)
        summary = f"overlaid {args.asset} {span_words(start, end)} at {clock(args.at)}, {args.place.replace('_', ' ')}"
        result = OverlayResult(overlay=id, seconds=round(float(end - start), 3))
        return Done(summary, result, warnings=unfastened(overlay, pinned=args.pinned))


def _read_cuts_beneath(overlay: Overlay, project: Project) -> None:
    """Undoing such a cut would bring footage back, bare, into the middle of what the overlay hides."""
    for before, after in pairwise(overlay.anchors):
        if after.asset and before.asset == after.asset and before.end is not None and before.end < after.at:
            project.find(Clip, after.clip)


class OneOverlay(Input):
    overlay: Name
    """The overlay's id."""


class RemoveOverlay(BuiltInTool[OneOverlay]):
    """Take away an overlay. Its asset stays in the project."""

    name = "remove_overlay"
    effect = Effect.EDIT
    Args = OneOverlay
    Result = OverlayId

    def footprint(self, args: OneOverlay) -> Footprint:
        return Footprint(needs=(Overlay.key(args.overlay),), writes=(Overlay.key(args.overlay),))

    def describe(self, args: OneOverlay) -> str:
        return f"remove the overlay {args.overlay}"

    async def run(self, args: OneOverlay, ctx: Context) -> Done:
        edits.remove(ctx.project, Overlay, args.overlay)
        return Done(f"removed the overlay {args.overlay}", OverlayId(overlay=args.overlay))
