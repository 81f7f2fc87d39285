"""The timecode at which a recording starts."""

import json
import math
import re
from fractions import Fraction

from studiobay.video.clips import Asset
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.footage import original

_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)[:;.](\d{2,3})")


async def start_timecode(job: MediaJob, asset: Asset, name: str) -> Fraction | None:
    """In seconds, as a clock reads it: 01:00:00:00 is 3600 at any rate, drop-frame or not."""
    file = await original(job, asset.media, name)
    entries = "format_tags:stream=sample_rate:stream_tags"
    printed, _ = await job.ffmpeg.probe(["-show_entries", entries, "-of", "json", *confined(file)], about=name)
    header = json.loads(printed)
    parts = [*header["streams"], header["format"]]
    tags = {key.lower(): value for part in reversed(parts) for key, value in part.get("tags", {}).items()}
    if timecode := _TIMECODE.fullmatch(tags.get("timecode", "")):
        hours, minutes, seconds, frames = map(int, timecode.groups())
        rate = asset.picture and asset.picture.rate
        return hours * 3600 + minutes * 60 + seconds + (Fraction(frames, math.ceil(rate)) if rate else Fraction(0))
    # Broadcast WAV counts samples since midnight.
    sample_rate = next((int(part["sample_rate"]) for part in parts if "sample_rate" in part), 0)
    samples = tags.get("time_reference", "")
    return Fraction(int(samples), sample_rate) if sample_rate and samples.isdecimal() else None
