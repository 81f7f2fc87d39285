"""The YouTube channel. Google's libraries are slow to import, so they load only when it is used."""

import asyncio
import importlib
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from studiobay.acts.publication import Publication
from studiobay.acts.tool import Context
from studiobay.base.model import Json
from studiobay.base.problems import Problem, Refusal, parse
from studiobay.video.channel import Channel
from studiobay.video.release import Listing, Release, Withdrawal
from studiobay_activities.channels.youtube.limits import limit_problems
from studiobay_activities.channels.youtube.options import YouTubeOptions

if TYPE_CHECKING:
    from studiobay_activities.channels.youtube.api import YouTube

_OTHERS_MAY_READ = 0o044


class YouTubeChannel(Channel):
    def __init__(self, options: Json, home: Path) -> None:
        self._options = parse(YouTubeOptions, options)
        self.credentials = home / Path(self._options.credentials).expanduser()

    def problems(self, listing: Listing) -> list[Problem]:
        return list(limit_problems(listing))

    async def probe(self) -> str:
        await _load_client()
        from studiobay_activities.channels.youtube.faults import OutOfQuota, Unavailable

        try:
            async with self._connect() as youtube:
                title = (await youtube.own_channel())["snippet"]["title"]
        except Unavailable as outage:
            raise Refusal(f"YouTube is unavailable ({outage}).", "Check this machine's network.") from None
        except OutOfQuota as quota:
            raise Refusal(f"YouTube's quota is used up until {quota.until:%Y-%m-%d %H:%M} UTC.") from None
        exposed = self.credentials.stat().st_mode & _OTHERS_MAY_READ
        return f"YouTube channel “{title}”" + (f"; others can read {self.credentials}" if exposed else "")

    async def publish(self, release: Release, ctx: Context) -> Publication:
        await _load_client()
        from studiobay_activities.channels.youtube.publishing import Publishing

        return await Publishing(release, ctx, self._options).run(self._connect)

    async def retract(self, publication: Publication, how: Withdrawal, ctx: Context) -> None:
        await _load_client()
        from studiobay_activities.channels.youtube.retracting import retract

        await retract(publication, how, ctx, self._connect, self._options)

    def _connect(self) -> AbstractAsyncContextManager["YouTube"]:
        from studiobay_activities.channels.youtube.api import YouTube

        return YouTube.connect(self.credentials, self._options.api_url)


async def _load_client() -> None:
    """In a thread, so that the worker's other activities go on meanwhile."""
    await asyncio.to_thread(importlib.import_module, "studiobay_activities.channels.youtube.api")
