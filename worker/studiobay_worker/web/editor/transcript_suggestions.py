"""What `cut_fillers`, `cut_retakes` and `silence_cut` would remove. The page asks once its edits have paused."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from studiobay.acts.project import Project
from studiobay.base.model import Json
from studiobay.video.edits import Span
from studiobay.video.transcript import Said
from studiobay_activities.media.job import MediaJob
from studiobay_activities.speech import stored
from studiobay_activities.speech.spoken import Spoken
from studiobay_activities.tools.cut_retakes import CutRetakesArgs, retakes_in
from studiobay_activities.tools.silence_cut import SilenceArgs, clips_to_cut, pauses_inside, removable, silences_in
from studiobay_activities.tools.text_cuts import CutFillersArgs, find_fillers
from studiobay_worker.web.editor.dependencies import TheRevision
from studiobay_worker.web.site import TheSite

router = APIRouter()

_LONG_PAUSES = SilenceArgs(min_silence=Fraction(1))
_ANSWER_WITHIN_S = 10


@router.get("/transcript/suggestions")
async def suggestions(site: TheSite, revision: TheRevision) -> JSONResponse:
    """Each as its first word and its last."""
    project = revision.project
    layout = await asyncio.to_thread(lambda: {placed.id: placed for placed in revision.layout})
    refs = stored.references(project, {placed.clip.asset for placed in layout.values()} - {""})
    spoken = Spoken(project, site.media, None, layout, await stored.load(refs, site.media))

    def ends(phrase: Sequence[Said]) -> list[Json]:
        return [
            {"asset": one.asset, "index": one.index, "showing": layout[one.clips[0]].showing}
            for one in (phrase[0], phrase[-1])
        ]

    def find() -> JSONResponse:
        fillers, (retakes, _) = find_fillers(spoken, CutFillersArgs()).alone, retakes_in(spoken, CutRetakesArgs())
        return JSONResponse({"fillers": list(map(ends, fillers)), "retakes": list(map(ends, retakes))})

    return await asyncio.to_thread(find)


@router.get("/transcript/pauses")
async def pauses(site: TheSite, revision: TheRevision) -> Response:
    """202 while it is still listening."""
    listen = partial(site.jobs.start, revision.project.name, partial(_pauses, revision.project))
    with suppress(TimeoutError):
        return JSONResponse(await asyncio.wait_for(revision.once(_pauses, listen), _ANSWER_WITHIN_S))
    return Response(status_code=202)


async def _pauses(project: Project, job: MediaJob) -> Json:
    args = _LONG_PAUSES
    _, assets, heard = await asyncio.to_thread(clips_to_cut, project, args)
    found: dict[tuple[str, int | None], list[Span]] = {}
    for name, track in dict.fromkeys((clip.asset, clip.track) for clip in heard.values()):
        silences, _ = await silences_in(job, name, track, assets[name], args)
        found[name, track] = removable(silences or [], assets[name], args.margin)

    def in_clips() -> list[Json]:
        return [
            {
                "asset": clip.asset,
                "showing": clip.origin or id,
                "start": float(max(start, clip.start)),
                "end": float(min(end, clip.end)),
            }
            for id, clip in heard.items()
            for start, end in pauses_inside(clip, found[clip.asset, clip.track])
        ]

    return {"shortest": float(args.min_silence), "pauses": await asyncio.to_thread(in_clips)}
