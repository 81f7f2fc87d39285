"""The episode's encoded sound.

AAC is slow to encode, so it is made in pieces, side by side, each cached under the hash of its samples. A piece is
encoded with a margin on both sides, which is then dropped, so that its frames overlap its neighbours' as they would
in one long encoding. FLAC is quick enough to be made whole.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from studiobay.base.media import MediaRef
from studiobay_activities.media.audio_layout import AudioLayout, Track
from studiobay_activities.media.cleaning.assets import cleaned
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import Floats, levels
from studiobay_activities.media.mastering import master
from studiobay_activities.media.mixer import Mixer
from studiobay_activities.media.mp4 import writing as mp4
from studiobay_activities.media.mp4.sound_track import AAC_BIT_RATE, AAC_FRAME, aac_track, adts_frames, flac_track
from studiobay_activities.media.reading.decode import at_speed, samples, sound_choices
from studiobay_activities.media.reading.pcm import RAW, SAMPLE_BYTES

Codec = Literal["aac", "lossless"]

_AAC = ("-c:a", "aac", "-aac_coder", "fast", "-b:a", AAC_BIT_RATE, "-bitexact")
_FLAC = ("-c:a", "flac", "-compression_level", "0", "-frame_size", "4608", "-strict", "experimental", "-bitexact")

_MARGIN = 15 * AAC_FRAME  # The fewest frames that are also a whole number of blocks of levels.
_PIECE = 128 * _MARGIN


@dataclass(frozen=True)
class Piece:
    entry: str
    """Its name in the cache."""
    start: int
    end: int
    """Samples of the episode."""


class Soundtrack:
    """What the sound is made of. Nothing is encoded until its files are asked for."""

    def __init__(self, job: MediaJob, mixer: Mixer, codec: Codec, pieces: Sequence[Piece], choices: tuple[str, ...]):
        self.pieces = pieces
        self.loudness = mixer.master.loudness
        self.choices = choices
        self._job = job
        self._mixer = mixer
        self._codec = codec

    async def files(self, pieces: Sequence[Piece]) -> list[Path]:
        """Of those pieces, from the cache or made."""
        files: dict[Piece, Path] = {}

        async def fetch(piece: Piece) -> None:
            files[piece] = await self._job.named(piece.entry, partial(self._encode, piece), shared=True)

        await self._job.each(fetch, pieces)
        return [files[piece] for piece in pieces]

    def track(self, files: Sequence[Path]) -> mp4.Track:
        """From the files of all its pieces."""
        length = self._mixer.audio.length
        return flac_track(files[0], length) if self._codec == "lossless" else aac_track(files, length)

    async def _encode(self, piece: Piece, to: Path) -> None:
        job, mixer, start, end = self._job, self._mixer, piece.start, piece.end
        if self._codec == "lossless":
            await job.ffmpeg.run([*RAW, "-i", "pipe:0", *_FLAC, to], feed=mixer.play(start, end))
            return
        lead = min(start, _MARGIN)
        feed = mixer.play(start - lead, min(end + _MARGIN, mixer.audio.length))
        kept = (1 + lead // AAC_FRAME if lead else 0, 1 - (start - lead - end) // AAC_FRAME)
        await job.ffmpeg.run([*RAW, "-i", "pipe:0", *_AAC, "-f", "adts", to], feed=feed)
        to.write_bytes(b"".join(list(adts_frames(to.read_bytes()))[slice(*kept)]))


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
    pattern, size = ("sound/*.mp4", audio.length) if codec == "lossless" else ("sound/*.aac", _PIECE)
    pieces = [
        Piece(await job.entry(pattern, [key, start]), start, min(start + size, audio.length))
        for start in range(0, audio.length, size)
    ]
    return Soundtrack(job, mixer, codec, pieces, choices)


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
