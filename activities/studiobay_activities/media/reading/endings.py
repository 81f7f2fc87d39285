"""Whether a file was written to its end.

A recorder leaves the sizes in its header unset until it stops. So a file that states more than it holds is a bad copy
of a whole one, and a file that states nothing and ends in mid-packet is all that a crashed recorder saved.
"""

import re
import struct
from pathlib import Path
from typing import BinaryIO, Literal

from studiobay_activities.media.reading.boxes import inside, top_level

Ending = Literal["whole", "cut off", "unfinished", "unstated"]
"""`unstated` is a format, or a live recording, that need not say how long it is. Only its packets can tell."""

_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_PLACEHOLDERS = (0x7FFF, 0x8000, 0xFFFF)
"""The upper halves of the sizes that recorders write until they know the real one."""
_APPENDED = (b"ID3", b"id3 ", b"APETAGEX", b"LIST", b"RIFF")
_TRAILERS = {b"GIF8": b"\0;", b"\x89PNG": b"IEND"}
_LONGEST_OGG_PAGE = 65_307
_MISCOUNTED_BYTES = 64
_TRAILING_BYTES = 4096


def ending_of(file: Path, head: bytes) -> Ending:
    size = file.stat().st_size
    with file.open("rb") as content:
        if ending := _of_boxes(content, size):
            return ending
        for signature, trailer in _TRAILERS.items():
            if head.startswith(signature):
                content.seek(max(0, size - _MISCOUNTED_BYTES))
                return "whole" if trailer in content.read() else "cut off"
        if head.startswith(b"OggS"):
            return _of_ogg(content, size)
    if head.startswith((b"RIFF", b"FORM")):
        return _of_chunks(file, head, size)
    if stated := _stated_size(head):
        return "cut off" if stated > size + _MISCOUNTED_BYTES else "whole"
    for first, packet in ((0, 188), (4, 192), (0, 204)):
        if head[first::packet][:8] == b"G" * 8:
            return "unfinished" if size % packet else "whole"
    return "unstated"


def has_stale_length(file: Path, head: bytes) -> bool:
    """Whether it is a WAV or AIFF file whose samples go on past the length that its recorder last wrote down."""
    if not head.startswith((b"RIFF", b"FORM")) or not head.startswith((b"WAVE", b"AIF"), 8):
        return False
    at = 12
    while at < len(head):
        kind, at = head[at : at + 4], at + 8 + (_chunk_size(head, at) + 1 & ~1)
        if kind in (b"data", b"SSND"):
            with file.open("rb") as content:
                content.seek(at)
                rest = content.read(_TRAILING_BYTES)
            return len(rest) == _TRAILING_BYTES and at >= _chunk_size(head, 0) and not rest.startswith(_APPENDED)
    return False


def _chunk_size(head: bytes, at: int) -> int:
    return int.from_bytes(head[at + 4 : at + 8], "little" if head.startswith(b"RIFF") else "big")


def _of_chunks(file: Path, head: bytes, size: int) -> Ending:
    stated = _chunk_size(head, 0)
    if not stated or (stated > size and stated >> 16 in _PLACEHOLDERS):
        return "unstated" if head.startswith(b"AVI ", 8) else "unfinished"
    if has_stale_length(file, head):
        return "unfinished"
    return "cut off" if stated > size + _MISCOUNTED_BYTES else "whole"


def _of_boxes(file: BinaryIO, size: int) -> Ending | None:
    last, indexed, fragmented = None, False, False
    for box in top_level(file):
        indexed |= box.kind == b"moov"
        fragmented |= box.kind == b"moov" and any(inside(file, box, b"mvex"))
        last = box
    if last is None:
        return None
    if fragmented:
        return "unfinished" if last.end > size or last.kind == b"moof" else "whole"
    if not indexed and last.kind == b"mdat" and (last.unsized or last.end == last.start):
        return "unfinished"
    return "cut off" if not indexed or (last.end > size and last.kind in (b"mdat", b"moov")) else "whole"


def _of_ogg(file: BinaryIO, size: int) -> Ending:
    file.seek(max(0, size - _LONGEST_OGG_PAGE))
    _, _, page = file.read().rpartition(b"OggS\0")
    segments = page[22:][: page[21]] if len(page) > 21 else b""
    return "whole" if segments and page[0] & 4 and len(page) >= 22 + len(segments) + sum(segments) else "unfinished"


def _stated_size(head: bytes) -> int:
    """Of a Matroska, FLV, ASF or MP3 file, or 0."""
    if segment := re.match(rb"\x1aE\xdf\xa3.{0,200}?\x18S\x80g(.{8})", head, re.DOTALL):
        width = 9 - segment[1][0].bit_length()
        unknown = (1 << 7 * width) - 1
        return (int.from_bytes(segment[1][:width]) & unknown) % unknown
    if flv := re.match(rb"FLV.{0,4096}?\0\x08filesize\0(.{8})", head, re.DOTALL):
        stated = struct.unpack(">d", flv[1])[0]
        return int(stated) if 0 < stated < 1 << 62 else 0
    if asf := re.match(rb"0&\xb2u.*?" + re.escape(_ASF_PROPERTIES) + rb".{24}(.{8})", head, re.DOTALL):
        return int.from_bytes(asf[1], "little")
    if mp3 := re.match(
        rb"(?:ID3.*?)?\xff[\xe0-\xff].{11,36}(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", head, re.DOTALL
    ):
        return int.from_bytes(mp3[1])
    return 0
