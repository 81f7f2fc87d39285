"""The sound of an MP4, from files that are already AAC or FLAC."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

from studiobay_activities.media.mp4.stored import StoredTrack, read_packets
from studiobay_activities.media.mp4.writing import Track, box, full_box, table
from studiobay_activities.media.reading.pcm import SAMPLE_RATE

AAC_FRAME = 1024
AAC_BIT_RATE = 128_000

_ADTS_HEADER = 7
_LOW_COMPLEXITY_48_KHZ_STEREO = bytes.fromhex("119056e500")


def aac_track(files: Sequence[Path], length: int) -> Track:
    """`files` are ADTS. The first frame of them all only primes the decoder, and the last is padded."""
    count = 1 + -(-length // AAC_FRAME)
    frames = (frame[_ADTS_HEADER:] for file in files for frame in adts_frames(file.read_bytes()))
    # Without these, Apple's players skip 2,112 samples whatever the edit list says.
    needs_one_before = full_box(b"sgpd", b"roll", struct.pack(">IIh", 2, 1, -1), version=1)
    roll = needs_one_before + table(b"sbgp", [(count, 1)], before=b"roll")
    return Track(_aac_entry(), frames, count, SAMPLE_RATE, AAC_FRAME, length, skipped=AAC_FRAME, tables=roll)


def flac_track(file: Path, length: int) -> Track:
    """`file` is an MP4."""
    track = StoredTrack.of(file)
    frame = int(track.times[1]) if len(track.times) > 1 else length
    frames = read_packets(file, track.offsets, track.sizes)
    return Track(track.entry, frames, len(track.sizes), SAMPLE_RATE, frame, length)


def adts_frames(stream: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(stream):
        size = int.from_bytes(stream[at + 3 : at + 6]) >> 5 & 0x1FFF
        yield stream[at : at + size]
        at += size


def _aac_entry() -> bytes:
    def descriptor(tag: int, *content: bytes) -> bytes:
        return bytes([tag, sum(map(len, content))]) + b"".join(content)

    mpeg4_audio = struct.pack(">BB3xII", 0x40, 0x15, AAC_BIT_RATE, AAC_BIT_RATE)
    decoder = descriptor(4, mpeg4_audio, descriptor(5, _LOW_COMPLEXITY_48_KHZ_STEREO))
    stream = full_box(b"esds", descriptor(3, bytes(3), decoder, descriptor(6, b"\2")))
    return box(b"mp4a", struct.pack(">6xH8xHH4xI", 1, 2, 16, SAMPLE_RATE << 16), stream)
