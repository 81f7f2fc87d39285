"""The filters that draw words and the logo on a picture."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence

from studiobay.base.media import BadMedia, MediaRef
from studiobay.video.style import Logo
from studiobay_activities.media.conversion import Stream
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Box
from studiobay_activities.media.lettering.ass_script import script
from studiobay_activities.media.lettering.design import Design
from studiobay_activities.media.lettering.font_file import own_faces
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.marks import LogoMark
from studiobay_activities.media.lettering.places import Places
from studiobay_activities.media.lettering.stacking import arranged
from studiobay_activities.media.lettering.typeface import fonts_in
from studiobay_activities.media.presets import Canvas

Still = Callable[[MediaRef, str, tuple[int, int]], Awaitable[Stream]]
"""Gives a picture file, by the user's name for it, as one frame with alpha that is fitted into that size."""


async def lettered(job: MediaJob, stream: Stream, words: Sequence[TextItem], canvas: Canvas, still: Still) -> Stream:
    if not words:
        return stream
    faces = await own_faces(job, canvas.look.typeface)
    marks = arranged(words, Design(Places.on(canvas), canvas.look, faces))
    logos = [mark for mark in marks if isinstance(mark, LogoMark)]
    # A watermark is beneath the words. Any other logo is on a panel.
    stream = await _with_logos(job, stream, [it for it in logos if it.item.style == "watermark"], canvas, still)
    if len(logos) < len(marks):
        file = job.scratch(".ass")
        file.write_text(script(marks, canvas), encoding="utf-8")
        stream = stream.filter("ass", file.name, shaping="complex", fontsdir=fonts_in(job.folder))
    return await _with_logos(job, stream, [it for it in logos if it.item.style != "watermark"], canvas, still)


async def _with_logos(job: MediaJob, stream: Stream, marks: Sequence[LogoMark], canvas: Canvas, still: Still) -> Stream:
    times: dict[Box, list[str]] = defaultdict(list)
    for mark in marks:
        left, top, width, height = (max(2, round(edge / 2) * 2) for edge in mark.area)
        times[left, top, width, height].append(f"between(n,{mark.item.start},{mark.item.end - 1})")
    for box, shown in times.items():
        assert canvas.look.logo
        picture = await _logo(job, canvas.look.logo, box, still)
        stream = stream.overlay(picture, x=box[0], y=box[1], enable="+".join(shown))
    return stream


async def _logo(job: MediaJob, logo: Logo, box: Box, still: Still) -> Stream:
    try:
        await job.original(logo.media)
    except BadMedia as bad:
        raise bad.called(f"the logo {logo.name}", "Restore it from a backup, or run `set_style` with it.") from None
    return await still(logo.media, logo.name, box[2:])
