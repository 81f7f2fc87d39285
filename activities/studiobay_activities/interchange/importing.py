"""Another editor's timeline, as the project's own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from studiobay.acts.project import Project
from studiobay.base.problems import Refusal
from studiobay.base.times import clock
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip, Member
from studiobay.video.sound import Music, Narration
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Overlay
from studiobay_activities.interchange.conforming.joins import pair_fades
from studiobay_activities.interchange.conforming.layers import Layers
from studiobay_activities.interchange.conforming.main_track import SLIP, MainTrack
from studiobay_activities.interchange.conforming.sorting import Sorter
from studiobay_activities.interchange.conforming.stretches import stretches_of
from studiobay_activities.interchange.cut import Role, Source
from studiobay_activities.interchange.losses import Losses
from studiobay_activities.interchange.reading.finder import Finder
from studiobay_activities.interchange.reading.formats import read_timeline
from studiobay_activities.interchange.reading.gathering import Request, exact_rate
from studiobay_activities.interchange.reading.limits import Unreadable


@dataclass(frozen=True)
class Imported:
    not_carried: list[str]
    kept: list[str]


@contextmanager
def refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        raise Refusal(f"{name} {fault.args[0]}.", fault.args[1]) from None


def import_timeline(
    project: Project,
    file: Path,
    sources: Mapping[str, Source],
    *,
    assets: Mapping[str, str],
    sequence: str | None,
    rate: float | None,
) -> Imported:
    """Raises `Unreadable` for a fault in the file."""
    finder, losses = Finder(sources, assets, edits.assets_played(project)), Losses()
    request = Request(finder, losses, sequence, exact_rate(Fraction(rate)) if rate else Timeline(project).rate)
    gathered = read_timeline(file, request)
    finder.check()
    pair_fades(cut := gathered.cut())
    stretches, roles = stretches_of(cut, _takes(project), losses), _roles(project)
    sorter = Sorter(stretches["Video"], stretches["Audio"], project.all(Asset), roles, cut.rate)
    if not (layers := sorter.sort()).main:
        raise Unreadable("has no clip that plays", "Check that it is the right timeline, and that its tracks are on.")
    (main := MainTrack(project, cut, sorter.pictures, losses)).write(layers.main)
    (rest := Layers(project, cut, main.frame, losses)).write(layers, roles)
    if (ends := Timeline(project).layout()[-1].ends) * cut.rate < main.frame(cut.frames) - SLIP:
        losses.add("what goes on after the last clip, such as music or a held frame", f"from {clock(ends)}")
    return Imported(list(losses), rest.kept)


def _takes(project: Project) -> dict[str, tuple[str, Member]]:
    """A member stands for its take, unless the project uses it by itself and the take is not on the timeline."""
    placed = {clip.asset for clip in project.all(Clip).values()}
    takes = sorted(project.all(Asset).items(), key=lambda item: item[0] in placed)
    used = placed | {overlay.asset for overlay in project.all(Overlay).values()}
    return {
        member.asset: (name, member)
        for name, take in takes
        for member in take.members
        if name in placed or member.asset not in used
    }


def _roles(project: Project) -> dict[str, Role]:
    roles: dict[str, Role] = {one.asset: "narration" for one in project.all(Narration).values() if one.asset}
    if music := project.find(Music):
        roles[music.asset] = "music"
    return roles | dict.fromkeys((clip.asset for clip in project.all(Clip).values()), "")
