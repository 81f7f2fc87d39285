"""A project's page: its cut, its latest run, its journal, and what is live."""

import asyncio
from itertools import groupby

from fastapi import APIRouter, Depends, Request, Response

from studiobay_worker.web.access import operator_only
from studiobay_worker.web.media import Player, link_to, render_file
from studiobay_worker.web.progress import watch
from studiobay_worker.web.rendering import page
from studiobay_worker.web.reversal import Action
from studiobay_worker.web.site import TheSite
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
    # The run is read first: once it is seen to have ended, nothing will refresh the rest.
    runs = await studio.latest_runs(name)
    chosen = run or next((line.run for line in runs), None)
    run_view = await watch(site, chosen) if chosen else None
    view, journal, audit = await asyncio.gather(studio.show(name), studio.log(name), studio.verify_audit(name))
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
        run_view=run_view,
        done=done,
        links=site.links,
    )
