"""Which frame a thumbnail shows, and on what canvas."""

import math
from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate

from studiobay.acts.project import Project
from studiobay.base.media import MediaRef
from studiobay.base.times import nearest_frame, on_frame
from studiobay.video import edits
from studiobay.video.anchors import Placement
from studiobay.video.bookends import bookend_clips
from studiobay.video.clips import Asset
from studiobay.video.fastening import Anchor
from studiobay.video.intervals import joined
from studiobay.video.layout import Placed
from studiobay.video.resolver import Resolver
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Thumbnail
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.lettering.look import look_of
from studiobay_activities.media.panes import Panes
from studiobay_activities.media.presets import SIZES, Canvas
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.tools.render import canvas_for

Shot = tuple[Chunk, Canvas]
_LEAST_KEPT = 0.7
"""The share of a picture that a crop must keep, as it does of a photograph of 4:3."""


def asset_names(project: Project) -> dict[MediaRef, str]:
    return {asset.media: name for name, asset in project.all(Asset).items()}


async def best_moment(job: MediaJob, project: Project, name: str | None) -> Fraction:
    """In the episode, or else in what is kept of that video."""
    from studiobay_activities.media.best_frame import best_frame

    if name is None:
        (video, canvas, _), bookends = _episode(project), bookend_clips(project)
        own = [index for index, placed in enumerate(video.layout) if placed.id not in bookends]
        own = own or [0, len(video.layout) - 1]
        first, last = video.layer_of(own[0]).start, video.layer_of(own[-1]).end
        best = await best_frame(
            job, lambda number: video.frame(first + number), last - first, canvas, asset_names(project)
        )
        return (first + best) / canvas.rate
    canvas = shot_of_asset(project, name, Fraction(0))[1]
    kept = joined((placed.clip.start, placed.clip.end) for placed in clips_playing(project, name))
    spans = list(kept) or [(Fraction(0), project.get(Asset, name).seconds)]
    ends = list(accumulate(max(1, math.floor(end * canvas.rate) - math.ceil(at * canvas.rate)) for at, end in spans))

    def time_of(number: int) -> Fraction:
        index = bisect_right(ends, number)
        return (math.ceil(spans[index][0] * canvas.rate) + number - (ends[index - 1] if index else 0)) / canvas.rate

    def frame(number: int) -> Chunk:
        return shot_of_asset(project, name, time_of(number))[0]

    return time_of(await best_frame(job, frame, ends[-1], canvas, asset_names(project)))


def anchor_of(project: Project, name: str | None, at: Fraction) -> Anchor | None:
    if name is None:
        return Resolver(edits.filled_layout(project)).anchor_at(at)
    showing = clips_showing(clips := clips_playing(project, name), at)
    if project.get(Asset, name).is_video and (showing or not clips):
        return Anchor(asset=name, at=at, clip=showing[0].id if showing else "")
    return None


def shot_now(project: Project, thumbnail: Thumbnail, at: Fraction) -> Shot:
    anchor = thumbnail.anchor
    if thumbnail.asset and (asset := project.find(Asset, thumbnail.asset)) and asset.picture:
        clips = clips_playing(project, thumbnail.asset)
        if not anchor or not (anchor.clip or clips):
            return shot_of_asset(project, thumbnail.asset, at, thumbnail.text)
        if (showing := clips_showing(clips, at)) and set(overlays_on(project, showing, at)) <= set(thumbnail.without):
            return shot_of_asset(project, thumbnail.asset, at, thumbnail.text)
    time = Resolver(Timeline(project).layout()).nearest_time(anchor) if anchor else None
    return shot_of_timeline(project, at if time is None else time)


def clips_playing(project: Project, asset: str) -> list[Placed]:
    return [placed for placed in Timeline(project).layout() if placed.clip.asset == asset]


def clips_showing(clips: list[Placed], at: Fraction) -> list[Placed]:
    return [placed for placed in clips if placed.clip.start <= at < placed.clip.end]


def overlays_on(project: Project, clips: list[Placed], at: Fraction) -> list[str]:
    """Those that lie over that moment of the clips' source."""
    times = [min(on_frame(p.episode_time(at), p.rate), p.footage_ends - 1 / p.rate) for p in clips]
    overlays = Placement(project).overlays.items()
    return [id for id, (_, spans) in overlays if any(s.start <= time < s.end for s in spans for time in times)]


def _episode(project: Project) -> tuple[VideoLayout, Canvas, int]:
    """At a thumbnail's size, with the number of its frames."""
    layout = edits.filled_layout(project)
    _, canvas = canvas_for(project, layout, None, None)
    if canvas.width > canvas.height:
        _, canvas = canvas_for(project, layout, "720p", None)
    return VideoLayout.of(project, layout, canvas, cues=()), canvas, nearest_frame(layout[-1].ends, canvas.rate)


def shot_of_timeline(project: Project, at: Fraction) -> Shot:
    video, canvas, count = _episode(project)
    return video.frame(min(nearest_frame(at, canvas.rate), count - 1)), canvas


def moment_at(project: Project, name: str | None, at: Fraction | None) -> Fraction:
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


def shot_of_asset(project: Project, name: str, at: Fraction, text: str = "") -> Shot:
    canvas = _asset_canvas(project, name, text)
    panes = Panes(project, canvas).of(name, Layer(None, 0, 1, nearest_frame(at, canvas.rate)))
    return Chunk(1, Layer(None, 0, 1, None, panes=tuple(panes)).during(0, 1), None, (), ()), canvas
