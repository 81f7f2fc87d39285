"""A photo's colours in sRGB, however its file states them."""

import io
import re
from itertools import chain, product

from PIL import ExifTags, Image, ImageCms, ImageFilter

from studiobay_activities.media.reading.colour_spaces import ADOBE_RGB, SRGB, ColourSpace, named

_PROFILE_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
_INTEROPERABILITY_INDEX = 1
_GAMMAS_OF_SCREENS = (1 / 2.2, 1 / 1.961)
"""How writers of PNG say sRGB, and how ffmpeg says BT.709, so that a grabbed frame still matches its video."""


def in_srgb(pixels: Image.Image, opened: Image.Image, head: bytes) -> tuple[Image.Image, str]:
    """As RGB or RGBA, and what was chosen for the user, if anything. `opened` and `head` are the file's."""
    if pixels.mode.startswith("I"):
        pixels = pixels.point(lambda value: value / 257 + 0.5).convert("L")
    elif pixels.mode == "F":
        pixels = pixels.point(lambda value: value * 255 + 0.5).convert("L")
    alpha = None
    if pixels.has_transparency_data:
        with_alpha = pixels.convert("LA" if pixels.mode in ("1", "L", "LA") else "RGBA")
        pixels, alpha = with_alpha.convert(with_alpha.mode[:-1]), with_alpha.getchannel("A")
    colours, choice = _converted(pixels, opened, head)
    # A fourth channel that is all zeros is only padding.
    if alpha and alpha.getextrema() not in ((255, 255), (0, 0) if opened.format in ("BMP", "TIFF") else None):
        colours.putalpha(alpha)
    return colours, choice


def _converted(pixels: Image.Image, opened: Image.Image, head: bytes) -> tuple[Image.Image, str]:
    coded = _code_points(opened, head)
    if pixels.mode == "LAB":
        return _by_profile(pixels, ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB"))), ""
    # In PNG the code points come before a profile. Elsewhere only those of HDR do, which a profile cannot express.
    if (embedded := opened.info.get("icc_profile")) and not (coded and (opened.format == "PNG" or coded.is_hdr)):
        try:
            profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
            name = " ".join((profile.profile.profile_description or "").split())[:60]
            if pixels.mode != "CMYK" and _is_srgb(profile):
                return pixels.convert("RGB"), ""
            in_profile = pixels.convert(_PROFILE_MODES[profile.profile.xcolor_space])
            if in_profile.mode == pixels.mode or (in_profile.mode == "RGB" and pixels.mode != "CMYK"):
                return _by_profile(in_profile, profile), f"its colours are converted from {name or 'its profile'}"
        except (OSError, KeyError, ImageCms.PyCMSError):
            pass
        return pixels.convert("RGB"), "its colour profile cannot be used, so its colours are taken as they are"
    if pixels.mode == "CMYK":
        return pixels.convert("RGB"), "it is CMYK with no profile, so its colours are approximate"
    space = coded or _described(opened)
    if space is None or space.is_like(SRGB):
        return pixels.convert("RGB"), ""
    from studiobay_activities.media.reading.colour_table import POINTS, table

    converted = pixels.convert("RGB").filter(ImageFilter.Color3DLUT(POINTS, table(space, SRGB)))
    return converted, "its colours are converted to sRGB"


def _is_srgb(profile: ImageCms.ImageCmsProfile) -> bool:
    """By what it does to colours, since its name may say anything."""
    if profile.profile.xcolor_space != "RGB ":
        return False
    colours = bytes(chain.from_iterable(product((20, 60, 128, 200, 240), repeat=3)))
    converted = _by_profile(Image.frombytes("RGB", (len(colours) // 3, 1), colours), profile).tobytes()
    return all(abs(before - after) <= 2 for before, after in zip(colours, converted, strict=True))


def _by_profile(pixels: Image.Image, profile: ImageCms.ImageCmsProfile) -> Image.Image:
    # As browsers and print tools show it: paper is white, and the darkest ink is black.
    intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
    return ImageCms.buildTransform(
        profile, ImageCms.createProfile("sRGB"), pixels.mode, "RGB", intent, flags=flags
    ).point(pixels)


def _code_points(opened: Image.Image, head: bytes) -> ColourSpace | None:
    """ITU-T H.273's, which Pillow does not pass on."""
    if opened.format == "PNG":
        found = re.search(rb"\0\0\0\x04cICP(.)(.)", head.partition(b"IDAT")[0], re.DOTALL)
    else:
        found = re.search(rb"colrnclx\0(.)\0(.)", head, re.DOTALL) if opened.format in ("AVIF", "HEIF") else None
    return named(found[1][0], found[2][0], SRGB) if found else None


def _described(opened: Image.Image) -> ColourSpace | None:
    """What a PNG's gamma and chromaticities say, or a camera's Exif tags."""
    if opened.format == "PNG":
        if "srgb" in opened.info:
            return None
        gamma, points = opened.info.get("gamma"), opened.info.get("chromaticity")
        primaries = (*points[2:], *points[:2]) if points and len(points) == 8 and all(points[1::2]) else None
        transfer = 1 / gamma if gamma and all(abs(gamma - it) > 0.01 for it in _GAMMAS_OF_SCREENS) else SRGB.transfer
        return ColourSpace(primaries or SRGB.primaries, transfer)
    exif = opened.getexif()
    stated = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
    if stated and exif.get_ifd(ExifTags.IFD.Interop).get(_INTEROPERABILITY_INDEX) == "R03":
        return ADOBE_RGB
    return None
