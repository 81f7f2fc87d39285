"""The picture that stands for the episode."""

from dataclasses import replace
from fractions import Fraction

from studiobay import edits
from studiobay.footprint import Footprint
from studiobay.media import MediaRef
from studiobay.model import Input, Name
from studiobay.problems import Refusal
from studiobay.project import Project
from studiobay.timeline import Asset, Clip
from studiobay.times import Seconds, clock, nearest_frame
from studiobay.tool import Context, Done, Effect, Tool
from studiobay.visuals import Backdrop, Framing, Overlay, Thumbnail, Title
from studiobay_activities.media.fonts import legible
from studiobay_activities.media.presets import SIZES, Canvas
from studiobay_activities.media.storyboard import Chunk, Layer, Storyboard, Words
from studiobay_activities.media.workshop import Workshop
from studiobay_activities.tools.clips import NoArgs
from studiobay_activities.tools.media_tool import MediaTool
from studiobay_activities.tools.render import canvas_for
from studiobay_activities.tools.titles import Line

THUMBNAIL_READS = (Thumbnail.key(),)
"""What a tool must declare in order to call `current_thumbnail`."""


async def current_thumbnail(shop: Workshop, project: Project) -> MediaRef | None:
    thumbnail = project.find(Thumbnail)
    return thumbnail.media if thumbnail else None


class ThumbnailArgs(Input):
    at: Seconds | None = None
    """The moment to show: a time in the episode, or in `asset` if that is given. By default a third of the way in."""
    asset: Name | None = None
    """A still or a video to take the picture from, in place of the timeline."""
    text: Line = ""
    """Large words across the middle."""


class MakeThumbnail(MediaTool[ThumbnailArgs]):
    """Make the JPEG that is published with the episode, from a frame of the timeline or from an asset."""

    name = "thumbnail"
    effect = Effect.EDIT
    Args = ThumbnailArgs

    def footprint(self, args: ThumbnailArgs) -> Footprint:
        if args.asset:
            return Footprint(needs=(Asset.key(args.asset),), writes=(Thumbnail.key(),))
        shown = (*(kind.key("*") for kind in (Asset, Clip, Overlay, Title)), Backdrop.key(), Framing.key())
        return Footprint(reads=shown, writes=(Thumbnail.key(),))

    def describe(self, args: ThumbnailArgs) -> str:
        return f"make a thumbnail from {self._origin(args)}"

    async def run(self, args: ThumbnailArgs, ctx: Context) -> Done:
        from studiobay_activities.media.stills import jpeg

        project = ctx.project
        assets = {args.asset: project.get(Asset, args.asset)} if args.asset else project.all(Asset)
        frame, canvas = (
            _of_asset(args.asset, assets[args.asset], args.at) if args.asset else _of_timeline(project, args.at)
        )
        if args.text:
            frame = replace(frame, words=(Words(args.text, "", "centre", 0, 1),))
        with self.workshop(ctx) as shop:
            [frame], notes = await legible(shop, [frame])
            file = await jpeg(shop, frame, canvas, {asset.media: name for name, asset in assets.items()})
            media = await ctx.media.add(file, move=True)
        project.put(Thumbnail(media=media))
        result = {"sha256": media.sha256, "width": canvas.width, "height": canvas.height}
        return Done("; ".join([f"made a thumbnail from {self._origin(args)}", *notes]), result)

    def _origin(self, args: ThumbnailArgs) -> str:
        return (args.asset or "the episode") + ("" if args.at is None else f" at {clock(args.at)}")


def _of_timeline(project: Project, at: Fraction | None) -> tuple[Chunk, Canvas]:
    layout = edits.filled_layout(project)
    at = layout[-1].ends / 3 if at is None else at
    edits.refuse_past_end(project, at)
    _, canvas = canvas_for(project, layout, None, None)
    if canvas.width > canvas.height:
        _, canvas = canvas_for(project, layout, "720p", None)
    last = layout[-1].first_frame + layout[-1].frames - 1
    return Storyboard.of(project, layout, canvas, cues=()).frame(min(nearest_frame(at, canvas.rate), last)), canvas


def _of_asset(name: str, asset: Asset, at: Fraction | None) -> tuple[Chunk, Canvas]:
    if not asset.picture:
        raise Refusal(f"{name} has no picture.", "Name a still or a video.")
    rate, number = edits.own_rate(asset), None
    if asset.is_video:
        start, _ = edits.source_span(name, asset, asset.seconds / 3 if at is None else at, None, rate)
        number = nearest_frame(start, rate)
    width, height = asset.picture.width, asset.picture.height
    size = SIZES["720p" if width > height else "square" if width == height else "vertical"]
    return Chunk(1, Layer(asset.media, 0, 1, number), None, (), ()), Canvas(*size, rate, "fit")


class RemoveThumbnail(Tool[NoArgs]):
    """Take the thumbnail away, so that the channel chooses one."""

    name = "remove_thumbnail"
    effect = Effect.EDIT
    Args = NoArgs

    def footprint(self, args: NoArgs) -> Footprint:
        return Footprint(writes=(Thumbnail.key(),))

    def describe(self, args: NoArgs) -> str:
        return "remove the thumbnail"

    async def run(self, args: NoArgs, ctx: Context) -> Done:
        edits.remove(ctx.project, Thumbnail)
        return Done("removed the thumbnail")
