"""The project's files, as another editor knows them."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from studiobay.acts.project import Project
from studiobay.base.source import file_name
from studiobay.video.clips import Asset
from studiobay_activities.interchange.cut import Source
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.timecode import original_of


async def sources_of(project: Project, job: MediaJob, names: Iterable[str]) -> dict[str, Source]:
    """Each at the place that it was ingested from, or else at its stored copy. Takes are passed over.

    A path that several recordings came from, as a camera's card gives, may hold any of them by now.
    """
    sources, seen_at = {}, defaultdict(set)
    for asset in project.all(Asset).values():
        if asset.original:
            seen_at[asset.original.path].add(asset.media.sha256)
    for name in names:
        if not (asset := project.get(Asset, name)).members:
            original = asset.original or await original_of(job, asset, name)
            is_there = original.path.startswith("/") and len(seen_at[original.path]) == 1
            place = original.path if is_there else await stored_place(job, asset)
            sources[name] = Source(name, asset, original, file_name(original.path) or asset.media.filename, place)
    return sources


async def stored_place(job: MediaJob, asset: Asset) -> str:
    place = await job.media.location(asset.media, lasting=True)
    return place if is_link(place) else str(Path(place).absolute())


def is_link(place: str) -> bool:
    return not place.startswith("/")


def url_of(source: Source) -> str:
    return source.place if is_link(source.place) else Path(source.place).as_uri()
