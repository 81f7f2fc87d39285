"""The picture that stands for the episode."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.media import MediaRef
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds, clock, nearest_frame, on_frame
from studiobay.video import edits
from studiobay.video.anchors import FASTENING_READS, Placement
from studiobay.video.clips import Asset, Clip, Format
from studiobay.video.fastening import Anchor
from studiobay.video.intervals import joined
from studiobay.video.layout import Placed
from studiobay.video.regions import REGION_READS, Blur
from studiobay.video.resolver import Resolver
from studiobay.video.sound import Narration
from studiobay.video.style import Style
from studiobay.video.takes import VIEW_READS
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop, Framing, Overlay, Thumbnail, Title
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.lettering.fonts import replace_missing_glyphs
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.panes import Panes
from studiobay_activities.media.presets import SIZES, Canvas
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import NoArgs
from studiobay_activities.tools.media_tool import MediaTool
from studiobay_activities.tools.render import canvas_for
from studiobay_activities.tools.results import ToolResult
from studiobay_activities.tools.titles import Line
from studiobay_engine.files.writing import sha256_of

_SHOWN = (
    *(kind.key("*") for kind in (Asset, Clip, Overlay, Title, Narration)),
    *(kind.key() for kind in (Backdrop, Framing, Format, Style)),
    *VIEW_READS,
    *REGION_READS,
)

THUMBNAIL_READS = (Thumbnail.key(), *_SHOWN)
"""What a tool must declare in order to call `current_thumbnail`."""

Shot = tuple[Chunk, Canvas]


async def current_thumbnail(job: MediaJob, project: Project) -> MediaRef | None:
    """What was asked for, made from the project as it is now."""
    if (thumbnail := project.find(Thumbnail)) is None:
        return None
    if thumbnail.at is None:
        return await _without_recipe(job, project, thumbnail.media)
    file, _ = await _drawn(job, project.all(Asset), _shot_now(project, thumbnail, thumbnail.at), thumbnail.text)
    return await job.media.add(file, move=True)


class ThumbnailArgs(Input):
    at: Seconds | None = None
    """The moment to show: a time in the episode, or in `asset` if that is given. By default a third of the way in."""
    asset: Name | None = None
    """A still or a video to take the picture from, in place of the timeline."""
    text: Line = ""
    """Large words across the middle."""


class ThumbnailHash(ToolResult):
    sha256: str
    """The JPEG's hash, as it was first made."""


class ThumbnailResult(ThumbnailHash):
    width: int
    height: int


class MakeThumbnail(MediaTool[ThumbnailArgs]):
    """Make the JPEG that is published with the episode, from a frame of the timeline or from an asset.

    It follows later edits: it never shows footage that was cut or covered since.
    """

    name = "thumbnail"
    effect = Effect.EDIT
    Args = ThumbnailArgs
    Result = ThumbnailResult

    def footprint(self, args: ThumbnailArgs) -> Footprint:
        if args.asset:
            reads = (*FASTENING_READS, Overlay.key("*"))
            return Footprint(needs=(Asset.key(args.asset),), reads=reads, writes=(Thumbnail.key(),))
        return Footprint(reads=_SHOWN, writes=(Thumbnail.key(),))

    def describe(self, args: ThumbnailArgs) -> str:
        return f"make a thumbnail from {self._origin(args)}"

    async def run(self, args: ThumbnailArgs, ctx: Context) -> Done:
        # It is made again from whatever the timeline then is, so it need not stand in the way of undoing an edit.
        project, without = ctx.project.unnoted(), list[str]()
        anchor: Anchor | None = None
        if args.asset:
            asset = ctx.project.get(Asset, args.asset)
            at = _moment_in(args.asset, asset, args.at)
            shot, clips = _of_asset(project, args.asset, at), _clips_of(project, args.asset)
            showing = _showing(clips, at)
            if asset.is_video and (showing or not clips):
                anchor = Anchor(asset=args.asset, at=at, clip=showing[0].id if showing else "")
                without = _overlays_on(project, showing, at)
        else:
            layout = edits.filled_layout(project)
            at = layout[-1].ends / 3 if args.at is None else args.at
            edits.refuse_past_end(project, at)
            at = min(on_frame(at, layout[0].rate), layout[-1].ends - 1 / layout[0].rate)
            shot, anchor = _of_timeline(project, at), Resolver(layout).anchor_at(at)
        with self.media_job(ctx) as job:
            file, notes = await _drawn(job, project.all(Asset), shot, args.text)
            media = await ctx.media.add(file, move=True)
        ctx.project.put(Thumbnail(media=media, at=at, asset=args.asset, text=args.text, anchor=anchor, without=without))
        result = ThumbnailResult(sha256=media.sha256, width=shot[1].width, height=shot[1].height)
        return Done(f"made a thumbnail from {self._origin(args)}", result, warnings=notes)

    def _origin(self, args: ThumbnailArgs) -> str:
        return (args.asset or "the episode") + ("" if args.at is None else f" at {clock(args.at)}")


async def _drawn(job: MediaJob, assets: Mapping[str, Asset], shot: Shot, text: str) -> tuple[Path, list[str]]:
    from studiobay_activities.media.stills import jpeg

    frame, canvas = shot
    if text:
        frame = replace(frame, words=(TextItem(text, "", "centre", 0, 1),))
    [frame], notes = await replace_missing_glyphs(job, [frame])
    return await jpeg(job, frame, canvas, {asset.media: name for name, asset in assets.items()}), notes


def _shot_now(project: Project, thumbnail: Thumbnail, at: Fraction) -> Shot:
    anchor = thumbnail.anchor
    if thumbnail.asset and (asset := project.find(Asset, thumbnail.asset)) and asset.picture:
        clips = _clips_of(project, thumbnail.asset)
        if not anchor or not (anchor.clip or clips):
            return _of_asset(project, thumbnail.asset, at)
        if (showing := _showing(clips, at)) and set(_overlays_on(project, showing, at)) <= set(thumbnail.without):
            return _of_asset(project, thumbnail.asset, at)
    time = Resolver(Timeline(project).layout()).nearest_time(anchor) if anchor else None
    return _of_timeline(project, at if time is None else time)


def _clips_of(project: Project, asset: str) -> list[Placed]:
    return [placed for placed in Timeline(project).layout() if placed.clip.asset == asset]


def _showing(clips: list[Placed], at: Fraction) -> list[Placed]:
    return [placed for placed in clips if placed.clip.start <= at < placed.clip.end]


def _overlays_on(project: Project, clips: list[Placed], at: Fraction) -> list[str]:
    """Those that lie over that moment of the clips' source."""
    times = [min(on_frame(p.episode_time(at), p.rate), p.footage_ends - 1 / p.rate) for p in clips]
    overlays = Placement(project).overlays.items()
    return [id for id, (_, spans) in overlays if any(s.start <= time < s.end for s in spans for time in times)]


async def _without_recipe(job: MediaJob, project: Project, media: MediaRef) -> MediaRef:
    """Only the JPEG was kept. It is safe if the episode hides nothing, or if the project still gives that very file."""
    assets = project.all(Asset)
    if _hides_nothing(project, assets):
        with suppress(Refusal):  # It is missing or damaged.
            await job.media.path(media)
            return media
    stills = (_of_asset(project, name, Fraction(0)) for name, it in assets.items() if it.picture and not it.is_video)
    for shot in (_of_timeline(project, Timeline(project).seconds / 3), *stills):
        file, _ = await _drawn(job, assets, shot, "")
        if await asyncio.to_thread(sha256_of, file) == media.sha256:
            return await job.media.add(file, move=True)
    raise Refusal(
        f"The thumbnail of {project.name} was stored without its moment, and may show footage that is cut or covered.",
        "Add a `thumbnail` step to make it again, or `remove_thumbnail`.",
    )


def _hides_nothing(project: Project, assets: Mapping[str, Asset]) -> bool:
    shown: dict[str, list[edits.Span]] = {name: [] for name, asset in assets.items() if asset.is_video}
    for placed in Timeline(project).layout():
        # A clip of the whole recording ends on the frame nearest to its end.
        shown.get(placed.clip.asset, []).append((placed.clip.start, placed.clip.end + 1 / placed.rate / 2))
    firsts = {name: next(joined(parts), None) for name, parts in shown.items()}
    whole = all(first and first[0] == 0 and first[1] >= assets[name].seconds for name, first in firsts.items())
    return whole and not project.all(Overlay) and not project.all(Blur)


def _of_timeline(project: Project, at: Fraction) -> Shot:
    layout = edits.filled_layout(project)
    _, canvas = canvas_for(project, layout, None, None)
    if canvas.width > canvas.height:
        _, canvas = canvas_for(project, layout, "720p", None)
    last = nearest_frame(layout[-1].ends, canvas.rate) - 1
    return VideoLayout.of(project, layout, canvas, cues=()).frame(min(nearest_frame(at, canvas.rate), last)), canvas


def _moment_in(name: str, asset: Asset, at: Fraction | None) -> Fraction:
    if not asset.picture:
        raise Refusal(f"{name} has no picture.", "Name a still or a video.")
    if not asset.is_video:
        return Fraction(0)
    return edits.source_span(name, asset, asset.seconds / 3 if at is None else at, None, edits.own_rate(asset))[0]


def _of_asset(project: Project, name: str, at: Fraction) -> Shot:
    asset = project.get(Asset, name)
    assert asset.picture
    width, height = asset.picture.width, asset.picture.height
    size = SIZES["720p" if width > height else "square" if width == height else "vertical"]
    canvas = Canvas(*size, edits.own_rate(asset), "fit")
    panes = Panes(project, canvas).of(name, Layer(None, 0, 1, nearest_frame(at, canvas.rate)))
    return Chunk(1, Layer(None, 0, 1, None, panes=tuple(panes)).during(0, 1), None, (), ()), canvas


class RemoveThumbnail(BuiltInTool[NoArgs]):
    """Take the thumbnail away, so that the channel chooses one."""

    name = "remove_thumbnail"
    effect = Effect.EDIT
    Args = NoArgs
    Result = ThumbnailHash

    def footprint(self, args: NoArgs) -> Footprint:
        return Footprint(writes=(Thumbnail.key(),))

    def describe(self, args: NoArgs) -> str:
        return "remove the thumbnail"

    async def run(self, args: NoArgs, ctx: Context) -> Done:
        thumbnail = ctx.project.find(Thumbnail)
        edits.remove(ctx.project, Thumbnail)
        assert thumbnail
        return Done("removed the thumbnail", ThumbnailHash(sha256=thumbnail.media.sha256))
