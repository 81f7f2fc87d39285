"""The picture that stands for the episode."""

import asyncio
import math
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.media import MediaRef
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.source import file_name
from studiobay.base.times import Seconds, clock, nearest_frame, on_frame
from studiobay.video import edits
from studiobay.video.anchors import FASTENING_READS, Placement
from studiobay.video.bookends import bookend_clips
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
from studiobay.video.visuals import Backdrop, Framing, Overlay, TextPlace, Thumbnail, Title
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.lettering.design import Design
from studiobay_activities.media.lettering.font_file import own_faces
from studiobay_activities.media.lettering.fonts import replace_missing_glyphs
from studiobay_activities.media.lettering.items import ItemStyle, TextItem
from studiobay_activities.media.lettering.look import look_of
from studiobay_activities.media.lettering.marks import Words
from studiobay_activities.media.lettering.places import Places
from studiobay_activities.media.lettering.typeface import CAPITALS
from studiobay_activities.media.panes import Panes
from studiobay_activities.media.presets import SIZES, Canvas
from studiobay_activities.media.reading.footage import admitted
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import NoArgs
from studiobay_activities.tools.ingest import stem_of
from studiobay_activities.tools.media_tool import MediaTool
from studiobay_activities.tools.render import canvas_for
from studiobay_activities.tools.results import ToolResult
from studiobay_activities.tools.titles import Line
from studiobay_activities.transfer.sources import Sources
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

_STYLES: dict[TextPlace, ItemStyle] = {
    "top": "thumbnail_top",
    "centre": "thumbnail_centre",
    "bottom": "thumbnail_bottom",
}
_SMALLEST_WIDTH = 168
"""At which YouTube shows a thumbnail beside another video."""
_LEAST_CAPITALS = 7
"""The height in pixels from which they can be read."""
_LEAST_KEPT = 0.7
"""The share of a picture that a crop must keep, as it does of a photograph of 4:3."""


async def current_thumbnail(job: MediaJob, project: Project) -> MediaRef | None:
    """What was asked for, made from the project as it is now."""
    if (thumbnail := project.find(Thumbnail)) is None:
        return None
    if thumbnail.at is None:
        return await _without_recipe(job, project, thumbnail.media)
    from studiobay_activities.media.best_frame import is_flawed

    shot = _shot_now(project, thumbnail, thumbnail.at)
    if thumbnail.is_automatic and is_flawed(shot[0]):
        # A recording that has since been taken out of the episode has no frame to offer.
        was_placed = thumbnail.anchor and thumbnail.anchor.clip
        asset = thumbnail.asset if thumbnail.asset and project.find(Asset, thumbnail.asset) else None
        asset = asset if asset and (_clips_of(project, asset) or not was_placed) else None
        at = await _best_moment(job, project, asset)
        shot = _shot_now(project, thumbnail.but(asset=asset, anchor=_anchor(project, asset, at), without=()), at)
    file, _ = await _drawn(job, project, shot, _lettering(project, thumbnail.asset, thumbnail.text, thumbnail.place))
    return await job.media.add(file, move=True)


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
        return Footprint(reads=_SHOWN, writes=(Thumbnail.key(),))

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
            at = await _best_moment(job, project, name) if is_automatic else _moment(project, name, args.at)
            shot = _of_asset(project, name, at, args.text) if name else _of_timeline(project, at)
            place = args.place or "bottom"
            if args.text and not args.place:
                bare, _ = await _drawn(job, project, (_wordless(shot[0]), shot[1]), ())
                place = "centre" if is_plain(bare) else place
            words = _lettering(project, name, args.text, place)
            file, notes = await _drawn(job, project, shot, words)
            notes += await _too_small(job, words[0], shot[1]) if args.text else []
            media = await ctx.media.add(file, move=True)
        anchor = _anchor(project, name, at)
        without = _overlays_on(project, _showing(_clips_of(project, name), at), at) if name and anchor else []
        thumbnail = Thumbnail(media=media, at=at, asset=name, text=args.text, anchor=anchor, without=without)
        ctx.project.put(thumbnail.but(place=place, is_automatic=is_automatic))
        result = ThumbnailResult(sha256=media.sha256, width=shot[1].width, height=shot[1].height, at=float(at))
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


def _lettering(project: Project, asset: str | None, text: str, place: TextPlace) -> tuple[TextItem, ...]:
    """The words and the logo. Nothing is added to a still that is given no words."""
    is_artwork = asset and (found := project.find(Asset, asset)) and not found.is_video
    is_lettered = text or (look_of(project).logo and not is_artwork)
    return (TextItem(text, "", _STYLES[place], 0, 1),) if is_lettered else ()


async def _drawn(job: MediaJob, project: Project, shot: Shot, words: tuple[TextItem, ...]) -> tuple[Path, list[str]]:
    """Its own lettering takes the place of the episode's."""
    from studiobay_activities.media.stills import jpeg

    frame, canvas = shot
    if words and (words[0].text or not frame.base.words):  # A card has the logo already.
        frame = replace(_wordless(frame), words=words)
    [frame], notes = await replace_missing_glyphs(job, [frame], canvas.look)
    return await jpeg(job, frame, canvas, _names(project)), notes


def _wordless(frame: Chunk) -> Chunk:
    """Without its titles, or a card's words."""
    outgoing = frame.outgoing and replace(frame.outgoing, words=())
    return replace(frame, base=replace(frame.base, words=()), outgoing=outgoing, words=())


async def _too_small(job: MediaJob, item: TextItem, canvas: Canvas) -> list[str]:
    design = Design(Places.on(canvas), canvas.look, await own_faces(job, canvas.look.typeface))
    size = min(line.size for mark in design.block(item).marks if isinstance(mark, Words) for line in mark.lines)
    is_small = size * CAPITALS * _SMALLEST_WIDTH / canvas.width < _LEAST_CAPITALS
    return [f"the thumbnail has too many words to be read at {_SMALLEST_WIDTH} pixels wide: use fewer"] * is_small


def _names(project: Project) -> dict[MediaRef, str]:
    return {asset.media: name for name, asset in project.all(Asset).items()}


async def _best_moment(job: MediaJob, project: Project, name: str | None) -> Fraction:
    """In the episode, or else in what is kept of that video."""
    from studiobay_activities.media.best_frame import best_frame

    if name is None:
        (video, canvas, _), bookends = _episode(project), bookend_clips(project)
        clips = [pair for pair in video.clips if pair[0].id not in bookends] or video.clips
        first, last = clips[0][1].start, clips[-1][1].end
        best = await best_frame(job, lambda number: video.frame(first + number), last - first, canvas, _names(project))
        return (first + best) / canvas.rate
    canvas = _of_asset(project, name, Fraction(0))[1]
    kept = joined((placed.clip.start, placed.clip.end) for placed in _clips_of(project, name))
    spans = list(kept) or [(Fraction(0), project.get(Asset, name).seconds)]
    ends = list(accumulate(max(1, math.floor(end * canvas.rate) - math.ceil(at * canvas.rate)) for at, end in spans))

    def time_of(number: int) -> Fraction:
        index = bisect_right(ends, number)
        return (math.ceil(spans[index][0] * canvas.rate) + number - (ends[index - 1] if index else 0)) / canvas.rate

    def frame(number: int) -> Chunk:
        return _of_asset(project, name, time_of(number))[0]

    return time_of(await best_frame(job, frame, ends[-1], canvas, _names(project)))


def _anchor(project: Project, name: str | None, at: Fraction) -> Anchor | None:
    if name is None:
        return Resolver(edits.filled_layout(project)).anchor_at(at)
    showing = _showing(clips := _clips_of(project, name), at)
    if project.get(Asset, name).is_video and (showing or not clips):
        return Anchor(asset=name, at=at, clip=showing[0].id if showing else "")
    return None


def _shot_now(project: Project, thumbnail: Thumbnail, at: Fraction) -> Shot:
    anchor = thumbnail.anchor
    if thumbnail.asset and (asset := project.find(Asset, thumbnail.asset)) and asset.picture:
        clips = _clips_of(project, thumbnail.asset)
        if not anchor or not (anchor.clip or clips):
            return _of_asset(project, thumbnail.asset, at, thumbnail.text)
        if (showing := _showing(clips, at)) and set(_overlays_on(project, showing, at)) <= set(thumbnail.without):
            return _of_asset(project, thumbnail.asset, at, thumbnail.text)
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
        file, _ = await _drawn(job, project, shot, ())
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


def _episode(project: Project) -> tuple[VideoLayout, Canvas, int]:
    """At a thumbnail's size, with the number of its frames."""
    layout = edits.filled_layout(project)
    _, canvas = canvas_for(project, layout, None, None)
    if canvas.width > canvas.height:
        _, canvas = canvas_for(project, layout, "720p", None)
    return VideoLayout.of(project, layout, canvas, cues=()), canvas, nearest_frame(layout[-1].ends, canvas.rate)


def _of_timeline(project: Project, at: Fraction) -> Shot:
    video, canvas, count = _episode(project)
    return video.frame(min(nearest_frame(at, canvas.rate), count - 1)), canvas


def _with_picture(project: Project, name: str) -> Asset:
    if not (asset := project.get(Asset, name)).picture:
        raise Refusal(f"{name} has no picture.", "Name a still or a video.")
    return asset


def _moment(project: Project, name: str | None, at: Fraction | None) -> Fraction:
    """The frame at a time that was asked for, in the episode or that asset."""
    at = at or Fraction(0)
    if name is None:
        layout = edits.filled_layout(project)
        edits.refuse_past_end(project, at)
        return min(on_frame(at, layout[0].rate), layout[-1].ends - 1 / layout[0].rate)
    asset = project.get(Asset, name)
    return edits.source_span(name, asset, at, None, edits.own_rate(asset))[0] if asset.is_video else Fraction(0)


def _size_for(width: int, height: int) -> tuple[int, int]:
    return SIZES["720p" if width > height else "square" if width == height else "vertical"]


def _asset_canvas(project: Project, name: str, text: str) -> Canvas:
    """A still with no words to add is finished artwork. One behind words fills a frame of the video's shape."""
    asset = project.get(Asset, name)
    assert asset.picture
    width, height = asset.picture.width, asset.picture.height
    size, rate, look = _size_for(width, height), edits.own_rate(asset), look_of(project)
    if asset.is_video or not text:
        return Canvas(*size, rate, "fit", look)
    layout = Timeline(project).layout()
    if any(project.get(Asset, placed.clip.asset).is_video for placed in layout if placed.clip.asset):
        _, episode = canvas_for(project, layout, None, None)
        size = _size_for(episode.width, episode.height)
    ratio = width * size[1] / (height * size[0])
    return Canvas(*size, rate, "crop" if min(ratio, 1 / ratio) > _LEAST_KEPT else "blur", look)


def _of_asset(project: Project, name: str, at: Fraction, text: str = "") -> Shot:
    canvas = _asset_canvas(project, name, text)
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
