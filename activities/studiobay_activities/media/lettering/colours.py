"""Colours, as `#rrggbb`, and how well one is read against another."""

import math

WHITE, BLACK = "#ffffff", "#000000"

LEAST_CONTRAST = 3.0
"""WCAG's, for large text."""
GOOD_CONTRAST = 4.5
"""WCAG's, for any text. White or black has it against every colour."""

Rgb = tuple[float, ...]
"""Each from 0 to 1."""


def rgb_of(colour: str) -> Rgb:
    return tuple(part / 255 for part in bytes.fromhex(colour[1:]))


def spelt(rgb: Rgb) -> str:
    return "#" + bytes(round(255 * min(max(part, 0), 1)) for part in rgb).hex()


def mixed(colour: str, other: str, share: float) -> str:
    """With that share of the other."""
    return spelt(tuple(a + (b - a) * share for a, b in zip(rgb_of(colour), rgb_of(other), strict=True)))


def luminance(colour: str) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb_of(colour))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one: str, other: str) -> float:
    """From 1 to 21."""
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def readable(colour: str, background: str) -> str:
    """The colour itself, or else the nearest tint or shade of it that is read easily."""
    if contrast(colour, background) >= LEAST_CONTRAST:
        return colour
    nearer = (mixed(colour, end, step / 50) for step in range(1, 51) for end in (WHITE, BLACK))
    return next(one for one in nearer if contrast(one, background) >= GOOD_CONTRAST)


def are_alike(one: str, other: str) -> bool:
    """Whether a word in one would go unnoticed among words in the other."""
    return math.dist(rgb_of(one), rgb_of(other)) < 0.5


def for_libass(rgb: Rgb) -> str:
    """Older builds of ffmpeg draw with the BT.601 matrix on any video. This colour then gives the right BT.709 one."""
    red, green, blue = rgb
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    red, blue = luma + (red - luma) * 0.701 / 0.7874, luma + (blue - luma) * 0.886 / 0.9278
    green = (luma - 0.299 * red - 0.114 * blue) / 0.587
    return f"&H{spelt((blue, green, red))[1:].upper()}&"
