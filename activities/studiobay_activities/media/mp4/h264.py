"""As much of H.264 as it takes to put the frames of several encoders into one stream.

Every encoder numbers its parameter sets from 0, so all but the first encoder's get other numbers, and each of their
slices is made to name the new one. A number is replaced by one whose code is whole bytes longer or shorter, so the
rest of the slice keeps its alignment and its bytes.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_

SLICE, IDR_SLICE, SPS, PPS = 1, 5, 7, 8

MOST_SETS = 16
"""Of each kind, among the sources of one stream. Only 17 numbers can take the place of 0, and our encoder needs one."""

_HIGH_PROFILE = 100
_SLICE_HEAD = re.compile(rb".{10}.*?[^\0-\3]|.*", re.DOTALL)
"""It holds the number, and ends where no escape sequence can be cut in two."""


class Malformed(ValueError):
    pass


def nal_units(packet: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(packet):
        start, at = at + 4, at + 4 + int.from_bytes(packet[at : at + 4])
        if not start < at <= len(packet) or packet[start] & 0x80:
            raise Malformed
        yield packet[start:at]


def kind_of(unit: bytes) -> int:
    return unit[0] & 0x1F


@dataclass(frozen=True)
class ParameterSets:
    """All that one encoder's frames refer to."""

    units: tuple[bytes, ...]

    @classmethod
    def in_entry(cls, entry: bytes) -> "ParameterSets":
        """Those of an MP4's sample entry."""
        record, at, units = entry.partition(b"avcC")[2], 5, []
        if len(record) < 7 or record[4] & 3 != 3:  # Its units' lengths are not of four bytes.
            raise Malformed
        for mask in (0x1F, 0xFF):
            count, at = record[at] & mask, at + 1
            for _ in range(count):
                start, at = at + 2, at + 2 + int.from_bytes(record[at : at + 2])
                units.append(record[start:at])
        return cls(()).plus(units)

    def plus(self, units: Iterable[bytes]) -> "ParameterSets":
        return ParameterSets(tuple(sorted({*self.units, *(unit.rstrip(b"\0") for unit in units)}, key=_identity)))

    def of_kind(self, kind: int) -> list[bytes]:
        return [unit for unit in self.units if kind_of(unit) == kind]

    @property
    def are_consistent(self) -> bool:
        """There are some of each kind, and no number is given to two."""
        named = set(map(_identity, self.units))
        needed = {(SPS, _Bits(unit, 1).numbers(2)[1]) for unit in self.of_kind(PPS)}
        return len(named) == len(self.units) and bool(needed) and needed <= named

    def record(self) -> bytes:
        """The content of `avcC`, for 8-bit 4:2:0. It states what is needed to decode them all."""
        sequences, pictures = self.of_kind(SPS), self.of_kind(PPS)
        profiles, constraints, levels = zip(*(unit[1:4] for unit in sequences), strict=True)
        head = bytes([1, max(profiles), reduce(and_, constraints), max(levels), 0xFF, 0xE0 | len(sequences)])
        listed = [b"".join(struct.pack(">H", len(unit)) + unit for unit in units) for units in (sequences, pictures)]
        depths = b"\xfd\xf8\xf8\0" if max(profiles) >= _HIGH_PROFILE else b""
        return head + listed[0] + bytes([len(pictures)]) + listed[1] + depths


@dataclass(frozen=True)
class Renumbering:
    """Of one encoder's frames, for their place in a stream."""

    own: ParameterSets
    numbers: Mapping[tuple[int, int], int]
    """By a set's kind and its own number."""
    is_first: bool

    @cached_property
    def units(self) -> list[bytes]:
        return [self._set(unit) for unit in self.own.units]

    def frame(self, packet: bytes, is_keyframe: bool) -> bytes:
        """Only its slices. The other units say nothing of the picture, and may say where and when it was recorded."""
        units = [unit for unit in nal_units(packet) if kind_of(unit) in (SLICE, IDR_SLICE)]
        if not self.is_first:
            # Some players read only the first sets of the header.
            units = [*(self.units if is_keyframe else ()), *map(self._slice, units)]
        return b"".join([part for unit in units for part in (len(unit).to_bytes(4), unit)])

    def _set(self, unit: bytes) -> bytes:
        bits = _Bits(unit, 4 if kind_of(unit) == SPS else 1)
        for kind in (SPS,) if kind_of(unit) == SPS else (PPS, SPS):
            bits.renumber(kind, self.numbers)
        return bits.escaped(realigned=True)

    def _slice(self, unit: bytes) -> bytes:
        head = _SLICE_HEAD.match(unit)
        assert head
        (bits := _Bits(head[0], 1)).numbers(2)  # Its first macroblock, and its type.
        bits.renumber(PPS, self.numbers)
        return bits.escaped() + unit[head.end() :]


def renumberings(encoders: Sequence[ParameterSets]) -> dict[ParameterSets, Renumbering]:
    """The first keeps its numbers, and so its bytes."""
    taken: set[tuple[int, int]] = set()
    found: dict[ParameterSets, Renumbering] = {}
    for sets in dict.fromkeys(encoders):
        numbers = {}
        for kind, own in map(_identity, sets.units):
            fitting = range(32) if kind == SPS else (n for n in range(256) if len(_code(n)) % 8 == len(_code(own)) % 8)
            numbers[kind, own] = next(number for number in (own, *fitting) if (kind, number) not in taken)
            taken.add((kind, numbers[kind, own]))
        found[sets] = Renumbering(sets, numbers, is_first=not found)
    return found


def _identity(unit: bytes) -> tuple[int, int]:
    return kind_of(unit), _Bits(unit, 4 if kind_of(unit) == SPS else 1).numbers(1)[0]


def _code(number: int) -> str:
    """Exponential Golomb."""
    return "0" * ((number + 1).bit_length() - 1) + f"{number + 1:b}"


class _Bits:
    def __init__(self, unit: bytes, skipped_bytes: int) -> None:
        plain = unit.replace(b"\0\0\3", b"\0\0")
        self._bits = f"{int.from_bytes(plain):0{8 * len(plain)}b}"
        self._at = 8 * skipped_bytes

    def numbers(self, count: int) -> list[int]:
        read = []
        for _ in range(count):
            if (zeros := self._bits.find("1", self._at) - self._at) < 0:
                raise Malformed
            start, self._at = self._at, self._at + 2 * zeros + 1
            read.append(int(self._bits[start : self._at], 2) - 1)
        return read

    def renumber(self, kind: int, numbers: Mapping[tuple[int, int], int]) -> None:
        start, [own] = self._at, self.numbers(1)
        code = _code(numbers.get((kind, own), own))
        self._bits, self._at = self._bits[:start] + code + self._bits[self._at :], start + len(code)

    def escaped(self, *, realigned: bool = False) -> bytes:
        bits = self._bits.rstrip("0") if realigned else self._bits
        plain = (int(bits, 2) << -len(bits) % 8).to_bytes(-(-len(bits) // 8))
        return re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", plain)
