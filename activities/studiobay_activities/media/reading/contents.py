"""The streams of a file, as ffprobe lists them."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.frame_size import refuse_if_too_large, size_turned_down
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.reading import packets
from studiobay_activities.media.reading.endings import Ending

STATE_THEIR_LENGTH = ("mov", "matroska", "flv", "flac")
"""For the others, ffprobe shortens the length to fit the file."""

_ENDS_IN_MID_PACKET = ("partial file", "ended prematurely", "Packet corrupt")
_ROUNDING = 0.05


@dataclass(frozen=True)
class Contents:
    """Only streams that have packets count."""

    container: str
    stated_seconds: float
    picture: Json | None
    cover: int | None
    """The stream that is cover art, if there is no other picture."""
    sounds: list[Json]
    timings: dict[int, packets.Timing]
    ends_in_mid_packet: bool

    def ending(self, by_structure: Ending) -> Ending:
        """Once the packets have been heard too."""
        missing = self.stated_seconds - max(timing.end for timing in self.timings.values())
        if self.container == "flac":  # It states its samples, and not its bytes.
            return "cut off" if missing > 1 else "whole" if self.stated_seconds else "unfinished"
        if by_structure == "unstated":
            return "unfinished" if self.ends_in_mid_packet else "whole"
        # ffmpeg says that a Matroska file ends too soon even where it has every packet.
        has_packets = (
            missing < _ROUNDING if self.container == "matroska" else missing < 1 and not self.ends_in_mid_packet
        )
        if by_structure == "cut off" and self.container in STATE_THEIR_LENGTH and has_packets:
            return "whole"  # It lacks only an index or tags.
        return by_structure


async def contents_of(job: MediaJob, source: Sequence[Argument], name: str) -> Contents:
    listed = ("-v", "warning", "-show_entries", packets.ENTRIES, "-of", "csv=p=0", "-o", listing := job.scratch(".csv"))
    (printed, log), (_, packet_log) = await together(
        job.ffmpeg.probe(["-show_format", "-show_streams", "-of", "json", *source], about=name),
        job.ffmpeg.probe([*listed, *source], about=name),
    )
    header = json.loads(printed)
    pictures = [stream for stream in header["streams"] if stream.get("codec_type") == "video"]
    picture = next((stream for stream in pictures if not stream["disposition"]["attached_pic"]), None)
    cover = pictures[0]["index"] if pictures and not picture else None
    if picture:
        size = (picture["width"], picture["height"]) if picture.get("width") else size_turned_down(log)
        refuse_if_too_large(name, *size)
    timings = await asyncio.to_thread(packets.read_timings, listing, picture["index"] if picture else None)
    picture = picture if picture and picture["index"] in timings else None
    sounds = [one for one in header["streams"] if one.get("codec_type") == "audio" and one["index"] in timings]
    if not picture and not sounds:
        raise Refusal(f"{name} holds no picture and no sound.", "Check that it plays.")
    container, stated = header["format"]["format_name"].partition(",")[0], float(header["format"].get("duration", 0))
    in_mid_packet = any(sign in packet_log for sign in _ENDS_IN_MID_PACKET)
    return Contents(container, stated, picture, cover, sounds, timings, in_mid_packet)
