"""The picture of an MP4, from runs of frames that are already H.264."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.mp4.h264 import ParameterSets
from studiobay_activities.media.mp4.joined_stream import JoinedStream
from studiobay_activities.media.mp4.stored import Numbers, StoredTrack, read_packets
from studiobay_activities.media.mp4.writing import Track, box, table
from studiobay_activities.media.presets import Canvas

_BT709_LIMITED_RANGE = box(b"colr", b"nclx", struct.pack(">3HB", 1, 1, 1, 0))
_SQUARE_PIXELS = box(b"pasp", struct.pack(">II", 1, 1))


@dataclass(frozen=True)
class Frames:
    """Packets of one file, in the order of decoding. The first is an IDR frame, and none needs any frame but these."""

    file: Path
    sets: ParameterSets
    offsets: Numbers
    sizes: Numbers
    times: NDArray[np.number]
    """Only their order counts."""
    keyframes: NDArray[np.bool_]
    is_copied: bool

    @classmethod
    def of_chunk(cls, file: Path) -> "Frames":
        track = StoredTrack.of(file)
        sets = ParameterSets.in_entry(track.entry)
        return cls(file, sets, track.offsets, track.sizes, track.times, track.keyframes, is_copied=False)


def picture_track(runs: Sequence[Frames], canvas: Canvas) -> Track:
    stream = JoinedStream(run.sets for run in sorted(runs, key=lambda run: not run.is_copied))
    packets = ((run.sets, it) for run in runs for it in read_packets(run.file, run.offsets, run.sizes))
    *starts, count = accumulate((len(run.sizes) for run in runs), initial=0)
    shown = np.concatenate([start + run.times.argsort().argsort() for start, run in zip(starts, runs, strict=True)])
    delays = shown - np.arange(count)
    ahead = int(-delays.min())
    scale = -(-10_000 // canvas.rate.numerator)
    ticks = canvas.rate.denominator * scale
    keyframes = np.flatnonzero(np.concatenate([run.keyframes for run in runs])) + 1
    return Track(
        _entry(stream.sets, canvas),
        stream.frames(packets),
        count,
        timescale=canvas.rate.numerator * scale,
        sample_ticks=ticks,
        length=count * ticks,
        skipped=ahead * ticks,
        size=(canvas.width, canvas.height),
        tables=table(b"stss", keyframes) + (table(b"ctts", _run_lengths((delays + ahead) * ticks)) if ahead else b""),
    )


def _entry(sets: ParameterSets, canvas: Canvas) -> bytes:
    dots_an_inch, bits_a_pixel = 72 << 16, 24
    about = struct.pack(">6xH16xHHII4xH32xHh", 1, canvas.width, canvas.height, *[dots_an_inch] * 2, 1, bits_a_pixel, -1)
    return box(b"avc1", about, box(b"avcC", sets.record()), _BT709_LIMITED_RANGE, _SQUARE_PIXELS)


def _run_lengths(values: Numbers) -> Numbers:
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    return np.stack([np.diff(starts, append=len(values)), values[starts]], axis=1)
