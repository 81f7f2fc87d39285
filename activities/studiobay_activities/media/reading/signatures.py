"""What a file's first bytes say that it is."""

import re
from pathlib import Path

_HEAD_BYTES = 1 << 20

_PHOTO = re.compile(
    rb"\xff\xd8\xff|\x89PNG|BM....\0\0\0\0|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp(hei[cxms]|hev[cx]|m[is]f1|avi[fs])",
    re.DOTALL,
)
_MOVING_PHOTO = re.compile(rb"RIFF....WEBPVP8X.{14}.{0,65535}?ANIM|....ftypavis", re.DOTALL)


def head_of(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(_HEAD_BYTES)


def is_photo(head: bytes) -> bool:
    """Whether Pillow reads it. ffmpeg is quicker at an animated PNG, and has those that state no colour space."""
    return bool(_PHOTO.match(head)) and (not _has_chunk(head, b"acTL") or _has_chunk(head, b"iCCP", b"cICP"))


def is_moving_photo(head: bytes) -> bool:
    return bool(_MOVING_PHOTO.match(head)) or _has_chunk(head, b"acTL")


def _has_chunk(head: bytes, *kinds: bytes) -> bool:
    return head.startswith(b"\x89PNG") and any(kind in head.partition(b"IDAT")[0] for kind in kinds)
