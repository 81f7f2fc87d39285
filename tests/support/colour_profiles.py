"""Small ICC profiles (version 2), written from the published figures of each colour space."""

import struct
from itertools import product

D50 = (0.9642, 1.0, 0.8249)
# The XYZ of red, green and blue, adapted to D50.
ADOBE_RGB = ((0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457))
DISPLAY_P3 = ((0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407))
PRO_PHOTO = ((0.79767, 0.28804, 0.0), (0.13519, 0.71187, 0.0), (0.03135, 0.00009, 0.82521))
SRGB = ((0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410))


def srgb_light(value):
    return value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4


def rgb_profile(name, primaries, light):
    """`light` gives the linear light of a value, both from 0 to 1."""
    tags = {f"{colour}XYZ": _xyz(xyz) for colour, xyz in zip("rgb", primaries, strict=True)}
    return _profile(name, b"mntrRGB XYZ ", tags | {f"{colour}TRC": _curve(light) for colour in "rgb"})


def grey_profile(name, light):
    return _profile(name, b"mntrGRAYXYZ ", {"kTRC": _curve(light)})


def press_profile(name, cyan_lab):
    """A press whose pure cyan has that colour. Any other ink prints black."""
    paper, black = (100, 0, 0), (0, 0, 0)
    corners = (black if any(others) else cyan_lab if cyan else paper for cyan, *others in product((0, 1), repeat=4))
    grid = b"".join(bytes((round(2.55 * lightness), a + 128, b + 128)) for lightness, a, b in corners)
    identity = _fixed(1, 0, 0, 0, 1, 0, 0, 0, 1)
    table = b"mft1\0\0\0\0\4\3\2\0" + identity + bytes(range(256)) * 4 + grid + bytes(range(256)) * 3
    return _profile(name, b"prtrCMYKLab ", {"A2B0": table, "A2B1": table})


def _profile(name, kinds, tags):
    text = name.encode() + b"\0"
    tags = {"desc": b"desc\0\0\0\0" + struct.pack(">I", len(text)) + text + bytes(78), "wtpt": _xyz(D50), **tags}
    start, index, body = 132 + 12 * len(tags), b"", b""
    for tag, content in tags.items():
        index += struct.pack(">4sII", tag.encode(), start + len(body), len(content))
        body += content + bytes(-len(content) % 4)
    header = struct.pack(">I4xI12s12x4s28x", start + len(body), 0x02100000, kinds, b"acsp") + _fixed(*D50)
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + index + body


def _xyz(xyz):
    return b"XYZ \0\0\0\0" + _fixed(*xyz)


def _curve(light):
    return b"curv\0\0\0\0" + struct.pack(">I256H", 256, *(round(65535 * light(step / 255)) for step in range(256)))


def _fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(number * 65536) for number in numbers))
