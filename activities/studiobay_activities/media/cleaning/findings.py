"""What cleaning did to a recording, measured on the samples before and after."""

import asyncio
import math
from pathlib import Path
from statistics import median

import numpy as np

from studiobay.video.sound import Cleaning
from studiobay_activities.media.cleaning.pauses import pauses
from studiobay_activities.media.cleaning.steps import cleaned, denoised, hums_in
from studiobay_activities.media.cleaning.turns import spoken, turns_in
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import BLOCKS_PER_SECOND, ENERGY, Floats, energy_of, levels, loudness
from studiobay_activities.media.sliding import lowest

_CLEAR_OF_WORDS = BLOCKS_PER_SECOND // 5
_FAINTEST_DB = -90


async def findings(job: MediaJob, samples: Path, cleaning: Cleaning) -> dict[str, float] | None:
    """Cleans it, and gives those of `CleanedRecording`'s figures that can be measured. None if nobody speaks."""
    before, quieter = await levels(job, samples), await levels(job, await denoised(job, samples, cleaning))
    after = await levels(job, await cleaned(job, samples, cleaning))
    figures = await asyncio.to_thread(_compared, before, quieter, after)
    hums = await hums_in(job, samples) if cleaning.hum else []
    if figures and (mains := [tone / number for hum in hums for number, tone in hum.items()]):
        figures["hum_hz"] = median(mains)
    return figures and {name: round(value, 1) for name, value in figures.items()}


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
