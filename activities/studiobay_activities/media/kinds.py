"""Whether a file is a video, a still or sound, told from its header alone so that a plan can be checked quickly."""

import json
from pathlib import Path
from typing import Literal

from studiobay.video.clips import Asset
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.probe import confined

Kind = Literal["video", "still", "sound"]


def kind_of_asset(asset: Asset) -> Kind:
    return "video" if asset.is_video else "still" if asset.is_still else "sound"


def stated_kind(ffmpeg: Ffmpeg, file: Path) -> Kind | None:
    """None for a file that does not say. It blocks for a moment."""
    entries = "format=format_name:stream=codec_type,nb_frames:stream_disposition=attached_pic"
    header = json.loads(ffmpeg.probe_sync(["-show_entries", entries, "-of", "json", *confined(file)]) or "{}")
    streams = header.get("streams", [])
    pictures = [it for it in streams if it.get("codec_type") == "video" and not it["disposition"]["attached_pic"]]
    if any(it.get("nb_frames") != "1" for it in pictures) and not header["format"]["format_name"].endswith("_pipe"):
        return "video"
    return "sound" if any(it.get("codec_type") == "audio" for it in streams) else "still" if pictures else None
