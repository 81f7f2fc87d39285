"""What a project and its episode make of its takes' members."""

from collections.abc import Iterator

from studiobay.acts.project import Project
from studiobay.video.clips import Asset, Clip
from studiobay.video.intervals import Interval, joined
from studiobay.video.layout import Placed
from studiobay.video.takes import Shot, TakePicture, cameras
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Overlay


def members_by_take(project: Project) -> dict[str, set[str]]:
    """It counts as no read: a member is simply passed over where its take does for it."""
    takes = ((name, asset) for name, asset in project.peek_all(Asset).items() if asset.members)
    return {name: {member.asset for member in take.members} for name, take in takes}


def members_of_takes(project: Project) -> set[str]:
    """The assets that go wherever their take does, and are not placed, transcribed or cleaned by themselves."""
    return set().union(*members_by_take(project).values())


def with_members(project: Project, assets: set[str]) -> set[str]:
    return assets.union(*(members for take, members in members_by_take(project).items() if take in assets))


def idle_videos(project: Project) -> set[str]:
    """The members of takes on the timeline that no clip shows, and that are not heard either."""
    clips = list(_shown(project))
    idle = {member.asset for _, take, _ in clips for member in cameras(take) if not member.heard}
    shown = {member.asset for _, _, shots in clips for shot in shots for member in shot.members}
    return (
        idle
        - shown
        - {it.asset for it in project.all(Clip).values()}
        - {it.asset for it in project.all(Overlay).values()}
    )


def unfilmed(project: Project) -> list[Interval]:
    """The stretches of the episode that show a take while none of its videos was running."""
    spans = (
        (placed.episode_time(shot.start), placed.episode_time(shot.end))
        for placed, take, shots in _shown(project)
        for shot in shots
        if take.is_video and not shot.members
    )
    return list(joined(spans))


def _shown(project: Project) -> Iterator[tuple[Placed, Asset, list[Shot]]]:
    for placed in Timeline(project).layout():
        if (clip := placed.clip).asset and (take := project.get(Asset, clip.asset)).members:
            yield placed, take, TakePicture.of(project, clip.asset, take, clip.view).shots(clip.start, clip.end)
