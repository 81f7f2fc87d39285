"""Stretches of zeros where packets should be, as a download that reserved its room and then stopped leaves them."""

import asyncio
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.contents import Contents

_BLOCK = 16_384
_MOST_BLOCKS = 1000
_NEVER_BLANK = ("h264", "hevc", "av1", "vp8", "vp9", "aac", "mp3", "opus", "vorbis", "flac")
"""Codecs whose packets hold no long run of zeros. Raw ones and those of a fixed bit rate may."""
_PADDED = ("mov", "mxf")
"""Containers whose writers leave zeros between packets."""


async def first_blank(
    job: MediaJob, file: Path, source: Sequence[Argument], name: str, contents: Contents
) -> float | None:
    """Roughly the timestamp at which the first begins. One under 32 KB, or a thousandth of the file, may be missed."""
    streams = [*contents.sounds, *([contents.picture] if contents.picture else [])]
    dense = {stream["index"] for stream in streams if stream.get("codec_name") in _NEVER_BLANK}
    if not dense or not (blocks := await asyncio.to_thread(_blank_blocks, file)):
        return None
    entries, listing = "packet=stream_index,dts_time,size,pos", job.scratch(".csv")
    await job.ffmpeg.probe(["-show_entries", entries, "-of", "csv=p=0", "-o", listing, *source], about=name)
    return await asyncio.to_thread(_first_lost, listing, blocks, dense, padded=contents.container in _PADDED)


def _blank_blocks(file: Path) -> list[int]:
    """The middle of each that was looked at and holds only zeros."""
    size, blank, found = file.stat().st_size, bytes(_BLOCK), []
    with file.open("rb", buffering=0) as content:
        for at in range(0, size, max(_BLOCK, size // _MOST_BLOCKS)):
            content.seek(at)
            if content.read(_BLOCK) == blank:
                found.append(at + _BLOCK // 2)
    return found


def _first_lost(listing: Path, blocks: list[int], dense: set[int], *, padded: bool) -> float | None:
    # For each block, the last packet that starts before it.
    before: dict[int, tuple[int, int, int, float]] = {}
    with listing.open(errors="replace") as lines:
        for fields in (line.split(",")[:4] for line in lines):
            if len(fields) == 4 and fields[0].isdigit() and "N/A" not in "".join(fields):
                packet = (int(fields[3]), int(fields[2]), int(fields[0]), float(fields[1]))
                following = bisect_left(blocks, packet[0])
                before[following] = max(packet, before.get(following, packet))
    last = None
    for number, block in enumerate(blocks):
        if last := before.get(number, last):
            start, size, stream, time = last
            if stream in dense if block < start + size else not padded:
                return time
    return None
