"""A recording's waveform, whole: an hour of it is 360 KB."""

import asyncio
from functools import partial

import numpy as np
from fastapi import APIRouter, Request, Response

from studiobay.base.media import MediaRef
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import BLOCKS_PER_SECOND, PEAK, levels
from studiobay_activities.media.reading.decode import samples
from studiobay_worker.web.editor.sources import KEPT_BY_THE_BROWSER, LatestProject, is_kept, source_with, turn
from studiobay_worker.web.site import TheSite

router = APIRouter()

PEAKS_PER_SECOND = 100

_ANSWER_WITHIN_S = 10
_QUIETEST_TOP = 0.05
"""Of full scale. A quiet recording is drawn at full height, but mere hiss is not."""
_CURVE = 0.6
"""Lifts soft words, so that they can be told from pauses."""


@router.get("/waveform")
async def waveform(request: Request, site: TheSite, project: LatestProject, source: str) -> Response:
    """A byte of height for each peak. While a long recording is still being measured, the answer is 202."""
    name, asset = source_with(project, source, "sound", lambda it: it.sound_tracks)
    if is_kept(request):
        return Response(status_code=304, headers=KEPT_BY_THE_BROWSER)
    measuring = site.jobs.start(project.name, partial(_heights, asset.media, name))
    if not (await asyncio.wait([measuring], timeout=_ANSWER_WITHIN_S))[0]:
        return Response(status_code=202)
    return Response(measuring.result(), media_type="application/octet-stream", headers=KEPT_BY_THE_BROWSER)


async def _heights(media: MediaRef, name: str, job: MediaJob) -> bytes:
    async def measure() -> bytes:
        async with turn(job):
            peaks = (await levels(job, await samples(job, media, name)))[:, PEAK]
        peaks = np.maximum.reduceat(peaks, np.arange(0, len(peaks), BLOCKS_PER_SECOND // PEAKS_PER_SECOND))
        return bytes((255 * (peaks / peaks.max(initial=_QUIETEST_TOP)) ** _CURVE).astype(np.uint8))

    return await job.once(("waveform", media.sha256), measure)
