"""The base of the tools that run ffmpeg."""

from contextlib import AbstractContextManager
from typing import TypeVar

from studiobay.acts.tool import Context, Tool
from studiobay.base.model import Input
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.workshop import Workshop, workshop

A = TypeVar("A", bound=Input)


class MediaTool(Tool[A]):
    heavy = True

    def __init__(self, ffmpeg: Ffmpeg, cache: Cache) -> None:
        self._ffmpeg = ffmpeg
        self._cache = cache

    def workshop(self, ctx: Context) -> AbstractContextManager[Workshop]:
        return workshop(self._ffmpeg, self._cache, ctx.media)
