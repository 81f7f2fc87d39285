"""The tools that read other editors' files."""

from typing import Any

from studiobay.acts.tool import Tool
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.transfer.sources import Sources


def interchange_tools(sources: Sources, ffmpeg: Ffmpeg, cache: Cache) -> list[Tool[Any, Any]]:
    return []
