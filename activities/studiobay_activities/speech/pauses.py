"""The pauses between words: the same silences that `silence_cut` finds, down to far shorter ones."""

import asyncio
from fractions import Fraction

from studiobay.video.clips import Asset
from studiobay.video.edits import Span
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.decode import speech_samples

_SHORTEST = Fraction(1, 10)


async def pauses_in(job: MediaJob, asset: Asset, name: str, track: int | None = None) -> list[Span]:
    # Imported here because they bring NumPy, which most commands never need.
    from studiobay_activities.media.levels import levels
    from studiobay_activities.media.silence import silent_spans

    table = await levels(job, await speech_samples(job, asset.media, name, track))
    return await asyncio.to_thread(silent_spans, table, asset.seconds, _SHORTEST)
