"""Hourly clearing up, since `studiobay gc` reaches only one host, and someone who only uses the editor never runs it.

Previews, uploads that were given up and a host's copies of media in S3 all grow with no render asked for.
"""

import asyncio
from datetime import UTC, datetime, timedelta

import structlog

from studiobay_activities.media.cache import Cache
from studiobay_activities.projects.garbage import LEFTOVERS_STAY
from studiobay_worker.settings import Settings
from studiobay_worker.storage import open_media

_EVERY_S = 3600
_MAY_BE_IN_USE = timedelta(days=1)
"""The longest that one attempt at a step may take by default."""


async def keep_clearing_up(settings: Settings) -> None:
    own_cache, media = Cache(settings.home / "cache"), open_media(settings)
    while True:
        now = datetime.now(UTC)
        try:
            await own_cache.trim(round(settings.cache_gb * 1e9), older_than=now - _MAY_BE_IN_USE, dry_run=False)
            await media.sweep(older_than=now - LEFTOVERS_STAY)
        except Exception as error:  # The disk's or the bucket's, and the next hour may do better.
            structlog.get_logger().warning("the cache or abandoned uploads were not cleared", reason=str(error))
        await asyncio.sleep(_EVERY_S)
