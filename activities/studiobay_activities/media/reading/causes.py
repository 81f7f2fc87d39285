"""Why a file cannot be used, in words that say what to do about it."""

import re

from studiobay.base.model import Json
from studiobay.base.problems import Problem
from studiobay.base.times import clock

_EXPORT_A_PICTURE = "Export it as JPEG or PNG."
_RAW_PHOTO = "a camera's RAW photo"
_BY_SIGNATURE = (
    (rb"%PDF-", "a PDF document", _EXPORT_A_PICTURE),
    (rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*){0,20}<svg", "an SVG drawing", _EXPORT_A_PICTURE),
    (rb"8BPS", "a Photoshop document", _EXPORT_A_PICTURE),
    (rb"\xff\x0a|\0\0\0\x0cJXL ", "a JPEG XL picture", _EXPORT_A_PICTURE),
    (rb"IIR[OS]|IIU\0|II\*\0....CR\x02|FUJIFILMCCD|....ftypcrx ", _RAW_PHOTO, _EXPORT_A_PICTURE),
    (
        rb"(\xef\xbb\xbf)?\s*(?i:<!doctype html|<html)",
        "a web page",
        "A download probably saved the site's page instead. Download the recording itself.",
    ),
    (
        rb"(?:\xef\xbb\xbf)?\s*(?:WEBVTT|\[Script Info\]|\d+\s+[\d:,.]+ *-->)|\xff\xfe(?:[\t-~]\0){8}",
        "text, such as subtitles",
        "Subtitles go to `transcribe`, as its `src`.",
    ),
    (rb"PK\x03\x04", "a ZIP archive, or a document that is one", "Unpack it, and give the recording itself."),
    (rb"version https://git-lfs", "a Git LFS pointer", "Run `git lfs pull` to fetch the file that it stands for."),
    (
        rb"\0+\Z",
        "blank, with zeros where its content should be",
        "Let the download, copy or sync finish, or repeat it.",
    ),
)


def not_footage(name: str, head: bytes) -> Problem | None:
    """By its first bytes."""
    if not head:
        return Problem(message=f"{name} is empty.", hint="Check that the recording was saved, and copy it again.")
    known = (
        _it_is(name, what, hint) for signature, what, hint in _BY_SIGNATURE if re.match(signature, head, re.DOTALL)
    )
    return next(known, None)


def raw_photo(name: str) -> Problem:
    return _it_is(name, _RAW_PHOTO, _EXPORT_A_PICTURE)


def encrypted(name: str) -> Problem:
    return _it_is(name, "encrypted (DRM)", "Use a copy that is not protected.")


def no_decoder(name: str, what: str, stream: Json) -> Problem:
    codec = stream.get("codec_long_name", "unknown").replace("unknown", "") or stream.get("codec_tag_string")
    return Problem(
        message=f"{name} cannot be read: ffmpeg has no decoder for its {what} ({codec}).",
        hint="Export it again, as H.264 or ProRes with AAC or PCM sound.",
    )


def damaged(name: str) -> Problem:
    return Problem(
        message=f"{name} is damaged: its picture cannot be decoded.", hint="Check that it opens, and copy it again."
    )


def cut_off(name: str) -> Problem:
    return Problem(message=f"{name} is cut off: its end is missing.", hint="Copy or download it again.")


def shorter_than_stated(name: str, seconds: float) -> Problem:
    length = f"it should last {clock(seconds)}, but " if seconds else ""
    return Problem(
        message=f"{name} is cut off: {length}part of it is missing.",
        hint="Copy it again. To use what is there, repair it with `ffmpeg -i FILE -c copy repaired.mkv`.",
    )


def never_finished(name: str) -> Problem:
    return Problem(
        message=f"{name} was never finished: its recorder stopped before it had written an index or a whole frame.",
        hint="If it is still being recorded, wait. After a crash, a repair tool such as untrunc may rebuild it. "
        "Recordings in MKV or fragmented MP4 survive a crash.",
    )


def _it_is(name: str, what: str, hint: str) -> Problem:
    return Problem(message=f"{name} cannot be read: it is {what}.", hint=hint)
