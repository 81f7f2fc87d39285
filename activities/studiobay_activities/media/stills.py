"""One frame as a JPEG."""

from collections.abc import Mapping
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay_activities.media.boxes import Size
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Canvas

LARGEST_BYTES = 2_000_000
"""YouTube's limit for a thumbnail."""

_LOWER_QUALITIES = (6, 15, 31)


async def jpeg(
    job: MediaJob,
    frame: Chunk,
    canvas: Canvas,
    names: Mapping[MediaRef, str],
    size: Size | None = None,
    quality: int = 2,
) -> Path:
    """At the canvas's size unless one is given, and at that `-q:v` unless it would be over `LARGEST_BYTES`."""
    graphs, file = GraphBuilder(job, canvas, names), job.scratch(".jpg")
    # JPEG has one matrix and one range, whatever its tags say.
    as_jpeg = {"in_color_matrix": "bt709", "out_color_matrix": "bt601", "out_range": "pc"}
    async with graphs.graph(frame) as drawn:
        picture = drawn.filter("scale", *size or (), **as_jpeg).filter("format", "yuvj420p")
        for tried in (quality, *_LOWER_QUALITIES):
            output = picture.output(file.name, update=1, bitexact=None, **{"frames:v": 1, "q:v": tried})
            await job.ffmpeg.run(["-copyts", *output.get_args()], about=graphs.about(frame), cwd=job.folder)
            if file.stat().st_size < LARGEST_BYTES:
                break
    return file
