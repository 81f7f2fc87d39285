"""Where each frame of an H.264 recording lies in its file, and when it is shown."""

import asyncio
from array import array
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.mp4 import h264
from studiobay_activities.media.mp4.bits import Malformed
from studiobay_activities.media.mp4.h264 import ParameterSets
from studiobay_activities.media.mp4.joined_stream import MOST_SETS
from studiobay_activities.media.mp4.picture_track import Frames
from studiobay_activities.media.mp4.stored import StoredTrack, read_packets
from studiobay_activities.media.presets import Buffering
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.footage import Footage

_PACKET = np.dtype([("offset", "<i8"), ("size", "<i4"), ("time", "<f8"), ("is_idr", "?"), ("is_keyframe", "?")])
"""`time` is NaN for one that an edit list hides. A keyframe that is not an IDR frame begins an open group."""

_MATROSKA = b"\x1a\x45\xdf\xa3"
_BLOCK_HEADER = 4
"""ffprobe gives the place of a Matroska block, which has its track, time and flags before the frame."""


@dataclass(frozen=True, eq=False)
class PacketIndex:
    file: Path
    packets: NDArray[Any]
    """In the order of decoding."""
    sets: ParameterSets
    slice_bytes: int
    """Without the padding of a constant bit rate."""

    @cached_property
    def buffering(self) -> Buffering:
        [references] = {it.references for it in self.sets.sequences.values()}
        return Buffering(references, reorders=bool((np.diff(self.packets["time"]) < 0).any()))

    @cached_property
    def group_edges(self) -> NDArray[np.int64]:
        """The first packet of each, and the end. What comes before the first IDR frame is a group too."""
        return np.union1d([0, len(self.packets)], np.flatnonzero(self.packets["is_idr"]))

    @cached_property
    def group_times(self) -> NDArray[np.float64]:
        """When each begins to be shown, and then the time of the last frame."""
        times = self.packets["time"]
        starts = np.append(np.fmin.reduceat(times, self.group_edges[:-1]), np.fmax.reduce(times))
        return np.maximum.accumulate(np.nan_to_num(starts, nan=-np.inf))

    def frames(self, first: int, count: int) -> Frames:
        run = self.packets[first : first + count]
        return Frames(self.file, self.sets, run["offset"], run["size"], run["time"], run["is_idr"], is_copied=True)


async def packet_index(job: MediaJob, source: Footage) -> PacketIndex | None:
    """None unless every packet is well formed, and one list of parameter sets serves them all."""
    assert source.video
    file, stream = source.video_source.file, source.video.stream
    read = confined(file, source.video_source.options)

    async def write(to: Path) -> Json | None:
        listing, header = job.scratch(".csv"), job.scratch(".mp4")
        listed = (
            "-select_streams",
            stream,
            "-show_entries",
            "packet=pts_time,size,pos,flags:packet_side_data=side_data_type",
        )
        to.touch()
        try:
            await together(
                job.ffmpeg.probe([*listed, "-of", "csv=p=0", "-o", listing, *read], about=source.name),
                job.ffmpeg.run([*read, "-map", f"0:{stream}", "-c", "copy", "-frames:v", 1, header], about=source.name),
            )
            return await asyncio.to_thread(_write_index, file, listing, StoredTrack.of(header).entry, to)
        except (Refusal, ValueError, KeyError):  # Encoding it will say what is wrong, if anything is.
            return None

    packets, found = await job.cached_with_report("packets/*.bin", file.name, write)
    if found is None:
        return None
    sets = ParameterSets(tuple(map(bytes.fromhex, found["sets"])))
    return PacketIndex(file, np.fromfile(packets, _PACKET), sets, found["slice_bytes"])


def _write_index(file: Path, listing: Path, entry: bytes, to: Path) -> Json:
    packets = _listed(listing)
    with file.open("rb") as opened:
        packets["offset"] += _BLOCK_HEADER * (opened.read(4) == _MATROSKA)
    sets, slice_bytes, idr_frames = ParameterSets.in_entry(entry), 0, []
    for number, packet in enumerate(read_packets(file, packets["offset"], packets["size"])):
        kinds = set()
        for unit in h264.nal_units(packet):
            if (kind := h264.kind_of(unit)) in (h264.SLICE, h264.IDR_SLICE):
                kinds.add(kind)
                slice_bytes += len(unit)
            elif kind in (h264.SPS, h264.PPS) and unit not in sets.units:
                sets = sets.plus([unit])
        if len(kinds) != 1 or len(sets.units) > 2 * MOST_SETS:
            raise Malformed
        idr_frames += [number] * (h264.IDR_SLICE in kinds)
    if len({it.references for it in sets.sequences.values()}) > 1:
        raise Malformed
    packets["is_idr"][idr_frames] = True
    packets.tofile(to)
    return {"sets": [unit.hex() for unit in sets.units], "slice_bytes": slice_bytes}


def _listed(listing: Path) -> NDArray[Any]:
    offsets, sizes, times, keyframes = array("q"), array("i"), array("d"), array("b")
    with listing.open(errors="replace") as lines:
        for line in lines:
            if "New Extradata" in line:
                raise Malformed
            if len(fields := line.split(",")) >= 4:
                time, size, offset, flags = fields[:4]
                offsets.append(int(offset))
                sizes.append(int(size))
                times.append(np.nan if "D" in flags else float(time))
                keyframes.append(flags.startswith("K"))
    packets = np.zeros(len(offsets), _PACKET)
    packets["offset"], packets["size"], packets["time"], packets["is_keyframe"] = offsets, sizes, times, keyframes
    return packets
