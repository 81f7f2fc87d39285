"""The steps of cleaning. Each takes a cached file of samples, whose name says what is in it, and gives another."""

import asyncio
import json
from pathlib import Path

from studiobay.video.sound import Cleaning
from studiobay_activities.media.cleaning.hum import Hum, hum_in, without_hum
from studiobay_activities.media.cleaning.levelling import amplified, gains_for
from studiobay_activities.media.cleaning.noise import Denoiser
from studiobay_activities.media.cleaning.spectra import Spectra, resynthesised, stretches_of
from studiobay_activities.media.cleaning.stretches import write
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import levels, read_levels, write_levels


async def denoised(job: MediaJob, samples: Path, cleaning: Cleaning) -> Path:
    """Without the kinds of noise that `cleaning` names. The speech keeps its level."""
    hums = await hums_in(job, samples) if cleaning.hum else []
    if not (any(hums) or cleaning.hiss or cleaning.rumble):
        return samples

    async def make(to: Path) -> None:
        if not (cleaning.hiss or cleaning.rumble):
            await _write_without_hum(samples, hums, to)
            return
        if any(hums):
            # Hum has a pitch, so the pauses are found better once it has gone.
            await _write_without_hum(samples, hums, source := job.scratch())
            await write_levels(job, source, measured := job.scratch())
            table = read_levels(measured)
        else:
            source, table = samples, await levels(job, samples)
        denoiser = await asyncio.to_thread(Denoiser, source, table, hiss=cleaning.hiss, rumble=cleaning.rumble)
        await write(resynthesised(source, denoiser.spectra), to)
        if source != samples:
            source.unlink()

    return await job.cached(
        "samples/*.pcm", ["denoised", samples.name, cleaning.hiss, any(hums), cleaning.rumble], make
    )


async def levelled(job: MediaJob, samples: Path) -> Path:
    """With every speaker at `levelling.LOUDNESS`. Sound in which nobody speaks stays as it is."""

    async def make(to: Path) -> None:
        gains = await asyncio.to_thread(gains_for, await levels(job, samples))
        await write(amplified(samples, gains), to)

    return await job.cached("samples/*.pcm", ["levelled", samples.name], make)


async def hums_in(job: MediaJob, samples: Path) -> list[Hum]:
    """That of each stretch, since the mains drift and a fridge stops."""

    async def find(to: Path) -> None:
        to.write_text(json.dumps([await asyncio.to_thread(hum_in, samples, *it) for it in stretches_of(samples)]))

    found = json.loads((await job.cached("hum/*.json", samples.name, find)).read_text())
    return [{int(number): tone for number, tone in hum.items()} for hum in found]


async def _write_without_hum(samples: Path, hums: list[Hum], to: Path) -> None:
    # Hum that starts or stops within a stretch shows better in the one beside it.
    widened = (before | after | own for before, own, after in zip([{}, *hums], hums, [*hums[1:], {}], strict=False))
    by_stretch = dict(zip(stretches_of(samples), widened, strict=True))

    def spectra(first: int, last: int) -> Spectra:
        return without_hum(samples, first, last, list(by_stretch[first, last].values()))

    await write(resynthesised(samples, spectra), to)
