"""Whether a recording's own frames may go into a render, and if not, why."""

import math
from fractions import Fraction

from studiobay_activities.media.copying.packet_index import PacketIndex, packet_index
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.reading.footage import Footage

_MOST_BITS_A_PIXEL = 0.3
"""At 30 frames a second: 18.7 Mbit/s at 1080p. That takes in what phones record, and not what is meant for grading."""
_SAME_RATE = 0.0009
"""A phone's 30.02 counts as 30, and 29.97 does not."""


async def copyable(job: MediaJob, source: Footage, canvas: Canvas) -> PacketIndex | str:
    """Its index, or a clause that follows its name."""
    if unfit := _unfit(source, canvas):
        return unfit
    if not (index := await packet_index(job, source)):
        return "has damaged frames, or changes its encoder's settings part-way"
    if not all(it.is_common for it in index.sets.sequences.values()):
        return "is in a profile or at a level of H.264 that not every player takes"
    if not index.buffering.references:
        return "has only keyframes"
    bit_rate = 8 * index.slice_bytes * canvas.rate / len(index.packets)
    # Frames that are closer together differ less.
    most = _MOST_BITS_A_PIXEL * canvas.width * canvas.height * math.sqrt(30 * canvas.rate)
    if bit_rate > most:
        return f"would swell the file, at {bit_rate / 1e6:.1f} Mbit/s (up to {most / 1e6:.1f} is copied)"
    return index


def _unfit(source: Footage, canvas: Canvas) -> str | None:
    video = source.video
    assert video and video.shown.rate
    if video.codec != "h264":
        return f"is {video.codec.upper()}, not H.264"
    if len(source.sizes) > 1:
        return "changes its size part-way"
    if (video.shown.width, video.shown.height) != (canvas.width, canvas.height):
        return f"is {video.shown.width}×{video.shown.height}, not {canvas.width}×{canvas.height}"
    if video.is_transformed:
        return "is stored rotated, mirrored or uncropped"
    if video.pixel_shape != 1:
        return "has pixels that are not square"
    if video.interlaced:
        return "is interlaced"
    if abs(video.shown.rate / canvas.rate - 1) > _SAME_RATE:
        return f"has {_rate(video.shown.rate)} frames a second, not {_rate(canvas.rate)}"
    if video.range != "tv":
        return "is in full range"
    if video.pixels != "yuv420p":
        return f"is {video.pixels}, not 8-bit 4:2:0"
    # A player that heeds another tag would change the colours at each join.
    for trait, tag in (("matrix", video.matrix), ("primaries", video.primaries), ("transfer", video.transfer)):
        if tag not in ("bt709", "unknown"):
            return f"has the colour {trait} {tag}, not bt709"
    if source.is_encoded_again:
        return "has too few keyframes, or a format in which no frame can be reached quickly"
    return "is damaged" if source.is_damaged else None


def _rate(rate: Fraction) -> str:
    return f"{round(float(rate), 2):g}"
