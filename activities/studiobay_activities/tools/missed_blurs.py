"""A fork must not give out what its original has hidden since."""

import shlex
from typing import Any

from studiobay.acts.project import Project
from studiobay.acts.tool import Context
from studiobay.base.problems import Problem, Refusal
from studiobay.video.clips import Asset
from studiobay.video.region_use import RegionUse, has_file
from studiobay.video.regions import Blur
from studiobay.video.visuals import Thumbnail

_MOST_NAMED = 10


async def refuse_missed_blurs(ctx: Context[Any]) -> None:
    project = ctx.project.unnoted()
    missed = ((original, cell) for original, cell in await ctx.missed_by_fork() if isinstance(cell, Blur))
    bare = [(original, blur) for original, blur in missed if _shows(project, blur)]
    if bare:
        raise Refusal.of([_problem(project, *one) for one in bare[:_MOST_NAMED]])


def _shows(project: Project, blur: Blur) -> bool:
    if any(own.holds(blur) for own in project.all(Blur).values()):
        return False
    thumbnail = project.find(Thumbnail)
    if thumbnail and thumbnail.asset and (asset := project.find(Asset, thumbnail.asset)) and has_file(asset, blur):
        return True
    return bool(RegionUse(project).times_shown(blur.but(start=blur.first_frame_at or 0, end=blur.next_frame_at)))


def _problem(project: Project, original: str, blur: Blur) -> Problem:
    asset = next(name for name, it in project.all(Asset).items() if not it.members and has_file(it, blur))
    times = (f"{name}={float(time)}" for name, time in (("start", blur.start), ("end", blur.end)) if time)
    call = ["studiobay", "call", project.name, "blur", f"asset={asset}", f"box={','.join(map(str, blur.box))}", *times]
    return Problem(
        message=f"{project.name} shows what {original} has blurred since the fork was made: {blur.describe()}.",
        hint=f"Make the fork or the short again, or run `{shlex.join(call)}` and render.",
    )
