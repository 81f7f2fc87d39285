"""The filters that turn a source's frames into BT.709 frames of one size.

A source's size and pixel format may change at any frame. Only `scale` and `pad` can follow that, so they come first.
"""

from fractions import Fraction
from pathlib import Path
from typing import Any

from studiobay.video.clips import Fit
from studiobay_activities.media.presets import scaled_size
from studiobay_activities.media.reading.fitting import pad_to, scale_into
from studiobay_activities.media.reading.streams import Video

Stream = Any
"""ffmpeg-python has no types."""

_BT709 = {"out_color_matrix": "bt709", "out_range": "tv"}


def in_frame(stream: Stream, video: Video, size: tuple[int, int], fit: Fit, opaque: bool, table: Path | None) -> Stream:
    """If `opaque`, what is transparent is black. `table` converts the colours, where a matrix cannot."""
    room = scaled_size(video.shown.width, video.shown.height, size, fit) if fit == "crop" else size
    clear = is_clear(video, opaque=opaque)
    pixels, bars = ("yuva420p", "black@0") if clear else ("yuv420p", "black")
    if video.matrix and not video.transparent and not table:
        stream = stream.filter("scale", **scale_into(room), **video.colours, **_BT709).filter("format", pixels)
        stream = stream.filter("pad", **pad_to(room, bars))
    else:
        stream = _in_rgb(stream, video, room, ("gbrap" if clear else "gbrp") + ("12le" if table else ""))
        stream = stream.filter("pad", **pad_to(room, bars))
        stream = in_bt709(stream.filter("lut3d", table.name) if table else stream, pixels)
    return stream if room == size else stream.filter("crop", *size)


def is_clear(video: Video, *, opaque: bool) -> bool:
    """Whether its frames get alpha. A video that is laid over the whole frame hides what is under its bars too."""
    return not opaque and (video.transparent or video.shown.rate is None)


def counted(stream: Stream, rate: Fraction, held_for: int = 0) -> Stream:
    """With a frame's number as its time. A single frame may be held for a number of them."""
    stream = stream.filter("loop", loop=held_for - 1, size=1) if held_for else stream
    return stream.filter("settb", 1 / rate).filter("setpts", "N")


def deinterlaced(stream: Stream, video: Video) -> Stream:
    """A frame for each field."""
    return _steady(stream, video, None, interl=-1).filter("bwdif", mode="send_field", deint="interlaced")


def in_bt709(rgb: Stream, pixels: str) -> Stream:
    return rgb.filter("scale", **_BT709).filter("format", pixels)


def tagged(picture: Stream) -> Stream:
    """Chunks can be joined only if their headers are equal, whatever their sources said of themselves."""
    tags = {"range": "tv", "colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709"}
    return picture.filter("setsar", 1).filter("setparams", field_mode="prog", **tags).filter("sidedata", "delete")


def _in_rgb(stream: Stream, video: Video, room: tuple[int, int], planes: str) -> Stream:
    if video.transparent:
        # A clear pixel has a colour too, which scaling would smear into its neighbours.
        stream = _steady(stream, video, "gbrap", **video.colours).filter("premultiply", inplace=1)
        stream = stream.filter("scale", **scale_into(room)).filter("format", planes)
        return stream.filter("unpremultiply", inplace=1) if planes.startswith("gbrap") else stream
    if not video.matrix:
        # Only a conversion by itself is exact for a palette, or for fewer than 8 bits.
        stream = stream.filter("scale", eval="frame").filter("format", "rgb24|rgb48le")
    return stream.filter("scale", **scale_into(room), **video.colours).filter("format", planes)


def _steady(stream: Stream, video: Video, pixels: str | None, **options: object) -> Stream:
    """At the source's usual size, for a filter that needs every frame alike."""
    size, shape = video.stored if pixels else video.even_size, video.pixel_shape
    stream = stream.filter("scale", **scale_into(size, shape), **options)
    stream = stream.filter("format", pixels) if pixels else stream
    padded = stream.filter("pad", **pad_to(size, "black@0" if video.transparent else "black"))
    return padded.filter("setsar", shape, max=100_000)
