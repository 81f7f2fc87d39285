"""The filters that draw words on a picture."""

from collections.abc import Awaitable, Callable, Sequence

from studiobay.base.media import MediaRef
from studiobay_activities.media.conversion import Stream
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.lettering.ass_script import script
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.typeface import fonts_in
from studiobay_activities.media.presets import Canvas

Still = Callable[[MediaRef, str, tuple[int, int]], Awaitable[Stream]]
"""Gives a picture file, by the user's name for it, as one frame with alpha that is fitted into that size."""


async def lettered(job: MediaJob, stream: Stream, words: Sequence[TextItem], canvas: Canvas, still: Still) -> Stream:
    if not words:
        return stream
    file = job.scratch(".ass")
    file.write_text(script(words, canvas), encoding="utf-8")
    return stream.filter("ass", file.name, shaping="complex", fontsdir=fonts_in(job.folder))
