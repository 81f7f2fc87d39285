"""Whether a recording's own frames may go into a render, and if not, why."""

import math
from dataclasses import replace
from fractions import Fraction

from studiobay.base.media import MediaRef
from studiobay_activities.media.copying.packet_index import PacketIndex, packet_index
from studiobay_activities.media.copying.trial import plays_across_joins
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.presets import Canvas, Encoding
from studiobay_activities.media.reading.footage import Footage

_MOST_BITS_A_PIXEL = 0.3
"""At 30 frames a second: 18.7 Mbit/s at 1080p. That takes in what phones record, and not what is meant for grading."""
_SAME_RATE = 0.0005


async def copyable(
    job: MediaJob, media: MediaRef, source: Footage, canvas: Canvas, encoding: Encoding
) -> PacketIndex | str:
    """Its index, or a clause that follows its name."""
    if unfit := _unfit(source, canvas):
        return unfit
    if not (index := await packet_index(job, source)):
        return "has damaged frames, or changes its encoder's settings part-way"
    if not index.buffering.references:
        return "has only keyframes"
    bit_rate = 8 * index.slice_bytes * canvas.rate / len(index.packets)
    # Frames that are closer together differ less.
    most = _MOST_BITS_A_PIXEL * canvas.width * canvas.height * math.sqrt(30 * canvas.rate)
    if bit_rate > most:
        return f"would swell the file, at {bit_rate / 1e6:.1f} Mbit/s (up to {most / 1e6:.1f} is copied)"
    if not await plays_across_joins(job, media, source, index, canvas, replace(encoding, buffering=index.buffering)):
        return "did not play across a join when that was tried"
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
    if video.is_transformed or video.pixel_shape != 1:
        return "is stored turned, stretched or uncropped"
    if video.interlaced:
        return "is interlaced"
    if abs(video.shown.rate / canvas.rate - 1) > _SAME_RATE:
        return f"has {_rate(video.shown.rate)} frames a second, not {_rate(canvas.rate)}"
    # A player that heeds another tag would change the colours at each join.
    is_bt709 = video.matrix == "bt709" and {video.primaries, video.transfer} <= {"bt709", "unknown"}
    if not is_bt709 or (video.pixels, video.range) != ("yuv420p", "tv"):
        return "has other colours than 8-bit 4:2:0 BT.709 in limited range"
    if source.is_encoded_again:
        return "has too few keyframes, or a format in which no frame can be reached quickly"
    return "is damaged" if source.is_damaged else None


def _rate(rate: Fraction) -> str:
    return f"{round(float(rate), 2):g}"
