"""What cleaning did to a recording, measured on the samples before and after."""

import asyncio
import math
from statistics import median

import numpy as np

from studiobay.video.clips import Asset
from studiobay.video.sound import Cleaning
from studiobay.video.take_sound import TakeSound
from studiobay_activities.media.cleaning.assets import cleaned, without_noise
from studiobay_activities.media.cleaning.pauses import pauses
from studiobay_activities.media.cleaning.steps import hums_in
from studiobay_activities.media.cleaning.turns import spoken, turns_in
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import BLOCKS_PER_SECOND, ENERGY, Floats, energy_of, levels, loudness
from studiobay_activities.media.reading.decode import samples
from studiobay_activities.media.sliding import lowest
from studiobay_activities.media.takes.mixing import take_in

_CLEAR_OF_WORDS = BLOCKS_PER_SECOND // 5
_FAINTEST_DB = -90


async def findings(
    job: MediaJob, asset: Asset, name: str, track: int | None, cleaning: Cleaning
) -> dict[str, float] | None:
    """Cleans it, and gives those of `CleanedRecording`'s figures that can be measured. None if nobody speaks."""
    before = await levels(job, recorded := await samples(job, asset.media, name, track))
    quieter = await levels(job, await without_noise(job, asset.media, name, track, cleaning))
    after = await levels(job, await cleaned(job, asset.media, name, track, cleaning))
    figures = await asyncio.to_thread(_compared, before, quieter, after)
    if figures and (take := await take_in(job, asset.media, name)):
        # Its microphones are evened out along with their noise, so `quieter` no longer shows how far apart they were.
        figures["level_range_before_db"] = max(figures["level_range_before_db"], _between_speakers(take, before))
    hums = await hums_in(job, recorded) if cleaning.hum else []
    if figures and (mains := [tone / number for hum in hums for number, tone in hum.items()]):
        figures["hum_hz"] = median(mains)
    return figures and {name: round(value, 1) for name, value in figures.items()}


def _between_speakers(take: TakeSound, table: Floats) -> float:
    step, energy = 1000 // BLOCKS_PER_SECOND, table[:, ENERGY]
    each = (np.concatenate([energy[start // step : end // step] for start, end in own]) for own in take.turns.values())
    heard = [level for level in map(loudness, each) if level is not None]
    return max(heard, default=0) - min(heard, default=0)


def _compared(before: Floats, quieter: Floats, after: Floats) -> dict[str, float] | None:
    """Pauses and turns are found where that is easiest: without the noise, and before the levels are changed."""
    paused = pauses(quieter)
    if not (turns := turns_in(quieter, paused)):
        return None
    words, clear = spoken(quieter, paused), lowest(paused.astype(np.float32), _CLEAR_OF_WORDS) > 0
    clear &= before[:, ENERGY] > 0
    figures = {}
    for when, energy, voices in (("before", before, quieter), ("after", after, after)):
        speech = voices[:, ENERGY] * words
        each = (loudness(speech[turn.start : turn.end]) for turn in turns if not turn.is_music)
        heard = [level for level in each if level is not None]
        figures[f"level_range_{when}_db"] = max(heard, default=0) - min(heard, default=0)
        if clear.any() and (whole := loudness(speech)) is not None:
            share = float(energy[clear, ENERGY].mean(dtype=np.float64)) / energy_of(whole)
            figures[f"noise_{when}_db"] = max(_FAINTEST_DB, 10 * math.log10(share or 1e-30))
    return figures
