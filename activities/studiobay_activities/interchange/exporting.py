"""The episode as a file that another editor can finish."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from studiobay.acts.project import Project
from studiobay.base.problems import Refusal
from studiobay.base.times import STANDARD_RATES
from studiobay.video import edits
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop
from studiobay_activities.interchange.cut import Source
from studiobay_activities.interchange.losses import Losses
from studiobay_activities.interchange.sources import is_link, sources_of, stored_place
from studiobay_activities.interchange.writing.edl import EdlWriter
from studiobay_activities.interchange.writing.fcpxml import FcpxmlWriter
from studiobay_activities.interchange.writing.left_out import Suffix, left_out, not_blurred
from studiobay_activities.interchange.writing.tracks import episode_cut
from studiobay_activities.interchange.writing.xmeml import XmemlWriter
from studiobay_activities.media.job import MediaJob

Files = Literal["original", "stored"]


@dataclass(frozen=True)
class TimelineFile:
    text: str
    not_carried: list[str]
    warnings: list[str]


async def timeline_file(project: Project, job: MediaJob, suffix: Suffix, files: Files | None = None) -> TimelineFile:
    """It reads the whole project."""
    if not (layout := Timeline(project).layout()):
        raise Refusal(f"{project.name} has nothing on its timeline.", "Assemble it first.")
    if suffix != ".otio" and layout[0].rate not in STANDARD_RATES and layout[0].rate.denominator != 1:
        message = f"A {suffix} file cannot have {float(layout[0].rate):g} frames a second."
        raise Refusal(message, "Choose a usual rate with `set_format`, or export to .otio.")
    backdrop, losses, notes = project.find(Backdrop), left_out(project, suffix), Losses()
    played = sorted(edits.assets_played(project).union([backdrop.asset] if backdrop else []) - {""})
    sources = (await sources_of(project, job, played)).values()
    files = files or ("stored" if suffix == ".otio" else "original")
    cut = episode_cut(project, {it.name: it for it in await _pointed_at(sources, job, files, notes)})
    if any(is_link(source.place) for source in cut.sources) and suffix != ".edl":
        losses.add("the media files (it has links to them, which expire in a week)")
    bare = not_blurred(project, cut.sources)
    if bare:
        losses.add("blurs (the files that it points at are not blurred)")
    match suffix:
        case ".fcpxml":
            text = FcpxmlWriter(cut).text()
        case ".xml":
            text = XmemlWriter(cut).text()
        case ".edl":
            text = EdlWriter(cut, losses).text()
        case ".otio":
            # Imported here because it brings OpenTimelineIO, which most commands never need.
            from studiobay_activities.interchange.writing.otio import OtioWriter

            text = OtioWriter(cut).text({"revision": project.revision, "not_carried": list(losses)})
    return TimelineFile(text, list(losses), [*filter(None, [bare]), *notes])


async def _pointed_at(sources: Iterable[Source], job: MediaJob, files: Files, notes: Losses) -> list[Source]:
    """An original that is not there may be on the user's own machine, and an editor can find it again by its name."""
    pointed = []
    for source in sources:
        stored = await stored_place(job, source.asset)
        is_stored = files == "stored"
        # With a bucket for a store, the path is another machine's, and nothing here is looked at.
        if not is_stored and not is_link(stored) and source.place != stored:
            if (size := _size(source.place)) is None:
                notes.add(
                    "it points at originals that have moved (relink them, or export with `files: stored`)", source.place
                )
            elif is_stored := size != _size(stored):
                notes.add("it points at the stored copies of originals that have changed", source.place)
        pointed.append(replace(source, place=stored, file_name=source.asset.media.filename) if is_stored else source)
    return pointed


def _size(path: str) -> int | None:
    try:
        return Path(path).stat().st_size
    except (OSError, ValueError):
        return None
