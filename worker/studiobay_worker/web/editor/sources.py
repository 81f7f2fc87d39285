"""What waveforms and frames share. Their addresses name a file and no revision, so they outlast every edit."""

import asyncio
from collections.abc import Callable
from typing import Annotated
from weakref import WeakKeyDictionary

from fastapi import Depends, Request

from studiobay.acts.project import Project
from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import RECIPES, MediaJob
from studiobay_worker.web.editor.dependencies import ProjectName
from studiobay_worker.web.site import TheSite

KEPT_BY_THE_BROWSER = {"ETag": f'"{RECIPES}"'}
"""The address says all else about what is there."""

_turns: WeakKeyDictionary[Ffmpeg, asyncio.Lock] = WeakKeyDictionary()


def is_kept(request: Request) -> bool:
    return KEPT_BY_THE_BROWSER["ETag"] in request.headers.get("if-none-match", "")


def turn(job: MediaJob) -> asyncio.Lock:
    """Held for all of the timeline's media work, which so leaves every other slot to the preview."""
    return _turns.setdefault(job.ffmpeg, asyncio.Lock())


async def _latest(site: TheSite, name: ProjectName) -> Project:
    return (await site.revisions.get(name, await site.store.read(name, lambda tx: tx.head.revision))).project


LatestProject = Annotated[Project, Depends(_latest)]


def source_with(project: Project, sha256: str, what: str, has_it: Callable[[Asset], object]) -> tuple[str, Asset]:
    for name, asset in project.all(Asset).items():
        if asset.media.sha256 == sha256 and has_it(asset):
            return name, asset
    raise Refusal(f"{project.name} has no such recording with {what}.", "Load the page again.")
