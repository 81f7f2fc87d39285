"""A recording's sound, reduced to what it takes to line it up: the band of vowels, in mono.

Making it costs little more than decoding does. It has the clock of `samples`, but none of its mending.
"""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from studiobay.base.media import MediaRef
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import Floats
from studiobay_activities.media.reading.byte_ranges import copy_range
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.decode import samples
from studiobay_activities.media.reading.footage import footage
from studiobay_activities.media.reading.pcm import RAW
from studiobay_activities.media.reading.placing import pieces
from studiobay_activities.media.reading.stereo import with_listing
from studiobay_activities.media.sliding import averaged

RATE = 4000
FRAMES_PER_SECOND = 50

_FRAME = RATE // FRAMES_PER_SECOND
_SAMPLE_BYTES = 4
_FRAMES_A_READ = 2000
_BAND_EDGES = (150, 400, 750, 1200, 1900)
_RANGE = 1e-4
"""What has less than this share of a band's loud moments is taken for its background."""
_INAUDIBLE = 1e-10


@dataclass(frozen=True)
class Sketch:
    file: Path
    """Float samples at `RATE`."""
    bands: Floats
    """The mean square in each band, by band and frame."""

    @property
    def seconds(self) -> float:
        return float(self.bands.shape[1] / FRAMES_PER_SECOND)

    @cached_property
    def rise(self) -> Floats:
        """The logarithm of how far each band is above its background. It does not depend on gain or tone."""
        quiet, loud = np.quantile(self.bands[:, :: 1 + self.bands.shape[1] // 20_000], (0.2, 0.995), axis=1)
        background = np.maximum(2 * quiet, _RANGE * loud + _INAUDIBLE).astype(np.float32)
        return np.asarray(np.log1p(self.bands / background[:, None]))

    @cached_property
    def rhythm(self) -> Floats:
        """The syllables, without the slow swell of phrases, which any two talks have in common."""
        return np.stack([band - averaged(band, FRAMES_PER_SECOND // 4) for band in self.rise])

    @cached_property
    def activity(self) -> Floats:
        """The rise of all the bands together, which is about 0 in a pause."""
        rise = averaged(self.rise.mean(axis=0), 2)
        return np.asarray(rise - np.quantile(rise[:: 1 + len(rise) // 20_000], 0.1), np.float32)

    @property
    def is_silent(self) -> bool:
        return not (self.bands > _INAUDIBLE).any()

    def wave(self, start: int, count: int) -> Floats:
        """Silence stands for what lies outside it."""
        lead = min(max(0, -start), count)
        read = np.fromfile(self.file, "<f4", count - lead, offset=max(0, start) * _SAMPLE_BYTES)
        return np.pad(_finite(read), (lead, count - lead - len(read)))


async def sketch(job: MediaJob, ref: MediaRef, name: str) -> Sketch:
    """Its file lasts as long as the job."""
    source, file = await footage(job, ref, name), job.scratch()
    file.touch()
    if len(source.sounds) == 1 and (sound := source.sounds[0]).decodable and not sound.parts:
        decoded, frames = job.scratch(), job.scratch()
        output = ["-map", f"0:{sound.stream}", "-af", _reduced(sound.channels), *with_listing(decoded, frames)]
        read = confined(source.sound_source.file, source.sound_source.options)
        await job.ffmpeg.run(["-copyts", *read, *output], about=name, cwd=job.folder)
        await asyncio.to_thread(_place, decoded, frames, source.zero, file)
    elif any(sound.decodable for sound in source.sounds):
        await job.ffmpeg.run([*RAW, "-i", await samples(job, ref, name), "-af", _reduced(2), "-f", "f32le", file])
    return Sketch(file, await asyncio.to_thread(_bands, file))


def _reduced(channels: int) -> str:
    # Unequal shares, so that two sides of opposite polarity do not cancel.
    shares = "+".join(f"{1 if channel else 3}*c{channel}" for channel in range(channels))
    mix = f"aformat=fltp,pan=mono|c0<{shares}," if channels > 1 else ""
    return f"{mix}aresample={RATE}:filter_size=6,aformat=flt:{RATE}:mono"


def _place(decoded: Path, frames: Path, zero: float, to: Path) -> None:
    for piece in pieces(decoded, frames, _SAMPLE_BYTES, RATE, zero):
        first, end, at = (count * _SAMPLE_BYTES for count in piece)
        copy_range(decoded, first, end - first, to, at)
    decoded.unlink()


def _bands(file: Path) -> Floats:
    hertz, window = np.fft.rfftfreq(_FRAME, 1 / RATE), np.hanning(_FRAME + 2)[1:-1].astype(np.float32)
    in_band = np.searchsorted(_BAND_EDGES, hertz, side="right")[:, None] == np.arange(1, len(_BAND_EDGES))
    shares = (in_band.repeat(2, axis=0) * 2 / _FRAME / np.square(window).sum()).astype(np.float32)
    rows = [np.zeros((0, shares.shape[1]), np.float32)]
    with file.open("rb") as opened:
        while frames := len(wave := np.fromfile(opened, "<f4", _FRAMES_A_READ * _FRAME)) // _FRAME:
            spectra = np.fft.rfft(_finite(wave[: frames * _FRAME]).reshape(frames, _FRAME) * window).view(np.float32)
            rows.append(np.square(spectra, out=spectra) @ shares)
    return np.ascontiguousarray(np.concatenate(rows).T)


def _finite(wave: Floats) -> Floats:
    """A damaged float file may hold anything."""
    return wave if np.abs(wave).max(initial=0) < 1e3 else np.nan_to_num(wave).clip(-1e3, 1e3)
