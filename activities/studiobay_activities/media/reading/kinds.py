"""What a file's header alone says of it, so that a plan can be checked quickly. These block for a moment."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Literal

from studiobay.video.clips import Asset
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.signatures import head_of, is_moving_photo, is_photo

Kind = Literal["video", "still", "sound"]


def kind_of_asset(asset: Asset) -> Kind:
    return "video" if asset.is_video else "still" if asset.is_still else "sound"


def stated_kind(ffmpeg: Ffmpeg, file: Path) -> Kind | None:
    """None for a file that does not say."""
    if is_photo(head := head_of(file)):
        return "video" if is_moving_photo(head) else "still"
    entries = "stream=codec_type,nb_frames:stream_disposition=attached_pic"
    header = json.loads(ffmpeg.probe_sync(["-show_entries", entries, "-of", "json", *confined(file)]) or "{}")
    streams = header.get("streams", [])
    pictures = [it for it in streams if it.get("codec_type") == "video" and not it["disposition"]["attached_pic"]]
    if any(it.get("nb_frames") != "1" for it in pictures):
        return "video"
    return "sound" if any(it.get("codec_type") == "audio" for it in streams) else "still" if pictures else None


def stated_seconds(ffmpeg: Ffmpeg, file: Path) -> float:
    """0 for a file that does not say."""
    return _stated_seconds(ffmpeg, file, file.stat().st_mtime_ns)


@lru_cache(maxsize=1024)
def _stated_seconds(ffmpeg: Ffmpeg, file: Path, modified: int) -> float:
    try:
        return max(0, float(ffmpeg.probe_sync(["-show_entries", "format=duration", "-of", "csv=p=0", *confined(file)])))
    except ValueError:
        return 0
