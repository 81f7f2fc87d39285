"""The cut as OpenTimelineIO, so that it can be finished in another editor."""

from pathlib import Path

from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay.video.timeline import Timeline
from studiobay_activities.interchange.losses import not_carried


async def to_otio(project: Project, media: MediaStore) -> tuple[str, list[str]]:
    """The text of an .otio file, and what it could not carry. It reads the whole project."""
    # Imported here because it brings OpenTimelineIO, which most commands never need.
    from studiobay_activities.interchange.otio_timeline import OtioTimeline

    if not Timeline(project).layout():
        raise Refusal(f"{project.name} has nothing on its timeline.", "Assemble it first.")
    places = {name: await media.location(asset.media, lasting=True) for name, asset in project.all(Asset).items()}
    urls = {name: place if "://" in place else Path(place).absolute().as_uri() for name, place in places.items()}
    losses = not_carried(project)
    if any("://" in place for place in places.values()):
        losses.append("the media files (it has links to them, which expire in a week)")
    return OtioTimeline(project, urls).text(losses), losses
