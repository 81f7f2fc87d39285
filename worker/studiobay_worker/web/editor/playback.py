"""The picture and the sound that the editor's player asks for."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from studiobay.acts.requests import Count
from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay.video.layout import Placed
from studiobay_activities.media.audio_layout import audio_layout_of
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.mixer import Mixer, mixer_for
from studiobay_activities.media.preview import PreviewPicture
from studiobay_activities.media.reading.pcm import SAMPLE_RATE
from studiobay_activities.tools.render import canvas_for
from studiobay_worker.web.editor.calls import Token
from studiobay_worker.web.editor.dependencies import TheRevision
from studiobay_worker.web.editor.preview import Want
from studiobay_worker.web.editor.revisions import Revision
from studiobay_worker.web.site import Site, TheSite

router = APIRouter()

_BYTES = "application/octet-stream"


@router.get("/picture")
async def picture(
    request: Request, site: TheSite, revision: TheRevision, frame: Count, viewer: Token, want: Want = "run"
) -> Response:
    """The chunk that holds that frame, as H.264 with a delimiter before each frame."""
    seen = await revision.once(PreviewPicture, lambda: _picture_of(site, revision))
    if frame >= seen.video.frames:
        raise Refusal(f"The episode has only {seen.video.frames:,} frames.")
    if await request.is_disconnected():  # It must not take the place of what that editor has asked for since.
        return Response()
    first, stream = await site.preview.chunk_at(revision.project.name, seen, frame, viewer=viewer, want=want)
    return Response(stream, media_type=_BYTES, headers={"First-Frame": str(first)})


@router.get("/sound")
async def sound(site: TheSite, revision: TheRevision, second: Annotated[int, Query(ge=0)]) -> Response:
    """That second of the episode, as 16-bit stereo: the samples of a lossless render. Past the end there are none."""
    name = revision.project.name
    with site.jobs.use(name) as job:
        # A mixer reads files that last only as long as their job.
        mixer = await revision.once((Mixer, job), lambda: site.jobs.start(name, lambda _: _mixer_of(job, revision)))
        start, end = second * SAMPLE_RATE, min((second + 1) * SAMPLE_RATE, mixer.audio.length)
        return Response(await asyncio.to_thread(lambda: b"".join(mixer.play(start, end))), media_type=_BYTES)


async def _picture_of(site: Site, revision: Revision) -> PreviewPicture:
    layout = await _layout_of(revision)
    _, canvas = canvas_for(revision.project, layout, None, None)
    return await PreviewPicture.of(revision.project, layout, canvas, site.media)


async def _mixer_of(job: MediaJob, revision: Revision) -> Mixer:
    assets = revision.project.all(Asset)
    audio = await asyncio.to_thread(audio_layout_of, revision.project, await _layout_of(revision), assets)
    return await mixer_for(job, audio, {asset.media: name for name, asset in assets.items()})


async def _layout_of(revision: Revision) -> list[Placed]:
    if not (layout := await asyncio.to_thread(lambda: revision.layout)):
        raise Refusal("There is nothing on the timeline.", "Add a recording to it.")
    return layout
