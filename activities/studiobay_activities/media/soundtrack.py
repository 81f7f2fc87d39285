"""The episode's encoded sound.

AAC is slow to encode, so it is made in pieces, side by side, each cached under the hash of its samples. A piece is
encoded with a margin on both sides, which is then dropped, so that its frames overlap its neighbours' as they would
in one long encoding. FLAC is quick enough to be made whole.
"""

import asyncio
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from studiobay.base.media import MediaRef
from studiobay_activities.media.audio_layout import AudioLayout, Track
from studiobay_activities.media.cleaning.assets import cleaned
from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import Floats, levels
from studiobay_activities.media.mastering import master
from studiobay_activities.media.mixer import Mixer
from studiobay_activities.media.reading.decode import at_speed, samples, sound_choices
from studiobay_activities.media.reading.pcm import RAW, SAMPLE_BYTES, SAMPLE_RATE

Codec = Literal["aac", "lossless"]

_AAC = ("-c:a", "aac", "-aac_coder", "fast", "-b:a", "128k", "-bitexact")
_FLAC = ("-c:a", "flac", "-compression_level", "0", "-frame_size", "4608", "-strict", "experimental", "-bitexact")

_AAC_FRAME = 1024
_MARGIN = 15 * _AAC_FRAME  # The fewest frames that are also a whole number of blocks of levels.
_PIECE = 128 * _MARGIN


@dataclass(frozen=True)
class Soundtrack:
    input: list[Argument]
    output: list[Argument]
    """What the muxer must be told of it."""
    loudness: float | None
    choices: tuple[str, ...]


async def soundtrack(job: MediaJob, audio: AudioLayout, names: Mapping[MediaRef, str], codec: Codec) -> Soundtrack:
    mixer = await mixer_for(job, audio, names)
    heard = dict.fromkeys((voice.track.media, voice.track.number) for voice in audio.voices)
    choices = tuple(
        [
            f"{names[media]}: {it}"
            for media, track in heard
            for it in await sound_choices(job, media, names[media], track)
        ]
    )
    key = await job.entry("sound/*", [audio, sorted(file.name for file in mixer.files.values())])
    if codec == "lossless":

        async def encode(to: Path) -> None:
            await job.ffmpeg.run([*RAW, "-i", "pipe:0", *_FLAC, to], feed=mixer.play(0, audio.length))

        flac = await job.cached("sound/*.mp4", key, encode)
        return Soundtrack(["-i", flac], ["-strict", "experimental"], mixer.master.loudness, choices)
    # The first frame only primes the decoder, and the last is padded. Their times hide both.
    frames = -(-audio.length // _AAC_FRAME)
    last = audio.length - (frames - 1) * _AAC_FRAME
    return Soundtrack(
        ["-itsoffset", f"{-_AAC_FRAME / SAMPLE_RATE:.6f}", "-f", "aac", "-i", await _aac(job, mixer, key)],
        ["-bsf:a", f"setts=duration='DURATION*if(eq(N,{frames}),{last}/{_AAC_FRAME},1)'"],
        mixer.master.loudness,
        choices,
    )


async def mixer_for(job: MediaJob, audio: AudioLayout, names: Mapping[MediaRef, str]) -> Mixer:
    files: dict[Track, Path] = {}
    tables: dict[Track, Floats] = {}

    async def load(track: Track) -> None:
        source = (job, track.media, names[track.media], track.number)
        file = await (cleaned(*source, track.cleaning) if track.cleaning else samples(*source))
        files[track] = await at_speed(job, file, track.speed)
        tables[track] = await levels(job, files[track])

    await job.each(load, dict.fromkeys(voice.track for voice in audio.voices))
    # A recording's sound may end before its picture does.
    lengths = {track: file.stat().st_size // SAMPLE_BYTES for track, file in files.items()}
    voices = (replace(voice, end=min(voice.end, lengths[voice.track] - voice.shift)) for voice in audio.voices)
    audio = replace(audio, voices=tuple(voice for voice in voices if voice.start < voice.end))
    return Mixer(audio, files, await asyncio.to_thread(master, audio, tables))


async def _aac(job: MediaJob, mixer: Mixer, key: str) -> Path:
    """The hashes are cached under the mix's `key`, so an edit of the picture alone mixes nothing."""
    length = mixer.audio.length
    pieces: dict[int, Path] = {}

    async def piece(start: int) -> None:
        end, lead = min(start + _PIECE, length), min(start, _MARGIN)
        wave = cache(lambda: list(mixer.play(start - lead, min(end + _MARGIN, length))))
        kept = (1 + lead // _AAC_FRAME if lead else 0, 1 - (start - lead - end) // _AAC_FRAME)

        def write_hash(to: Path) -> None:
            content = hashlib.sha256()
            for stretch in wave():
                content.update(stretch)
            to.write_text(content.hexdigest())

        async def encode(to: Path) -> None:
            feed = iter(await asyncio.to_thread(wave))
            await job.ffmpeg.run([*RAW, "-i", "pipe:0", *_AAC, "-f", "adts", to], feed=feed)
            to.write_bytes(b"".join(list(_adts_frames(to.read_bytes()))[slice(*kept)]))

        hashed = await job.cached("sound/*.txt", [key, start], lambda to: asyncio.to_thread(write_hash, to))
        pieces[start] = await job.cached("sound/*.aac", [hashed.read_text(), kept], encode, shared=True)

    def join(to: Path) -> None:
        with to.open("wb") as whole:
            whole.writelines(pieces[start].read_bytes() for start in sorted(pieces))

    await job.each(piece, range(0, length, _PIECE))
    await asyncio.to_thread(join, joined := job.scratch(".aac"))
    return joined


def _adts_frames(stream: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(stream):
        size = int.from_bytes(stream[at + 3 : at + 6]) >> 5 & 0x1FFF
        yield stream[at : at + size]
        at += size
