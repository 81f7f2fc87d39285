"""An ID3 tag, for MP3 and WAV. It is version 2.3, which Windows and car radios read too, with the chapter addendum."""

import struct

from studiobay_activities.media.sound_files.tags import Section, Tags, in_milliseconds

_TEXT_FRAMES = {"title": b"TIT2", "artist": b"TPE1", "album": b"TALB"}
_FRONT_COVER = b"\x03"
_TOP_LEVEL_AND_ORDERED = 3
_NO_OFFSET = 0xFFFFFFFF


def id3_tag(tags: Tags, length: int) -> bytes:
    frames = [_text(_TEXT_FRAMES[name], text) for name, text in tags.texts().items()]
    if sections := {b"chp%d\0" % number: it for number, it in enumerate(tags.sections(length))}:
        frames.append(_frame(b"CTOC", b"toc\0", bytes([_TOP_LEVEL_AND_ORDERED, len(sections)]), *sections))
        frames += (_chapter(id, section) for id, section in sections.items())
    if tags.cover:
        frames.append(_frame(b"APIC", b"\0image/jpeg\0", _FRONT_COVER, b"\0", tags.cover.read_bytes()))
    size = sum(map(len, frames))
    return b"".join([b"ID3\x03\0\0", bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0)), *frames])


def _chapter(id: bytes, section: Section) -> bytes:
    times = struct.pack(">4I", in_milliseconds(section.start), in_milliseconds(section.end), _NO_OFFSET, _NO_OFFSET)
    return _frame(b"CHAP", id, times, _text(b"TIT2", section.title))


def _text(name: bytes, text: str) -> bytes:
    return _frame(name, b"\x01", f"\ufeff{text}\0".encode("utf-16-le"))


def _frame(name: bytes, *parts: bytes) -> bytes:
    return b"".join([struct.pack(">4sIH", name, sum(map(len, parts)), 0), *parts])
