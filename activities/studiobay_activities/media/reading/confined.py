"""The formats that ffmpeg may read a user's file as."""

from collections.abc import Mapping
from pathlib import Path

from studiobay_activities.media.ffmpeg import Argument

STILLS = ("png_pipe", "jpeg_pipe", "webp_pipe", "bmp_pipe", "tiff_pipe")
INDEXED = ("mov", "matroska")
STREAMED = ("mpegts", "flv")
ANIMATIONS = ("gif", "apng")
_OTHER_VIDEO = ("avi", "mpeg", "mpegvideo", "asf", "ogg", "mxf", "dv", "nut", "ivf", "yuv4mpegpipe")
_SOUND = ("mp3", "aac", "wav", "w64", "flac", "aiff", "caf", "ac3", "eac3", "amr", "wv", "au")

CONFINED = {
    "format_whitelist": ",".join((*STILLS, *INDEXED, *STREAMED, *ANIMATIONS, *_OTHER_VIDEO, *_SOUND)),
    "protocol_whitelist": "file",
}
"""Options for every input that is a user's. None of these formats can make ffmpeg open another file."""


def confined(file: Path, options: Mapping[str, str] = {}) -> list[Argument]:
    """The arguments that make a user's file an input."""
    return [*(part for name, value in {**CONFINED, **options}.items() for part in (f"-{name}", value)), "-i", file]
