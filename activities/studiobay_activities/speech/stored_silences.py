"""A project's record of its recordings' silences, in and out of the media store."""

from collections.abc import Sequence

from studiobay.acts.project import Project
from studiobay.base.media import BadMedia, MediaStore
from studiobay.video.intervals import Interval, joined
from studiobay.video.silences import Silences, silences_from_bytes, silences_to_bytes


async def add(
    project: Project, media: MediaStore, asset: str, found: Sequence[Interval], *, has_short_pauses: bool = False
) -> None:
    """To those that earlier cuts went by."""
    if (cell := project.find(Silences, asset)) and (known := await _read(cell, media)) is not None:
        found, has_short_pauses = [*known, *found], has_short_pauses or cell.has_short_pauses
    file = await media.add_bytes(silences_to_bytes(silences := list(joined(found))), ".json")
    project.put(Silences(media=file, count=len(silences), has_short_pauses=has_short_pauses), asset)


async def is_damaged(project: Project, media: MediaStore, asset: str) -> bool:
    return (cell := project.peek(Silences, asset)) is not None and await _read(cell, media) is None


async def _read(cell: Silences, media: MediaStore) -> list[Interval] | None:
    try:
        return silences_from_bytes((await media.path(cell.media)).read_bytes())
    except BadMedia:
        return None
