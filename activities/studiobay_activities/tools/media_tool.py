"""The base of the tools that run ffmpeg."""

from contextlib import AbstractContextManager

from studiobay.acts.tool import A, SubtaskContext, V
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob, media_job
from studiobay_activities.tools.built_in import BuiltInTool


class MediaTool(BuiltInTool[A, V]):
    heavy = True

    def __init__(self, ffmpeg: Ffmpeg, cache: Cache) -> None:
        self._ffmpeg = ffmpeg
        self._cache = cache

    def media_job(self, ctx: SubtaskContext) -> AbstractContextManager[MediaJob]:
        return media_job(self._ffmpeg, self._cache, ctx.media)
