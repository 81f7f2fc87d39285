"""The inbox: what waits for a person, oldest first, and the way to every project."""

import asyncio

from fastapi import APIRouter, Depends, Request, Response

from studiobay_worker.web.access import operator_only
from studiobay_worker.web.rendering import page
from studiobay_worker.web.site import TheSite

router = APIRouter(dependencies=[Depends(operator_only)])

_LATEST_RUNS = 200


@router.get("/")
async def inbox(request: Request, site: TheSite) -> Response:
    studio = site.studio
    waiting, runs, names = await asyncio.gather(
        studio.runs(waiting=True), studio.latest_runs(limit=_LATEST_RUNS), studio.projects()
    )
    waiting.sort(key=lambda line: min((gate.opened_at for gate in line.gates), default=line.started_at))
    known = set(names)  # A rerun that was refused never got its project.
    latest = {line.project: line for line in reversed(runs)}
    recent_first = dict.fromkeys([*(line.project for line in runs if line.project in known), *names])
    projects = {name: latest.get(name) for name in recent_first}
    return page(request, "inbox", waiting=waiting, projects=projects, links=site.links)
