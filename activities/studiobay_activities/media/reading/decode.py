"""A recording's sound as plain samples, in which sample 0 is the asset's 0:00 and gaps are filled with silence."""

import asyncio
import json
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted
from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.byte_ranges import copy_range
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.edit_lists import Part
from studiobay_activities.media.reading.footage import Footage, footage
from studiobay_activities.media.reading.pcm import RAW, SAMPLE_BYTES, SAMPLE_RATE, raw_at
from studiobay_activities.media.reading.stereo import has_loudspeakers, to_stereo, with_listing


async def samples(job: MediaJob, ref: MediaRef, name: str, track: int | None = None) -> Path:
    """One whole track as `RAW`, or with None all of them mixed. A take has one, which is its members' mix."""
    return (await _heard(job, ref, name, track))[0]


async def at_speed(job: MediaJob, samples: Path, speed: Fraction) -> Path:
    """A cached file of samples, played at `speed` with its pitch kept."""

    async def stretch(to: Path) -> None:
        await job.ffmpeg.run([*RAW, "-i", samples, "-af", _tempo(speed), *RAW, to])

    return samples if speed == 1 else await job.cached("samples/*.pcm", [samples.name, speed], stretch)


async def sound_choices(job: MediaJob, ref: MediaRef, name: str, track: int | None = None) -> list[str]:
    """What was decided for the user in making those samples, each as a clause."""
    return (await _heard(job, ref, name, track))[1]


async def speech_samples(job: MediaJob, ref: MediaRef, name: str, track: int | None = None) -> Path:
    """For finding words and pauses in. A take's microphones are evened out, so no voice is buried in noise."""
    from studiobay_activities.media.takes.mixing import take_in, write_mix

    if not (take := await take_in(job, ref, name)) or len(take.turns) < 2:
        return await samples(job, ref, name, track)
    mix = partial(write_mix, job, take, lambda member: samples(job, member.media, member.asset), even=True)
    return await job.cached("samples/*.pcm", [ref.sha256, "even"], mix)


async def speech_wav(job: MediaJob, ref: MediaRef, name: str, track: int | None = None) -> Path:
    """The same as a 16 kHz mono WAV file, which is what speech recognisers take. It lasts as long as the job."""
    heard, wav = await speech_samples(job, ref, name, track), job.scratch(".wav")
    await job.ffmpeg.run([*RAW, "-i", heard, "-ar", 16_000, "-ac", 1, "-bitexact", wav])
    return wav


async def _heard(job: MediaJob, ref: MediaRef, name: str, track: int | None) -> tuple[Path, list[str]]:
    tracks = await _tracks(job, ref, name, track)

    async def decode(to: Path) -> list[str]:
        from studiobay_activities.media.reading.tracks import add_up
        from studiobay_activities.media.takes.mixing import playing, take_in, write_mix

        if take := await take_in(job, ref, name):
            await write_mix(job, take, lambda member: samples(job, member.media, member.asset), to)
            return [
                f"in {it.asset}, {one}" for it in playing(take) for one in await sound_choices(job, it.media, it.asset)
            ]
        files, choices = await _decoded(job, await footage(job, ref, name), tracks, SAMPLE_RATE)
        if len(files) == 1:
            files[0].replace(to)
        else:
            await asyncio.to_thread(add_up, files, to)
            _remove(files)
        return choices

    return await job.cached_with_report("samples/*.pcm", [ref.sha256, tracks], decode)


async def _tracks(job: MediaJob, ref: MediaRef, name: str, chosen: int | None) -> list[int]:
    """The number of that track, or of those that are left once the tracks that repeat others are taken away."""

    async def choose(to: Path) -> None:
        from studiobay_activities.media.reading.correlation import RATE
        from studiobay_activities.media.reading.tracks import distinct
        from studiobay_activities.media.takes.mixing import take_in

        if await take_in(job, ref, name):
            to.write_text("[1]")
            return
        source = await footage(job, ref, name)
        # A phone keeps its spatial sound beside the stereo, in a codec that ffmpeg has no decoder for.
        numbers = [number for number, sound in enumerate(source.sounds, 1) if sound.decodable]
        if len(numbers) > 1:
            files, _ = await _decoded(job, source, numbers, RATE)
            numbers = [numbers[index] for index in await asyncio.to_thread(distinct, files)]
            _remove(files)
        to.write_text(json.dumps(numbers or [1]))

    return [chosen] if chosen else json.loads((await job.cached("tracks/*.json", ref.sha256, choose)).read_text())


async def _decoded(job: MediaJob, source: Footage, tracks: list[int], rate: int) -> tuple[list[Path], list[str]]:
    """A scratch file of 16-bit stereo for each track, from one reading of the recording, and what was chosen."""
    from studiobay_activities.media.reading.placing import write_placed

    if max(tracks) > len(source.sounds):
        has = counted(len(source.sounds), "sound track")
        raise Refusal(f"{source.name} has {has}.", f"It cannot play track {max(tracks)}.")
    work = [(track, source.sounds[track - 1], job.scratch(), job.scratch()) for track in tracks]
    outputs: list[Argument] = []
    for track, sound, decoded, frames in work:
        if not sound.decodable:
            raise Refusal(
                f"Track {track} of {source.name} cannot be read: ffmpeg has no decoder for it.", "Choose another."
            )
        outputs += ["-map", f"0:{sound.stream}", "-af", to_stereo(sound, rate), *with_listing(decoded, frames)]
    read = confined(source.sound_source.file, source.sound_source.options)
    await job.ffmpeg.run(["-copyts", *read, *outputs], about=source.name, cwd=job.folder)
    files, choices = [], []
    for track, sound, decoded, frames in work:
        file = job.scratch(".pcm")
        chosen = await asyncio.to_thread(write_placed, decoded, frames, rate, 0 if sound.parts else source.zero, file)
        _remove([decoded, frames])
        files.append(await _edited(job, file, sound.parts, rate) if sound.parts else file)
        if sound.channels > 2 and not has_loudspeakers(sound):
            chosen.append(f"its {sound.channels} channels are not for loudspeakers, so it is heard in mono")
        choices += [f"on track {track}, {choice}" if len(source.sounds) > 1 else choice for choice in chosen]
    return files, choices


async def _edited(job: MediaJob, whole: Path, parts: Sequence[Part], rate: int) -> Path:
    (edited := job.scratch(".pcm")).touch()
    for part in parts:
        first, at, until = (round(time * rate) * SAMPLE_BYTES for time in (part.start, part.at, part.until))
        if part.speed == 1:
            await asyncio.to_thread(copy_range, whole, first, until - at, edited, at)
        elif part.speed:
            size = round((until - at) // SAMPLE_BYTES * part.speed) * SAMPLE_BYTES
            await asyncio.to_thread(copy_range, whole, first, size, piece := job.scratch())
            raw, played = raw_at(rate), job.scratch()
            await job.ffmpeg.run([*raw, "-i", piece, "-af", _tempo(part.speed), *raw, played])
            await asyncio.to_thread(copy_range, played, 0, until - at, edited, at)
            _remove([piece, played])
    whole.unlink()
    return edited


def _tempo(speed: Fraction | float) -> str:
    """Equal stages, since one `atempo` goes no slower than half and skips sound beyond double."""
    stages = 1
    while not 0.5 <= float(speed) ** (1 / stages) <= 2:
        stages += 1
    return ",".join([f"atempo={float(speed) ** (1 / stages):.12f}"] * stages)


def _remove(files: list[Path]) -> None:
    for file in files:
        file.unlink()
