"""The episode's encoded sound.

AAC is slow to encode, so it is made in pieces, side by side, each cached by what decides its samples. A piece is
encoded with a margin on both sides, which is then dropped, so that its frames overlap its neighbours' as they would
in one long encoding. FLAC is quick enough to be made whole.
"""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, count, groupby
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from studiobay.base.media import MediaRef
from studiobay.base.model import digest
from studiobay_activities.media.aac_grid import LEAD, TAIL, on_frames, piece_spans
from studiobay_activities.media.audio_layout import AudioLayout
from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.mastering import Master, master
from studiobay_activities.media.mix_levels import MixLevels
from studiobay_activities.media.mixer import Mixer, Span, exact_master, fingerprints, mix_levels, mixer_of
from studiobay_activities.media.mp4 import writing as mp4
from studiobay_activities.media.mp4.sound_track import AAC_BIT_RATE, AAC_FRAME, aac_track, adts_frames, flac_track
from studiobay_activities.media.reading.pcm import RAW, SAMPLE_BYTES

Codec = Literal["aac", "lossless"]

# Noise substitution costs time and gains nothing at this rate. `global_quality` is only where the rate control starts:
# from its default, a piece's first half second would be 2 dB noisier than the rest.
_AAC = ("-c:a", "aac", "-aac_coder", "fast", "-aac_pns", 0, "-global_quality", 2000, "-b:a", AAC_BIT_RATE, "-bitexact")
_FLAC = ("-c:a", "flac", "-compression_level", "0", "-frame_size", "4608", "-strict", "experimental", "-bitexact")

# An ffmpeg costs as much to start as 400 frames do to encode, so it makes a batch of pieces, with an encoder each.
_LEAST_FRAMES, _MOST_FRAMES = 1000, 5000
_FRAMES_AN_ENCODER = 250
"""What a piece counts as at least, which bounds the encoders that a process holds."""


@dataclass(frozen=True)
class Piece:
    entry: str
    """Its name in the cache. Pieces that sound the same share it."""
    start: int
    end: int
    """Samples of the episode."""


@dataclass(frozen=True)
class _Plan:
    master: Master
    pieces: tuple[Piece, ...]


_PLAN = TypeAdapter(_Plan)


class Soundtrack:
    """What the sound is made of. Nothing is encoded until its files are asked for."""

    def __init__(self, job: MediaJob, levels: MixLevels, codec: Codec, plan: _Plan) -> None:
        self.pieces = plan.pieces
        self.loudness = plan.master.loudness
        self.choices = tuple(
            dict.fromkeys(f"{it.name}: {choice}" for it in levels.sources.values() for choice in it.notes.choices)
        )
        self._job = job
        self._levels = levels
        self._codec = codec
        self._master = plan.master

    async def files(self, pieces: Sequence[Piece], progress: Callable[[float], None] = lambda _: None) -> list[Path]:
        """Of those pieces, from the cache or made."""
        job, length = self._job, self._levels.audio.length
        distinct = {piece.entry: piece for piece in pieces}
        files, lacking = await job.take_all({entry: entry for entry in distinct})
        missing, done = [distinct[entry] for entry in lacking], count(1)

        async def make(batch: Sequence[Piece]) -> None:
            if self._codec == "lossless":
                await job.ffmpeg.run([*RAW, "-i", "pipe:0", *_FLAC, files[batch[0].entry]], feed=mixer.play(0, length))
            else:
                await _encode_aac(job, mixer, batch, [files[piece.entry] for piece in batch])
            for piece in batch:
                await job.cache.keep(piece.entry, files[piece.entry], shared=True)
                progress(next(done) / len(missing))

        if missing:
            spans = [_with_margins(piece.start, piece.end, length) for piece in missing]
            mixer = await mixer_of(job, self._levels, self._master, spans)
            await job.each(make, _batches(missing, job.ffmpeg.cores))
        progress(1)
        return [files[piece.entry] for piece in pieces]

    def track(self, files: Sequence[Path]) -> mp4.Track:
        """From the files of all its pieces."""
        length = self._levels.audio.length
        return flac_track(files[0], length) if self._codec == "lossless" else aac_track(files, length)


async def soundtrack(job: MediaJob, audio: AudioLayout, names: Mapping[MediaRef, str], codec: Codec) -> Soundtrack:
    levels = await mix_levels(job, audio, names)
    if codec == "aac":
        levels = replace(levels, audio=on_frames(levels.audio))

    async def plan(to: Path) -> None:
        if codec == "lossless":
            chosen = await asyncio.to_thread(exact_master, levels, job.scratch())
            pieces = [Piece(await job.entry("sound/*.mp4", audio), 0, audio.length)]
        else:
            chosen = await asyncio.to_thread(master, levels, job.scratch())
            keyed = await asyncio.to_thread(list, _aac_keys(levels, chosen))
            pieces = [Piece(await job.entry("sound/*.aac", key), *span) for span, key in keyed]
        to.write_bytes(_PLAN.dump_json(_Plan(chosen, tuple(pieces))))

    planned = await job.cached("mixes/*.json", [audio, codec], plan, shared=True)
    return Soundtrack(job, levels, codec, _PLAN.validate_json(planned.read_bytes()))


def _aac_keys(levels: MixLevels, master: Master) -> Iterator[tuple[Span, str]]:
    spans = piece_spans(levels.audio)
    encoded = [_with_margins(start, end, levels.audio.length) for start, end in spans]
    for (start, end), (first, _), heard in zip(spans, encoded, fingerprints(levels, master, encoded), strict=True):
        yield (start, end), digest([start - first, end - first, heard])


def _with_margins(start: int, end: int, length: int) -> Span:
    return max(0, start - LEAD), min(end + TAIL, length)


def _batches(pieces: Sequence[Piece], cores: int) -> list[list[Piece]]:
    """Of even work, and as many for each core."""
    frames = [(piece.end - piece.start + LEAD + TAIL) // AAC_FRAME for piece in pieces]
    weights = [max(it, _FRAMES_AN_ENCODER) for it in frames]
    total, sharing = sum(weights), min(cores, -(-sum(frames) // _LEAST_FRAMES))
    batches = -(-total // (_MOST_FRAMES * sharing)) * sharing
    numbers = (
        (upto - weight // 2) * batches // total for upto, weight in zip(accumulate(weights), weights, strict=True)
    )
    return [[piece for _, piece in batch] for _, batch in groupby(zip(numbers, pieces, strict=True), lambda it: it[0])]


async def _encode_aac(job: MediaJob, mixer: Mixer, pieces: Sequence[Piece], files: Sequence[Path]) -> None:
    spans = [_with_margins(piece.start, piece.end, mixer.audio.length) for piece in pieces]
    # Each is filled up to whole frames, so that its encoder is given the same in any batch.
    fills = [(start - end) % AAC_FRAME for start, end in spans]
    ends = list(accumulate(end - start + fill for (start, end), fill in zip(spans, fills, strict=True)))
    split = f"asegment=samples={'|'.join(map(str, ends[:-1]))}" if ends[1:] else "anull"
    labels = [f"[p{number}]" for number in range(len(pieces))]
    arguments: list[Argument] = [*RAW, "-i", "pipe:0", "-filter_complex", f"aformat=fltp,{split}{''.join(labels)}"]
    for label, file in zip(labels, files, strict=True):
        arguments += ["-map", label, *_AAC, "-flush_packets", 0, "-f", "adts", file]
    played = (chain(mixer.play(*span), [bytes(fill * SAMPLE_BYTES)]) for span, fill in zip(spans, fills, strict=True))
    await job.ffmpeg.run(arguments, feed=chain.from_iterable(played))
    for piece, (start, _), file in zip(pieces, spans, files, strict=True):
        # An encoder's first frame only primes the decoder, and the episode's first piece keeps it.
        first, last = piece.start and 1 + (piece.start - start) // AAC_FRAME, 1 - (start - piece.end) // AAC_FRAME
        file.write_bytes(b"".join(list(adts_frames(file.read_bytes()))[first:last]))
