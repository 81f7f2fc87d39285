"""The colour spaces that files name."""

from typing import NamedTuple

Primaries = tuple[float, ...]
"""The x and y of red, green, blue and white."""

Transfer = float | str
"""A plain power, or `srgb`, `pq` or `hlg`."""


class ColourSpace(NamedTuple):
    primaries: Primaries
    transfer: Transfer

    @property
    def is_hdr(self) -> bool:
        return self.transfer in ("pq", "hlg")

    def is_like(self, other: "ColourSpace") -> bool:
        apart = max(abs(ours - theirs) for ours, theirs in zip(self.primaries, other.primaries, strict=True))
        return self.transfer == other.transfer and apart < 0.005


_D65 = (0.3127, 0.3290)
_BT709 = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, *_D65)
_BT2020 = (0.708, 0.292, 0.170, 0.797, 0.131, 0.046, *_D65)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)

SRGB = ColourSpace(_BT709, "srgb")
BT709 = ColourSpace(_BT709, 2.4)
ADOBE_RGB = ColourSpace((0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *_D65), 563 / 256)

# By ffmpeg's names and by ITU-T H.273's numbers. Players show the others, which are close to BT.709, as if they were.
_PRIMARIES: dict[str | int, Primaries] = {
    **dict.fromkeys(("bt709", 1), _BT709),
    **dict.fromkeys(("bt2020", 9), _BT2020),
    **dict.fromkeys(("smpte431", 11), (*_P3, 0.314, 0.351)),
    **dict.fromkeys(("smpte432", 12), (*_P3, *_D65)),
}
_TRANSFERS: dict[str | int, Transfer] = {
    **dict.fromkeys(("linear", 8), 1.0),
    **dict.fromkeys(("smpte2084", 16), "pq"),
    **dict.fromkeys(("arib-std-b67", 18), "hlg"),
}


def named(primaries: str | int, transfer: str | int, usual: ColourSpace) -> ColourSpace:
    space = ColourSpace(usual.primaries, _TRANSFERS.get(transfer, usual.transfer))
    return space._replace(primaries=_PRIMARIES.get(primaries, _BT2020 if space.is_hdr else usual.primaries))
