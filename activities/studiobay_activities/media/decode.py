"""A recording's sound as plain samples, in which sample 0 is the asset's 0:00 and gaps are filled with silence."""

import asyncio
import json
from fractions import Fraction
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted
from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.probe import Footage, confined, footage

SAMPLE_RATE = 48_000
RAW = ("-f", "s16le", "-ar", str(SAMPLE_RATE), "-ac", "2")
"""The form of all sound between decoding and encoding."""

SAMPLE_BYTES = 4


async def samples(
    job: MediaJob, ref: MediaRef, name: str, track: int | None = None, speed: Fraction = Fraction(1)
) -> Path:
    """One whole track as `RAW`, or with None all of them mixed, played at `speed` with its pitch kept."""
    tracks = [track] if track else await _distinct_tracks(job, ref, name)

    async def decode(to: Path) -> None:
        from studiobay_activities.media.tracks import add_up

        parts = await _decoded(job, await footage(job, ref, name), tracks, SAMPLE_RATE)
        if len(parts) == 1:
            parts[0].replace(to)
        else:
            await asyncio.to_thread(add_up, parts, to)
            _remove(parts)

    async def stretch(to: Path) -> None:
        # Two equal stages, since one `atempo` goes no slower than half and skips sound beyond double.
        stages = [float(speed)] if 0.5 <= speed <= 2 else [float(speed) ** 0.5] * 2
        tempo = ",".join(f"atempo={stage:.12f}" for stage in stages)
        await job.ffmpeg.run([*RAW, "-i", await samples(job, ref, name, track), "-af", tempo, *RAW, to])

    return await job.cached("samples/*.pcm", [ref.sha256, tracks, speed], decode if speed == 1 else stretch)


async def speech_wav(job: MediaJob, ref: MediaRef, name: str, track: int | None = None) -> Path:
    """The same as a 16 kHz mono WAV file, which is what speech recognisers take. It lasts as long as the job."""
    wav = job.scratch(".wav")
    await job.ffmpeg.run([*RAW, "-i", await samples(job, ref, name, track), "-ar", 16_000, "-ac", 1, "-bitexact", wav])
    return wav


async def _distinct_tracks(job: MediaJob, ref: MediaRef, name: str) -> list[int]:
    """The numbers of the tracks that are left once those that repeat others are taken away."""

    async def choose(to: Path) -> None:
        from studiobay_activities.media.correlation import RATE
        from studiobay_activities.media.tracks import distinct

        source = await footage(job, ref, name)
        numbers = list(range(1, len(source.probe.sound_streams) + 1))
        if len(numbers) > 1:
            # A phone keeps its spatial sound beside the stereo, in a codec that ffmpeg has no decoder for.
            numbers = [one for one in numbers if "sample_fmt" in (await _opening(job, source, one))["streams"][0]]
        if len(numbers) > 1:
            files = await _decoded(job, source, numbers, RATE)
            numbers = [numbers[index] for index in await asyncio.to_thread(distinct, files)]
            _remove(files)
        to.write_text(json.dumps(numbers or [1]))

    return list(json.loads((await job.cached("tracks/*.json", ref.sha256, choose)).read_text()))


async def _decoded(job: MediaJob, source: Footage, tracks: list[int], rate: int) -> list[Path]:
    """A scratch file of 16-bit stereo for each track, from one reading of the recording."""
    if max(tracks) > len(streams := source.probe.sound_streams):
        has = counted(len(streams), "sound track")
        raise Refusal(f"{source.name} has {has}.", f"It cannot play track {max(tracks)}.")
    files, outputs = [job.scratch(".pcm") for _ in tracks], list[Argument]()
    for track, file in zip(tracks, files, strict=True):
        # `aresample` holds in memory all the silence that it adds, so `adelay` adds most of that before a late track.
        packets = (await _opening(job, source, track)).get("packets") or [{}]
        lead = max(0, int(float(packets[0].get("pts_time", source.probe.zero)) - source.probe.zero) - 1)
        filters = [
            f"asetpts=PTS-({source.probe.zero + lead})/TB",
            f"aresample={rate}:async=1:min_hard_comp=0.02:first_pts=0",
            *[f"adelay={lead * 1000}:all=1"] * bool(lead),
        ]
        outputs += ["-map", f"0:{streams[track - 1]}", "-af", ",".join(filters)]
        outputs += ["-f", "s16le", "-ar", rate, "-ac", 2, file]
    await job.ffmpeg.run(["-copyts", *confined(source.file), *outputs], about=source.name)
    return files


async def _opening(job: MediaJob, source: Footage, track: int) -> Json:
    """What ffprobe says of a track and of its first packet."""
    asked = ("-show_entries", "stream=sample_fmt:packet=pts_time", "-read_intervals", "%+#1", "-of", "json")
    chosen = ("-select_streams", source.probe.sound_streams[track - 1])
    printed, _ = await job.ffmpeg.probe([*chosen, *asked, *confined(source.file)], about=source.name)
    return dict(json.loads(printed))


def _remove(files: list[Path]) -> None:
    for file in files:
        file.unlink()
