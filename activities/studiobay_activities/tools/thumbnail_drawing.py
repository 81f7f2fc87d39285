"""A thumbnail's frame with its words and logo."""

from dataclasses import replace
from pathlib import Path

from studiobay.acts.project import Project
from studiobay.video.clips import Asset
from studiobay.video.visuals import TextPlace
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.lettering.design import Design
from studiobay_activities.media.lettering.font_file import own_faces
from studiobay_activities.media.lettering.fonts import replace_missing_glyphs
from studiobay_activities.media.lettering.items import ItemStyle, TextItem
from studiobay_activities.media.lettering.look import look_of
from studiobay_activities.media.lettering.marks import Words
from studiobay_activities.media.lettering.places import Places
from studiobay_activities.media.lettering.typeface import CAPITALS
from studiobay_activities.media.presets import Canvas
from studiobay_activities.tools.thumbnail_shots import Shot, asset_names

_STYLES: dict[TextPlace, ItemStyle] = {
    "top": "thumbnail_top",
    "centre": "thumbnail_centre",
    "bottom": "thumbnail_bottom",
}
_SMALLEST_WIDTH = 168
"""At which YouTube shows a thumbnail beside another video."""
_LEAST_CAPITALS = 7
"""The height in pixels from which they can be read."""


def lettering(project: Project, asset: str | None, text: str, place: TextPlace) -> tuple[TextItem, ...]:
    """The words and the logo. Nothing is added to a still that is given no words."""
    is_artwork = asset and (found := project.find(Asset, asset)) and not found.is_video
    is_lettered = text or (look_of(project).logo and not is_artwork)
    return (TextItem(text, "", _STYLES[place], 0, 1),) if is_lettered else ()


async def drawn(job: MediaJob, project: Project, shot: Shot, words: tuple[TextItem, ...]) -> tuple[Path, list[str]]:
    """Its own lettering takes the place of the episode's."""
    from studiobay_activities.media.stills import jpeg

    frame, canvas = shot
    if words and (words[0].text or not frame.base.words):  # A card has the logo already.
        frame = replace(wordless(frame), words=words)
    [frame], notes = await replace_missing_glyphs(job, [frame], canvas.look)
    return await jpeg(job, frame, canvas, asset_names(project)), notes


def wordless(frame: Chunk) -> Chunk:
    """Without its titles, or a card's words."""
    outgoing = frame.outgoing and replace(frame.outgoing, words=())
    return replace(frame, base=replace(frame.base, words=()), outgoing=outgoing, words=())


async def size_warnings(job: MediaJob, item: TextItem, canvas: Canvas) -> list[str]:
    design = Design(Places.on(canvas), canvas.look, await own_faces(job, canvas.look.typeface))
    size = min(line.size for mark in design.block(item).marks if isinstance(mark, Words) for line in mark.lines)
    is_small = size * CAPITALS * _SMALLEST_WIDTH / canvas.width < _LEAST_CAPITALS
    return [f"the thumbnail has too many words to be read at {_SMALLEST_WIDTH} pixels wide: use fewer"] * is_small
