"""The thumbnail made again, so that it shows nothing that was cut, covered or blurred since."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from studiobay.acts.project import Project
from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip, Format
from studiobay.video.intervals import joined
from studiobay.video.regions import REGION_READS, Blur
from studiobay.video.sound import Narration
from studiobay.video.style import Style
from studiobay.video.takes import VIEW_READS
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop, Framing, Overlay, Thumbnail, Title
from studiobay_activities.media.job import MediaJob
from studiobay_activities.tools.thumbnail_drawing import drawn, lettering
from studiobay_activities.tools.thumbnail_shots import (
    anchor_of,
    best_moment,
    clips_playing,
    shot_now,
    shot_of_asset,
    shot_of_timeline,
)
from studiobay_engine.files.writing import sha256_of

SHOWN_READS = (
    *(kind.key("*") for kind in (Asset, Clip, Overlay, Title, Narration)),
    *(kind.key() for kind in (Backdrop, Framing, Format, Style)),
    *VIEW_READS,
    *REGION_READS,
)

THUMBNAIL_READS = (Thumbnail.key(), *SHOWN_READS)
"""What a tool must declare in order to call `current_thumbnail`."""


async def current_thumbnail(job: MediaJob, project: Project) -> MediaRef | None:
    """What was asked for, made from the project as it is now."""
    if (thumbnail := project.find(Thumbnail)) is None:
        return None
    if thumbnail.at is None:
        return await _without_recipe(job, project, thumbnail.media)
    from studiobay_activities.media.best_frame import is_flawed

    shot = shot_now(project, thumbnail, thumbnail.at)
    if thumbnail.is_automatic and is_flawed(shot[0]):
        # A recording that has since been taken out of the episode has no frame to offer.
        was_placed = thumbnail.anchor and thumbnail.anchor.clip
        asset = thumbnail.asset if thumbnail.asset and project.find(Asset, thumbnail.asset) else None
        asset = asset if asset and (clips_playing(project, asset) or not was_placed) else None
        at = await best_moment(job, project, asset)
        shot = shot_now(project, thumbnail.but(asset=asset, anchor=anchor_of(project, asset, at), without=()), at)
    file, _ = await drawn(job, project, shot, lettering(project, thumbnail.asset, thumbnail.text, thumbnail.place))
    return await job.media.add(file, move=True)


async def _without_recipe(job: MediaJob, project: Project, media: MediaRef) -> MediaRef:
    """Only the JPEG was kept. It is safe if the episode hides nothing, or if the project still gives that very file."""
    assets = project.all(Asset)
    if _hides_nothing(project, assets):
        with suppress(Refusal):  # It is missing or damaged.
            await job.media.path(media)
            return media
    stills = (
        shot_of_asset(project, name, Fraction(0)) for name, it in assets.items() if it.picture and not it.is_video
    )
    for shot in (shot_of_timeline(project, Timeline(project).seconds / 3), *stills):
        file, _ = await drawn(job, project, shot, ())
        if await asyncio.to_thread(sha256_of, file) == media.sha256:
            return await job.media.add(file, move=True)
    raise Refusal(
        f"The thumbnail of {project.name} was stored without its moment, and may show footage that is cut or covered.",
        "Add a `thumbnail` step to make it again, or `remove_thumbnail`.",
    )


def _hides_nothing(project: Project, assets: Mapping[str, Asset]) -> bool:
    shown: dict[str, list[edits.Span]] = {name: [] for name, asset in assets.items() if asset.is_video}
    for placed in Timeline(project).layout():
        # A clip of the whole recording ends on the frame nearest to its end.
        shown.get(placed.clip.asset, []).append((placed.clip.start, placed.clip.end + 1 / placed.rate / 2))
    firsts = {name: next(joined(parts), None) for name, parts in shown.items()}
    whole = all(first and first[0] == 0 and first[1] >= assets[name].seconds for name, first in firsts.items())
    return whole and not project.all(Overlay) and not project.all(Blur)
