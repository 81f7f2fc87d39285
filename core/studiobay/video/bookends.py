"""An episode's intro and outro: clips that are finished work, and no part of what was recorded for it."""

from typing import Literal, cast

from studiobay.acts.cell import Cell
from studiobay.acts.project import Project
from studiobay.video import edits
from studiobay.video.clips import Clip, Reframe
from studiobay.video.timeline import Timeline

Role = Literal["intro", "outro"]
ROLES: tuple[Role, ...] = ("intro", "outro")


class Bookend(Cell):
    """Its id is its role."""

    kind = "studiobay_bookend"

    asset: str
    origin: str
    """That of its clip, which all the pieces of that keep."""

    def describe(self) -> str:
        return self.asset


def bookend_clips(project: Project) -> dict[str, Role]:
    """By id, in order. It counts as no read, since it is worked out from whatever clips there are."""
    roles = {(it.asset, it.origin): cast(Role, role) for role, it in project.peek_all(Bookend).items()}
    clips = project.peek_all(Clip) if roles else {}
    return {id: role for id, clip in clips.items() if (role := roles.get((clip.asset, clip.origin or id)))}


def bookend_assets(project: Project) -> set[str]:
    """Those that no other clip plays."""
    roles, clips = bookend_clips(project), project.peek_all(Clip)
    return {clips[id].asset for id in roles} - {clip.asset for id, clip in clips.items() if id not in roles}


def clips_of(project: Project, role: Role) -> list[str]:
    return [id for id, its in bookend_clips(project).items() if its == role]


def set_bookend(project: Project, role: Role, asset: str) -> str | None:
    """In place of any other. Gives the new clip's id, or None if that asset has the role already."""
    old = clips_of(project, role)
    if old and project.get(Bookend, role).asset == asset:
        return None
    first = Timeline(project).layout()[0].id if role == "intro" else None
    id, clip = edits.place(project, asset, before=old[0] if old else first)
    project.put(clip.but(reframe=Reframe(keep="all")), id)  # A crop would cut into its logo or its words.
    project.put(Bookend(asset=asset, origin=clip.origin or id), role)
    for replaced in old:
        project.remove(Clip, replaced)
    return id
