"""One H.264 stream from the frames of several encoders.

Every encoder numbers its parameter sets from 0, so all but the first encoder's get other numbers, and each of their
slices is made to name the new one. A number is replaced by one whose code is whole bytes longer or shorter, so the
rest of the slice keeps its alignment and its bytes.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from studiobay_activities.media.mp4 import h264
from studiobay_activities.media.mp4.bits import Bits, code
from studiobay_activities.media.mp4.h264 import IDR_SLICE, PPS, SLICE, SPS, ParameterSets, kind_of

MOST_SETS = 16
"""Of each kind, among the sources of one stream. Only 17 numbers can take the place of 0, and our encoder needs one."""

_SLICE_HEAD = re.compile(rb".{20}.*?[^\0-\3]|.*", re.DOTALL)
"""It holds the numbers, and ends where no escape sequence can be cut in two."""

_Numbers = dict[int, dict[int, int]]
"""A set's new number, by its kind and its own."""


class _Frame(NamedTuple):
    sets: ParameterSets
    slices: list[bytes]
    idr_number: int | None


class JoinedStream:
    """The first encoder's frames keep their numbers, and so their bytes."""

    def __init__(self, encoders: Iterable[ParameterSets]) -> None:
        self._numbers: dict[ParameterSets, _Numbers] = {}
        taken: set[tuple[int, int]] = set()
        for sets in dict.fromkeys(encoders):
            numbers = self._numbers[sets] = {SPS: {}, PPS: {}}
            for kind, own in map(h264.identity, sets.units):
                numbers[kind][own] = next(it for it in (own, *_fitting(kind, own)) if (kind, it) not in taken)
                taken.add((kind, numbers[kind][own]))
        self._first = next(iter(self._numbers))
        units = [_renumbered_set(unit, numbers) for sets, numbers in self._numbers.items() for unit in sets.units]
        sequences, pictures = (ParameterSets(tuple(units)).of_kind(kind) for kind in (SPS, PPS))
        if len({unit[1] for unit in sequences}) > 1:
            # OpenH264 shows a Baseline frame at once, ahead of those that it still holds. Such frames are Main too.
            sequences = [bytes([unit[0], max(unit[1], h264.MAIN)]) + unit[2:] for unit in sequences]
        self.sets = ParameterSets((*sequences, *pictures))

    def frames(self, packets: Iterable[tuple[ParameterSets, bytes]]) -> Iterator[bytes]:
        """Only their slices. The other units say nothing of the picture, and may say where and when it was made."""
        before = None
        for frame, following in pairwise(chain((_frame(*packet) for packet in packets), [None])):
            assert frame
            sets, units, number = frame
            if number is not None and following and following.idr_number == number:
                # A decoder may tell one IDR frame from the next by their numbers alone.
                new = next(it for it in _as_long_as(number, range(1 << 16)) if it not in (before, number))
                units, number = [_with_idr_number(unit, sets, {number: new}) for unit in units], new
            if sets != self._first:
                # Some players read only the header's first sets. Others forget the header's once they meet any here.
                repeated = () if number is None else self.sets.units
                units = [*repeated, *(_renumbered_slice(unit, self._numbers[sets]) for unit in units)]
            before = number
            yield b"".join([part for unit in units for part in (len(unit).to_bytes(4), unit)])


def _frame(sets: ParameterSets, packet: bytes) -> _Frame:
    slices = [unit for unit in h264.nal_units(packet) if kind_of(unit) in (SLICE, IDR_SLICE)]
    is_idr = kind_of(slices[0]) == IDR_SLICE
    return _Frame(sets, slices, _at_idr_number(_opened(slices[0])[0], sets).number() if is_idr else None)


def _fitting(kind: int, own: int) -> Iterable[int]:
    return range(32) if kind == SPS else _as_long_as(own, range(256))


def _as_long_as(own: int, numbers: range) -> Iterator[int]:
    """But for whole bytes."""
    return (number for number in numbers if len(code(number)) % 8 == len(code(own)) % 8)


def _renumbered_set(unit: bytes, numbers: _Numbers) -> bytes:
    bits = h264.opened(unit)
    for kind in (SPS,) if kind_of(unit) == SPS else (PPS, SPS):
        bits.renumber(numbers[kind])
    return bits.escaped(realigned=True)


def _renumbered_slice(unit: bytes, numbers: _Numbers) -> bytes:
    bits, rest = _opened(unit)
    bits.renumber(numbers[PPS])
    return bits.escaped() + rest


def _with_idr_number(unit: bytes, sets: ParameterSets, numbers: dict[int, int]) -> bytes:
    bits, rest = _opened(unit)
    _at_idr_number(bits, sets).renumber(numbers)
    return bits.escaped() + rest


def _opened(unit: bytes) -> tuple[Bits, bytes]:
    """The head of a slice, after its first macroblock and its type, at the number of its picture set. And the rest."""
    head = _SLICE_HEAD.match(unit)
    assert head
    return Bits(head[0], 1).skip(2), unit[head.end() :]


def _at_idr_number(opened: Bits, sets: ParameterSets) -> Bits:
    return opened.skip_bits(sets.sequences[opened.number()].frame_number_bits)
