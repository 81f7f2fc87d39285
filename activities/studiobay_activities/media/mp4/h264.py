"""As much of H.264's syntax as it takes to tell whether frames can be copied."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_

from studiobay_activities.media.mp4.bits import Bits, Malformed

SLICE, IDR_SLICE, SPS, PPS = 1, 5, 7, 8
BASELINE, MAIN, HIGH = 66, 77, 100


def nal_units(packet: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(packet):
        start, at = at + 4, at + 4 + int.from_bytes(packet[at : at + 4])
        if not start < at <= len(packet) or packet[start] & 0x80:
            raise Malformed
        yield packet[start:at]


def kind_of(unit: bytes) -> int:
    return unit[0] & 0x1F


def opened(parameter_set: bytes) -> Bits:
    """At its number."""
    return Bits(parameter_set, 4 if kind_of(parameter_set) == SPS else 1)


def identity(parameter_set: bytes) -> tuple[int, int]:
    return kind_of(parameter_set), opened(parameter_set).number()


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
        return ParameterSets(tuple(sorted({*self.units, *(unit.rstrip(b"\0") for unit in units)}, key=identity)))

    def of_kind(self, kind: int) -> list[bytes]:
        return [unit for unit in self.units if kind_of(unit) == kind]

    @property
    def are_consistent(self) -> bool:
        """There are some of each kind, no number is given to two, and all need the same room in a decoder."""
        named = set(map(identity, self.units))
        needed = {(SPS, opened(unit).skip(1).number()) for unit in self.of_kind(PPS)}
        rooms = set(map(_references, self.of_kind(SPS)))
        return len(named) == len(self.units) and bool(needed) and needed <= named and len(rooms) == 1

    @property
    def references(self) -> int:
        """How many frames a decoder must keep."""
        [count] = set(map(_references, self.of_kind(SPS)))
        return count

    def record(self) -> bytes:
        """The content of `avcC`, for 8-bit 4:2:0. It states what is needed to decode them all."""
        sequences, pictures = self.of_kind(SPS), self.of_kind(PPS)
        profiles, constraints, levels = zip(*(unit[1:4] for unit in sequences), strict=True)
        head = bytes([1, max(profiles), reduce(and_, constraints), max(levels), 0xFF, 0xE0 | len(sequences)])
        listed = [b"".join(struct.pack(">H", len(unit)) + unit for unit in units) for units in (sequences, pictures)]
        depths = b"\xfd\xf8\xf8\0" if max(profiles) >= HIGH else b""
        return head + listed[0] + bytes([len(pictures)]) + listed[1] + depths


def _references(sps: bytes) -> int:
    """`max_num_ref_frames`, by section 7.3.2.1.1 of the standard, for 4:2:0."""
    bits = opened(sps).skip(1)
    if sps[1] >= HIGH:
        bits.skip(3).flag()
        for coefficients in [16] * 6 + [64] * 2 if bits.flag() else ():
            scale, left = 8, coefficients * bits.flag()
            while scale and left:
                scale, left = (scale + bits.signed()) % 256, left - 1
    if (order_type := bits.skip(1).number()) == 0:
        bits.skip(1)
    elif order_type == 1:
        bits.flag()
        bits.skip(bits.skip(2).number())
    return bits.number()
