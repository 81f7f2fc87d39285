"""Converts one photo, and prints a `Report` as JSON. A large one takes gigabytes, so it has a process of its own.

A still becomes an uncompressed TIFF, and an animation an IVF file of PNG frames. A file that cannot be read becomes an
empty one.
"""

import io
import json
import struct
import sys
from pathlib import Path
from typing import BinaryIO, TypedDict

from PIL import ExifTags, Image, ImageFile, ImageSequence, UnidentifiedImageError

from studiobay_activities.media.reading.photo_colour import in_srgb
from studiobay_activities.media.reading.signatures import head_of

_ANIMATED = ("WEBP", "AVIF", "PNG")
_DNG_VERSION, _SUBFILE_TYPE, _SUB_IFDS, _MAKE = 50706, 254, 330, 271
_SHORTEST_MS, _DEFAULT_MS = 11, 100
"""Browsers show a frame with a shorter delay for the default time."""
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_JPEG_FILLER = 128
"""What libjpeg puts where data is missing."""


class Report(TypedDict):
    size: tuple[int, int]
    transparent: bool
    seconds: float
    choices: list[str]
    problem: str | None


def convert(file: Path, head: bytes, to: BinaryIO, report: Report, largest_side: int, most_pixels: int) -> None:
    if head[4:8] == b"ftyp" and not head[8:].startswith(b"avi"):
        import pillow_heif

        pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    with Image.open(file) as image:
        report["size"] = image.size
        if max(image.size) > largest_side or image.width * image.height > most_pixels:
            return
        if image.format == "TIFF" and _is_raw(image.getexif()):
            report["problem"] = "raw"
        if image.format in _ANIMATED and getattr(image, "is_animated", False):
            _write_animation(image, head, to, report)
            return
        if image.format in ("TIFF", "HEIF") and (count := getattr(image, "n_frames", 1)) > 1:
            report["choices"].append(f"it holds {count} pictures, of which the main one is used")
        _plain(image, head, report).save(to, "TIFF", compression="raw")
        if report["problem"] == "cut off" and image.format == "JPEG" and _reaches_its_corner(image):
            report["problem"] = None


def _reaches_its_corner(jpeg: Image.Image) -> bool:
    """Whether it lacks only the marker of its end. A progressive one fills the frame long before it is whole."""
    corner = jpeg.crop((jpeg.width - 1, jpeg.height - 1, *jpeg.size)).tobytes()
    return not jpeg.info.get("progressive") and any(abs(value - _JPEG_FILLER) > 1 for value in corner)


def _is_raw(tags: Image.Exif) -> bool:
    """What Pillow would show of one is its small preview."""
    return _DNG_VERSION in tags or (_MAKE in tags and _SUB_IFDS in tags and tags.get(_SUBFILE_TYPE) == 1)


def _plain(image: Image.Image, head: bytes, report: Report) -> Image.Image:
    """Upright, with square pixels, in sRGB, and with no alpha unless it needs one."""
    image.load()
    unitless = image.info.get("jfif_density") if image.info.get("jfif_unit") == 0 else image.info.get("aspect")
    wide, high = unitless if unitless and all(unitless) and max(unitless) <= 4 * min(unitless) else (1, 1)
    upright = image.resize((max(1, round(image.width * wide / high)), image.height))
    # Pillow's `exif_transpose` also writes the tags again, and fails on any that a camera has mistyped.
    if (turn := _TURNS.get(upright.getexif().get(ExifTags.Base.Orientation, 1))) is not None:
        upright = upright.transpose(turn)
    plain, choice = in_srgb(upright, image, head)
    if choice and choice not in report["choices"]:
        report["choices"].append(choice)
    report["size"], report["transparent"] = plain.size, plain.mode == "RGBA"
    plain.info.clear()
    return plain


def _write_animation(image: Image.Image, head: bytes, to: BinaryIO, report: Report) -> None:
    at = 0
    for frame in ImageSequence.Iterator(image):
        _plain(frame, head, report).convert("RGBA").save(png := io.BytesIO(), "PNG", compress_level=1)
        if not at:
            to.write(struct.pack("<4sHH4sHHIIQ", b"DKIF", 0, 32, b"MPNG", *report["size"], 1000, 1, 0))
        to.write(struct.pack("<IQ", png.tell(), at) + png.getvalue())
        at += lasts if (lasts := round(frame.info.get("duration", 0))) >= _SHORTEST_MS else _DEFAULT_MS
    report["seconds"] = at / 1000


def main(file: str, to: str, largest_side: str, most_pixels: str) -> None:
    Image.MAX_IMAGE_PIXELS, head = None, head_of(Path(file))
    report = Report(size=(0, 0), transparent=False, seconds=0, choices=[], problem=None)
    # A project may hold a photo that is cut off, and still shows what there is of it.
    for ImageFile.LOAD_TRUNCATED_IMAGES in (False, True):
        with Path(to).open("wb") as converted:
            try:
                convert(Path(file), head, converted, report, int(largest_side), int(most_pixels))
                break
            except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error) as error:
                if isinstance(error, OSError) and error.errno:
                    sys.exit(f"{to}: {error.strerror}")
                converted.truncate(0)
                if not isinstance(error, UnidentifiedImageError):
                    cut_off = any(
                        words in str(error).lower() for words in ("truncated", "end of file", "not enough data")
                    )
                    cut_off |= (
                        head.startswith(b"RIFF") and int.from_bytes(head[4:8], "little") > Path(file).stat().st_size
                    )
                    report["problem"] = report["problem"] or ("cut off" if cut_off else "damaged")
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
