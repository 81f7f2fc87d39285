"""The tracks that a mix is made from. A mix is planned from their levels and notes, with no look at their samples."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.base.model import Model
from studiobay_activities.media.audio_layout import Track
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import ENERGY, LevelTable, level_table, loudness_of
from studiobay_activities.media.reading.decode import at_speed, samples, sound_choices
from studiobay_activities.media.reading.pcm import SAMPLE_BYTES
from studiobay_activities.media.silence import has_speech


class Notes(Model):
    file: str
    """The name of its cached samples, which says what is in them."""
    length: int
    loudness: float | None
    has_speech: bool
    choices: tuple[str, ...]


@dataclass(frozen=True)
class SoundSource:
    track: Track
    name: str
    notes: Notes
    levels: LevelTable

    async def samples(self, job: MediaJob, spans: Iterable[tuple[int, int]] | None = None) -> Path:
        """With `spans`, only those samples may be read, since only they are checked for damage."""
        if spans is not None:
            ranges = [(start * SAMPLE_BYTES, end * SAMPLE_BYTES) for start, end in spans]
            if await job.cache.take_ranges(f"samples/{self.notes.file}", file := job.scratch(), ranges):
                return file
        return await _samples(job, self.track, self.name)


async def sound_sources(
    job: MediaJob, tracks: Iterable[Track], names: Mapping[MediaRef, str]
) -> dict[Track, SoundSource]:
    """In the order of `tracks`."""
    wanted = dict.fromkeys(tracks)
    sources: dict[Track, SoundSource] = {}

    async def load(track: Track) -> None:
        sources[track] = await _source(job, track, names[track.media])

    await job.each(load, wanted)
    return {track: sources[track] for track in wanted}


async def _source(job: MediaJob, track: Track, name: str) -> SoundSource:
    async def load() -> Path:
        return await _samples(job, track, name)

    async def write_notes(to: Path) -> None:
        file = await load()
        levels = await level_table(job, file.name, load)
        notes = Notes(
            file=file.name,
            length=file.stat().st_size // SAMPLE_BYTES,
            loudness=await asyncio.to_thread(loudness_of, (rows[:, ENERGY] for rows in levels.stretches())),
            has_speech=await asyncio.to_thread(any, map(has_speech, levels.stretches())),
            choices=tuple(await sound_choices(job, track.media, name, track.number)),
        )
        to.write_text(notes.model_dump_json())

    notes = Notes.model_validate_json((await job.cached("notes/*.json", track, write_notes, shared=True)).read_text())
    return SoundSource(track, name, notes, await level_table(job, notes.file, load))


async def _samples(job: MediaJob, track: Track, name: str) -> Path:
    from studiobay_activities.media.cleaning.assets import cleaned

    source = (job, track.media, name, track.number)
    file = await (cleaned(*source, track.cleaning) if track.cleaning else samples(*source))
    return await at_speed(job, file, track.speed)
