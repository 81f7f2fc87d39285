"""The tools that say what is seen of a source's frame."""

from typing import Any

from studiobay.acts.tool import Tool
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.tools.listed_regions import ReadRegions, RemoveBlur, RemoveZoom
from studiobay_activities.tools.reframe import ReframeClips
from studiobay_activities.tools.regions import AddBlur, AddZoom


def picture_tools(ffmpeg: Ffmpeg, cache: Cache) -> list[Tool[Any, Any]]:
    return [AddBlur(ffmpeg, cache), RemoveBlur(), AddZoom(), RemoveZoom(), ReadRegions(), ReframeClips(ffmpeg, cache)]
