"""One frame as a JPEG."""

from collections.abc import Mapping
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay_activities.media.picture import Painter
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.storyboard import Chunk
from studiobay_activities.media.workshop import Workshop

LARGEST_BYTES = 2_000_000
"""YouTube's limit for a thumbnail."""

_QUALITIES = (2, 6, 15, 31)


async def jpeg(shop: Workshop, frame: Chunk, canvas: Canvas, names: Mapping[MediaRef, str]) -> Path:
    """The best that is under `LARGEST_BYTES`."""
    painter, file = Painter(shop, canvas, names), shop.scratch(".jpg")
    # JPEG has one matrix and one range, whatever its tags say.
    as_jpeg = {"in_color_matrix": "bt709", "out_color_matrix": "bt601", "out_range": "pc"}
    picture = (await painter.paint(frame)).filter("scale", **as_jpeg).filter("format", "yuvj420p")
    for quality in _QUALITIES:
        output = picture.output(file.name, update=1, bitexact=None, **{"frames:v": 1, "q:v": quality})
        await shop.ffmpeg.run(["-copyts", *output.get_args()], about=painter.about(frame), cwd=shop.folder)
        if file.stat().st_size < LARGEST_BYTES:
            break
    return file
