"""Small frames of a recording, for the timeline.

They are drawn as a render's are, blurs and all: what is hidden must not show on a screen that is being shared.
"""

import asyncio
import math
from bisect import bisect_right
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from fastapi import APIRouter, Request, Response

from studiobay.acts.project import Project
from studiobay.base.model import digest
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds
from studiobay.video.clips import Asset
from studiobay.video.edits import own_rate
from studiobay.video.regions import Blur
from studiobay.video.takes import cameras
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.panes import Panes
from studiobay_activities.media.presets import Canvas, scaled_size
from studiobay_activities.media.reading.footage import Footage, footage
from studiobay_activities.media.stills import jpeg
from studiobay_worker.web.editor.sources import KEPT_BY_THE_BROWSER, LatestProject, is_kept, source_with, turn
from studiobay_worker.web.site import TheSite

router = APIRouter()

_LARGEST = (240, 108)
_QUALITY = 5
_MOST_PIXELS = 8 * 1920 * 1080
"""That are decoded after a keyframe to reach a frame."""


@router.get("/frame")
async def frame(
    request: Request, site: TheSite, project: LatestProject, source: str, at: Seconds, blurs: str = ""
) -> Response:
    """Near that second of the source. `blurs` is from `blur_digests`, so that a new blur makes a new address."""
    name, asset = source_with(project, source, "a picture", lambda it: it.picture)
    if blurs != blur_digests(project).get(source, ""):
        raise Refusal(f"The blurs of {name} have changed.", "Ask with those of the latest revision.")
    if is_kept(request):
        return Response(status_code=304, headers=KEPT_BY_THE_BROWSER)
    if asset.members:
        member = min(cameras(asset), key=lambda it: max(0, it.offset - at, at - it.ends))
        name, asset, at = member.asset, project.get(Asset, member.asset), (at - member.offset) * member.pace
    with site.jobs.use(project.name) as job:
        async with turn(job):
            if await request.is_disconnected():
                return Response(status_code=204)
            file = await _drawn(job, project, name, asset, at)
        content = await asyncio.to_thread(file.read_bytes)
    return Response(content, media_type="image/jpeg", headers=KEPT_BY_THE_BROWSER)


def blur_digests(project: Project) -> dict[str, str]:
    """By the file of each asset that has any blur."""
    blurs, digests = project.all(Blur).values(), {}
    for asset in project.all(Asset).values():
        files = {it.media.sha256 for it in asset.members} or {asset.media.sha256}
        if own := [blur.to_text() for blur in blurs if blur.sha256 in files]:
            digests[asset.media.sha256] = digest(own)[:16]
    return digests


async def _drawn(job: MediaJob, project: Project, name: str, asset: Asset, at: Fraction) -> Path:
    assert asset.picture
    canvas = Canvas(*scaled_size(asset.picture.width, asset.picture.height, _LARGEST, "fit"), own_rate(asset), "fit")
    number = 0
    if asset.is_video:
        last = max(0, math.floor(asset.seconds * canvas.rate) - 1)
        time = _quick_to_reach(await footage(job, asset.media, name), max(0, float(min(at, asset.seconds))))
        number = min(max(0, math.ceil(time * canvas.rate - 0.2)), last)
    [layer] = Panes(project, canvas).of(name, Layer(None, 0, 1, number))
    chunk = Chunk(1, replace(layer, fit="fit", path=()), None, (), ())

    async def draw(to: Path) -> None:
        (await jpeg(job, chunk, canvas, {asset.media: name}, quality=_QUALITY)).replace(to)

    return await job.cached("frames/*.jpg", [chunk, canvas], draw)


def _quick_to_reach(source: Footage, time: float) -> float:
    """The nearest time that is at a keyframe, or soon after one."""
    video = source.video
    assert video and video.shown.rate
    parts = source.parts(video)
    part = parts[max(0, bisect_right(parts, time, key=lambda it: it.at) - 1)]
    stamp = part.start + (time - part.at) * part.speed
    following = bisect_right(video.keyframes, stamp)
    if not (following and part.speed):
        return time
    reach = _MOST_PIXELS / (video.shown.width * video.shown.height * float(video.shown.rate))
    choices = (min(stamp, video.keyframes[following - 1] + reach), *video.keyframes[following : following + 1])
    return time + (min(choices, key=lambda it: abs(it - stamp)) - stamp) / part.speed
