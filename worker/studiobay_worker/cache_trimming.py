"""With media in S3, each host keeps copies of what it has used. `studiobay gc` reaches only one host, so each trims
its own."""

import asyncio
from datetime import UTC, datetime, timedelta

import structlog

from studiobay_activities.media.cache import Cache
from studiobay_activities.services import Services

_EVERY_S = 3600
_MAY_BE_IN_USE = timedelta(days=1)
"""The longest that one attempt at a step may take by default."""


async def keep_trimming(services: Services) -> None:
    own = Cache(services.cache.root)
    while True:
        try:
            await own.trim(services.cache_bytes, older_than=datetime.now(UTC) - _MAY_BE_IN_USE, dry_run=False)
        except OSError as error:
            structlog.get_logger().warning("the cache was not trimmed", reason=str(error))
        await asyncio.sleep(_EVERY_S)
