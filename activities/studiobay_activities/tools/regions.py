"""Hiding a part of a source's frame, and zooming into one."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeVar

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.spelling import listed
from studiobay.base.times import LONGEST_SECONDS, Seconds, clock
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip, region_words
from studiobay.video.intervals import most_at_once
from studiobay.video.region_use import RegionUse
from studiobay.video.regions import Blur, OnRegion, Zoom
from studiobay.video.takes import cameras
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.reading.footage import footage
from studiobay_activities.media.reading.frame_times import frame_around
from studiobay_activities.media.regions.masking import in_every_shape
from studiobay_activities.tools.box_arguments import Box, LargeBox
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import refuse_backward
from studiobay_activities.tools.listed_regions import RegionId, name_of
from studiobay_activities.tools.media_tool import MediaTool

R = TypeVar("R", bound=OnRegion)

MOST_OF_A_KIND = 1000
"""In a project."""
MOST_AT_ONCE = 50
"""Blurs on one frame of a source. They all go into one argument of a command."""

_MOST_TIMES = 4
_FOREVER = Fraction(2 * LONGEST_SECONDS)
_AN_INSTANT = Fraction(1, 10_000)


class BlurArgs(Input):
    asset: Name
    """The video or the still. Of a take with several videos, name the member."""
    box: Box
    """`[x, y, width, height]`, as shares of the source's frame, from its top left corner."""
    start: Seconds | None = None
    """From when, as a time in the source. By default its beginning."""
    end: Seconds | None = None
    """Until when, as a time in the source. By default its end."""
    id: Name | None = None
    """Its id; one of the same source with this id is replaced. By default the tool's name, made unique."""

    def footprint(self, *keys: str) -> Footprint:
        return Footprint(needs=(Asset.key(self.asset),), writes=keys)

    def describe(self) -> str:
        when = f" from {clock(self.start)}" if self.start else ""
        left, top, width, height = self.box
        where = region_words((left, top, width, height))
        return f"{where} of {self.asset}{when}" + (f" to {clock(self.end)}" if self.end else "")


class AddBlur(MediaTool[BlurArgs]):
    """Hide a box of a source for a stretch of its time, beyond reading, wherever that footage is ever shown.

    The box and the times round outward. Give the box room for what moves.
    """

    name = "blur"
    effect = Effect.EDIT
    Args = BlurArgs
    Result = RegionId
    heavy = False  # It reads a few packets, and must not wait behind renders.

    def footprint(self, args: BlurArgs) -> Footprint:
        return args.footprint(Blur.key("*"))

    def describe(self, args: BlurArgs) -> str:
        return f"blur {args.describe()}"

    def foresee(self, args: BlurArgs, forecast: Forecast) -> BlurArgs:
        refuse_backward(args.start, args.end)
        return args

    async def run(self, args: BlurArgs, ctx: Context) -> Done:
        blur, asset = _on_source(Blur, args, ctx.project)
        warnings = []
        if asset.is_video:
            with self.media_job(ctx) as job:
                blur = await _on_frames(job, blur, asset)
            if blur.widened:
                warnings.append(f"{blur.asset} changes shape, so {region_words(blur.widened)} is blurred: check it")
        elif blur.start or blur.end:
            blur = blur.but(start=0, end=None)
            warnings.append(f"{blur.asset} is a still, so it is blurred for as long as it is shown")
        _refuse_too_many_at_once(blur, [it for id, it in ctx.project.peek_all(Blur).items() if id != args.id])
        id, instead = _put(ctx.project, blur, args.id, self.name)
        if live := [one.url for one in await ctx.publications() if one.state == "live"]:
            warnings.append(f"what is already published is not blurred: {listed(live[:3])}")
        return _done(f"blurred {blur.describe()}, as {id}{instead}", blur, id, ctx.project, warnings)


async def _on_frames(job: MediaJob, blur: Blur, asset: Asset) -> Blur:
    source = await footage(job, asset.media, blur.asset)
    assert source.video
    blur = blur.but(widened=in_every_shape(blur.box, source.video.shown, source.sizes))
    if not (blur.start or blur.end):
        return blur
    # Deinterlacing draws on the fields beside each one.
    reach = 1 / edits.own_rate(asset) if source.video.interlaced else 0
    edges = max(Fraction(0), blur.start - reach), (blur.end or asset.seconds) + reach - _AN_INSTANT
    (came, _), (_, goes) = await together(*(frame_around(job, source, edge) for edge in edges))
    return blur.but(first_frame_at=came, next_frame_at=goes if blur.end else None)


def _refuse_too_many_at_once(blur: Blur, others: Iterable[Blur]) -> None:
    near = [blur, *filter(blur.overlaps, others)]
    if most_at_once((it.start, it.end or _FOREVER) for it in near) > MOST_AT_ONCE:
        raise Refusal(f"{blur.asset} has {MOST_AT_ONCE} blurs at that time, which is the limit.", "Use larger ones.")


class ZoomArgs(BlurArgs):
    box: LargeBox
    """`[x, y, width, height]`, as shares of the source's frame. It is widened to the shape of the render."""
    ease: Seconds = Zoom.model_fields["ease"].default
    """Seconds that it takes to go in, from `start`, and to come out, up to `end`. 0 cuts."""


class AddZoom(BuiltInTool[ZoomArgs]):
    """Ease into a box of a source and out again, wherever that footage is shown.

    One that starts as another ends goes straight from box to box.
    """

    name = "zoom"
    effect = Effect.EDIT
    Args = ZoomArgs
    Result = RegionId

    def footprint(self, args: ZoomArgs) -> Footprint:
        return args.footprint(Zoom.key("*"))

    def describe(self, args: ZoomArgs) -> str:
        return f"zoom into {args.describe()}"

    def foresee(self, args: ZoomArgs, forecast: Forecast) -> ZoomArgs:
        refuse_backward(args.start, args.end)
        return args

    async def run(self, args: ZoomArgs, ctx: Context) -> Done:
        zoom, asset = _on_source(Zoom, args, ctx.project)
        zoom = zoom.but(ease=args.ease, end=zoom.end or (asset.seconds if asset.is_video else None))
        for id, other in ctx.project.peek_all(Zoom).items():
            if id != args.id and zoom.overlaps(other):
                hint = f"Give other times, or `id: {id}` to replace it."
                raise Refusal(f"The zoom `{id}` is there at the same time: {other.describe()}.", hint)
        id, instead = _put(ctx.project, zoom, args.id, self.name)
        return _done(f"zoomed into {zoom.describe()}, as {id}{instead}", zoom, id, ctx.project, [])


def _on_source(kind: type[R], args: BlurArgs, project: Project) -> tuple[R, Asset]:
    """A take stands for its one video, whose own times the cell has."""
    name, asset, start, end = args.asset, project.get(Asset, args.asset), args.start or Fraction(0), args.end
    if not asset.picture:
        raise Refusal(f"{name} has no picture.", "Name a video or a still.")
    if asset.is_video and start >= asset.seconds:
        hint = f"Give times in the source, from 0:00 to {clock(asset.seconds)}."
        raise Refusal(f"{clock(start)} is outside {name}, which is {clock(asset.seconds)} long.", hint)
    if asset.members:
        member, *others = videos = cameras(asset)
        if others:
            starts = listed([f"{it.asset} (from {clock(it.offset)} of the take)" for it in videos], "or")
            raise Refusal(f"{name} is a take of several videos.", f"Name one, with times in that one: {starts}.")
        if start >= member.ends or (end is not None and end <= member.offset):
            hint = f"It ran from {clock(member.offset)} to {clock(member.ends)}."
            raise Refusal(f"{member.asset}, the video of {name}, was not running then.", hint)
        name, asset = member.asset, project.unnoted().get(Asset, member.asset)
        start, end = max(Fraction(0), start - member.offset) * member.pace, end and (end - member.offset) * member.pace
    end = None if asset.is_video and end is not None and end >= asset.seconds else end
    return kind(asset=name, sha256=asset.media.sha256, box=args.box, start=start, end=end), asset


def _put(project: Project, region: OnRegion, id: str | None, stem: str) -> tuple[str, str]:
    """Its id, and a clause about any that it replaced. One of another file is never lost for having the same id."""
    others = project.peek_all(kind := type(region))
    earlier = others.get(id or "")
    if id and earlier and earlier.sha256 == region.sha256:
        project.put(region, id)
        return id, f", in place of {earlier.describe()}"
    if earlier and (name := name_of(earlier, project.peek_all(Asset))):
        raise Refusal(f"The {stem} `{id}` is on {name}.", f"Give another id, or take it off with `remove_{stem}`.")
    if len(others) >= MOST_OF_A_KIND:
        raise Refusal(f"{project.name} has {MOST_OF_A_KIND:,} {stem}s, which is the limit.", "Use fewer, longer ones.")
    if id and earlier:
        project.put(earlier, project.free_id(kind, id))
    project.put(region, id := id or project.free_id(kind, stem))
    return id, ""


def _done(summary: str, region: OnRegion, id: str, project: Project, warnings: list[str]) -> Done:
    """It says where that is in the episode, since it is easy to give the episode's times for the source's."""
    if region.start or region.end:
        times = [f"{clock(start)}–{clock(end)}" for start, end in RegionUse(project.unnoted()).times_shown(region)]
        if times:
            more = [f"{len(times) - _MOST_TIMES} more"] * (len(times) > _MOST_TIMES)
            summary += f"; in the episode that is {listed([*times[:_MOST_TIMES], *more])}"
        elif project.peek_order(Clip):
            warnings.append(
                f"`{id}` fell on nothing that the episode showed: `start` and `end` are times in the source"
            )
    return Done(summary, RegionId(id=id), warnings=warnings)
