"""The picture that stands for the episode."""

from fractions import Fraction
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.media import MediaRef
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.source import file_name
from studiobay.base.times import Seconds, clock
from studiobay.video import edits
from studiobay.video.anchors import FASTENING_READS
from studiobay.video.clips import Asset
from studiobay.video.visuals import Overlay, TextPlace, Thumbnail
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.footage import admitted
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import NoArgs
from studiobay_activities.tools.current_thumbnail import SHOWN_READS
from studiobay_activities.tools.ingest import stem_of
from studiobay_activities.tools.media_tool import MediaTool
from studiobay_activities.tools.results import ToolResult
from studiobay_activities.tools.thumbnail_drawing import drawn, lettering, size_warnings, wordless
from studiobay_activities.tools.thumbnail_shots import (
    anchor_of,
    best_moment,
    clips_playing,
    clips_showing,
    moment_at,
    overlays_on,
    shot_of_asset,
    shot_of_timeline,
)
from studiobay_activities.tools.titles import Line
from studiobay_activities.transfer.sources import Sources


class ThumbnailArgs(Input):
    at: Seconds | None = None
    """The moment to show: a time in the episode, or in `asset` if that is given. By default a third of the way in,
    or another moment if that one is black, fading, out of focus or under a blur."""
    asset: Name | None = None
    """A still or a video to take the picture from, in place of the timeline."""
    src: Annotated[str, Field(min_length=1, max_length=4096)] | None = None
    """A picture file of your own, in place of the timeline. It becomes an asset."""
    text: Line = ""
    """Large words. About five can be read where a thumbnail is smallest."""
    place: TextPlace | None = None
    """Where the words go. By default the bottom left, or the centre of a plain picture."""


class ThumbnailHash(ToolResult):
    sha256: str
    """The JPEG's hash, as it was first made."""


class ThumbnailResult(ThumbnailHash):
    width: int
    height: int
    at: float
    """The moment that it shows, in the episode or in `asset`."""
    picture: MediaRef


class MakeThumbnail(MediaTool[ThumbnailArgs]):
    """Make the JPEG that is published with the episode, from a frame of the timeline or a picture of your own.

    It follows later edits: it never shows footage that was cut or covered since.
    """

    name = "thumbnail"
    effect = Effect.EDIT
    Args = ThumbnailArgs
    Result = ThumbnailResult

    def __init__(self, sources: Sources, ffmpeg: Ffmpeg, cache: Cache) -> None:
        super().__init__(ffmpeg, cache)
        self._sources = sources

    def footprint(self, args: ThumbnailArgs) -> Footprint:
        if args.src:
            return Footprint(writes=(Thumbnail.key(), Asset.key("*")))
        if args.asset:
            reads = (*FASTENING_READS, Overlay.key("*"))
            return Footprint(needs=(Asset.key(args.asset),), reads=reads, writes=(Thumbnail.key(),))
        return Footprint(reads=SHOWN_READS, writes=(Thumbnail.key(),))

    def describe(self, args: ThumbnailArgs) -> str:
        return f"make a thumbnail from {_origin(args, args.at)}"

    def foresee(self, args: ThumbnailArgs, forecast: Forecast) -> ThumbnailArgs:
        if args.src:
            if args.asset or args.at is not None:
                raise Refusal("A picture file has no `asset` or `at`.", "Give `src`, or else those.")
            self._sources.check(args.src)
        return args

    async def run(self, args: ThumbnailArgs, ctx: Context) -> Done:
        from studiobay_activities.media.best_frame import is_plain

        with self.media_job(ctx) as job:
            name = await self._brought(job, args.src, ctx) if args.src else args.asset
            is_still = name is not None and not _with_picture(ctx.project, name).is_video
            # It is made again from whatever the timeline then is, so it need not stand in the way of undoing an edit.
            project, is_automatic = ctx.project.unnoted(), args.at is None and not is_still
            at = await best_moment(job, project, name) if is_automatic else moment_at(project, name, args.at)
            shot = shot_of_asset(project, name, at, args.text) if name else shot_of_timeline(project, at)
            place = args.place or "bottom"
            if args.text and not args.place:
                bare, _ = await drawn(job, project, (wordless(shot[0]), shot[1]), ())
                place = "centre" if is_plain(bare) else place
            words = lettering(project, name, args.text, place)
            file, notes = await drawn(job, project, shot, words)
            notes += await size_warnings(job, words[0], shot[1]) if args.text else []
            media = await ctx.media.add(file, move=True)
        anchor = anchor_of(project, name, at)
        without = overlays_on(project, clips_showing(clips_playing(project, name), at), at) if name and anchor else []
        thumbnail = Thumbnail(media=media, at=at, asset=name, text=args.text, anchor=anchor, without=without)
        ctx.project.put(thumbnail.but(place=place, is_automatic=is_automatic))
        size = {"width": shot[1].width, "height": shot[1].height}
        result = ThumbnailResult(sha256=media.sha256, at=float(at), picture=media, **size)
        return Done(f"made a thumbnail from {_origin(args, None if is_still else at)}", result, warnings=notes)

    async def _brought(self, job: MediaJob, src: str, ctx: Context) -> str:
        """The name of the asset that has that picture."""
        media = await self._sources.fetch(src)
        if not (asset := (await admitted(job, media, file_name(src))).asset(media)).is_still:
            raise Refusal(f"{file_name(src)} is not a still picture.", "Ingest it, and give its name as `asset`.")
        same = (name for name, held in ctx.project.peek_all(Asset).items() if held.media.sha256 == media.sha256)
        return next(same, None) or edits.add(ctx.project, asset.but(position=ctx.position), None, stem=stem_of(src))


def _origin(args: ThumbnailArgs, at: Fraction | None) -> str:
    return (args.asset or file_name(args.src or "the episode")) + ("" if at is None else f" at {clock(at)}")


def _with_picture(project: Project, name: str) -> Asset:
    if not (asset := project.get(Asset, name)).picture:
        raise Refusal(f"{name} has no picture.", "Name a still or a video.")
    return asset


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
