"""A project's page: its cut, its latest run, its journal, and what is live."""

import asyncio
from itertools import groupby

from fastapi import APIRouter, Depends, Request, Response

from studiobay.replies import RunLine
from studiobay_worker.web.access import operator_only
from studiobay_worker.web.going_back import Action
from studiobay_worker.web.media import Player, link_to, render_file
from studiobay_worker.web.progress import Watched, watch
from studiobay_worker.web.rendering import page
from studiobay_worker.web.site import Site, TheSite
from studiobay_worker.web.tracks import ticks, tracks

router = APIRouter(dependencies=[Depends(operator_only)])

_ACTS_A_PAGE = 100


@router.get("/project")
async def project(
    request: Request,
    site: TheSite,
    name: str,
    run: str | None = None,
    before: int | None = None,
    done: Action | None = None,
) -> Response:
    studio = site.studio
    view, journal, audit, (runs, watched) = await asyncio.gather(
        studio.show(name), studio.log(name), studio.verify_audit(name), _runs(site, name, run)
    )
    earlier = [line for line in journal if before is None or line.entry < before]
    shown = earlier[-_ACTS_A_PAGE:]
    return page(
        request,
        "project",
        view=view,
        player=view.render and Player(link_to(site, render_file(view.render.sha256))),
        tracks=tracks(view),
        ticks=ticks(view.seconds),
        journal=[(id, list(lines)) for id, lines in groupby(reversed(shown), lambda line: line.run)],
        older=shown[0].entry if len(earlier) > len(shown) else None,
        states={line.state for line in journal},
        audit=audit,
        runs=runs,
        watched=watched,
        done=done,
        links=site.links,
    )


async def _runs(site: Site, project: str, chosen: str | None) -> tuple[list[RunLine], Watched | None]:
    runs = await site.studio.latest_runs(project)
    id = chosen or next((line.run for line in runs), None)
    return runs, await watch(site, id) if id else None
