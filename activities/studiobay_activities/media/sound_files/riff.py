"""What stands before and after the samples in a WAV file. ffmpeg writes neither a cover nor chapters there."""

import struct

from studiobay_activities.media.reading.pcm import SAMPLE_BYTES, SAMPLE_RATE
from studiobay_activities.media.sound_files.id3 import id3_tag
from studiobay_activities.media.sound_files.tags import Tags

_INFO = {"title": b"INAM", "artist": b"IART", "album": b"IPRD"}
_LARGEST = 0xFFFFFFFF
_PCM, _CHANNELS = 1, 2


def around_samples(tags: Tags, length: int) -> tuple[bytes, bytes]:
    """Past 4 GB, which is 6 hours and 12 minutes, it is RF64: the same with 64-bit sizes (EBU Tech 3306)."""
    form = (_PCM, _CHANNELS, SAMPLE_RATE, SAMPLE_RATE * SAMPLE_BYTES, SAMPLE_BYTES, 8 * SAMPLE_BYTES // _CHANNELS)
    fmt, data = _chunk(b"fmt ", struct.pack("<HHIIHH", *form)), length * SAMPLE_BYTES
    info = (_chunk(_INFO[name], text.encode(), b"\0") for name, text in tags.texts().items())
    after = _chunk(b"LIST", b"INFO", *info) + _markers(tags, length) + _chunk(b"id3 ", id3_tag(tags, length))
    size = len(b"WAVE") + len(fmt) + 8 + data + len(after)
    if size < _LARGEST:
        return _head(b"RIFF", size) + b"WAVE" + fmt + _head(b"data", data), after
    sizes = struct.Struct("<QQQI")
    ds64 = _chunk(b"ds64", sizes.pack(size + 8 + sizes.size, data, length, 0))
    return _head(b"RF64", _LARGEST) + b"WAVE" + ds64 + fmt + _head(b"data", _LARGEST), after


def _markers(tags: Tags, length: int) -> bytes:
    """Cue points, which sound editors show. Numbered from 0, they are to ffmpeg the same chapters as the ID3 tag's."""
    sections = dict(enumerate(it for it in tags.sections(length) if it.start <= _LARGEST))
    if not sections:
        return b""
    points = (struct.pack("<II4sIII", id, it.start, b"data", 0, 0, it.start) for id, it in sections.items())
    labels = (_chunk(b"labl", struct.pack("<I", id), it.title.encode(), b"\0") for id, it in sections.items())
    return _chunk(b"cue ", struct.pack("<I", len(sections)), *points) + _chunk(b"LIST", b"adtl", *labels)


def _chunk(name: bytes, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return _head(name, len(content)) + content + bytes(len(content) % 2)


def _head(name: bytes, size: int) -> bytes:
    return struct.pack("<4sI", name, size)
