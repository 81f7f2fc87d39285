"""Where a recording is silent, as far as `silence_cut` and `cut_text` have found."""

from collections.abc import Iterable
from fractions import Fraction

from studiobay.acts.cell import Cell
from studiobay.base.media import MediaRef
from studiobay.base.model import Model
from studiobay.base.spelling import counted
from studiobay.video.intervals import Interval


class Silences(Cell):
    """Its id is the asset's. Words whose times are estimated are kept out of these, and so outlast the cut."""

    kind = "studiobay_silences"

    media: MediaRef
    count: int
    has_short_pauses: bool = False
    """Those between words too, which `silence_cut` passes over."""

    def describe(self) -> str:
        return counted(self.count, "silence")


class _Stored(Model):
    milliseconds: list[tuple[int, int]]


def silences_to_bytes(silences: Iterable[Interval]) -> bytes:
    rows = [(round(start * 1000), round(end * 1000)) for start, end in silences]
    return _Stored(milliseconds=rows).model_dump_json().encode()


def silences_from_bytes(content: bytes) -> list[Interval]:
    rows = _Stored.model_validate_json(content).milliseconds
    return [(Fraction(start, 1000), Fraction(end, 1000)) for start, end in rows]
