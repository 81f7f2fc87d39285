"""The timecode at which a recording starts, and what else another editor must be told of its file."""

import json
import math
from fractions import Fraction

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset, Original
from studiobay.video.timecode import Timecode, can_drop
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.footage import original


async def start_timecode(job: MediaJob, asset: Asset, name: str) -> Fraction | None:
    """In seconds, as a clock reads it: 01:00:00:00 is 3600 at any rate, drop-frame or not."""
    streams, tags = await _header(job, asset, name)
    if timecode := Timecode.parse(tags.get("timecode", "")):
        hours, minutes, seconds, frames, _ = timecode
        rate = asset.picture and asset.picture.rate
        return hours * 3600 + minutes * 60 + seconds + (Fraction(frames, math.ceil(rate)) if rate else Fraction(0))
    return _since_midnight(streams, tags)


async def original_of(job: MediaJob, asset: Asset, name: str) -> Original:
    """All but its path. A file whose header cannot be read as it is, as after a crash, has no timecode."""
    try:
        streams, tags = ([], {}) if asset.is_still else await _header(job, asset, name)
    except Refusal:
        return Original()
    sound = next((stream for stream in streams if "sample_rate" in stream), {})
    found = Original(channels=sound.get("channels") or 2, sample_rate=int(sound.get("sample_rate", 0)) or 48000)
    if (rate := asset.picture and asset.picture.nominal_rate) and (
        timecode := Timecode.parse(tags.get("timecode", ""))
    ):
        return found.but(start=timecode.frame(rate) / rate, drop_frame=timecode.drop and can_drop(rate))
    return found.but(start=_since_midnight(streams, tags) or 0)


async def _header(job: MediaJob, asset: Asset, name: str) -> tuple[list[Json], dict[str, str]]:
    """Its streams, and the tags of them all and of the file."""
    file = await original(job, asset.media, name)
    entries = "format_tags:stream=sample_rate,channels:stream_tags"
    printed, _ = await job.ffmpeg.probe(["-show_entries", entries, "-of", "json", *confined(file)], about=name)
    header = json.loads(printed)
    parts = reversed([*header["streams"], header["format"]])
    return header["streams"], {key.lower(): value for part in parts for key, value in part.get("tags", {}).items()}


def _since_midnight(streams: list[Json], tags: dict[str, str]) -> Fraction | None:
    """Broadcast WAV counts samples."""
    sample_rate = next((int(stream["sample_rate"]) for stream in streams if "sample_rate" in stream), 0)
    samples = tags.get("time_reference", "")
    return Fraction(int(samples), sample_rate) if sample_rate and samples.isdecimal() else None
