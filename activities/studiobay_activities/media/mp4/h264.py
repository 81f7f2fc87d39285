"""As much of H.264's syntax as it takes to tell whether frames can be copied."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_

from studiobay_activities.media.mp4.bits import Bits, Malformed

SLICE, IDR_SLICE, SPS, PPS = 1, 5, 7, 8
BASELINE, MAIN, HIGH = 66, 77, 100
_HIGHEST_LEVEL = 52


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

    @cached_property
    def sequences(self) -> dict[int, "Sequence"]:
        """By the number of each picture set. Raises `Malformed` if one is missing, or a number is given to two."""
        named = {identity(unit): unit for unit in self.units}
        used = {opened(unit).number(): (SPS, opened(unit).skip(1).number()) for unit in self.of_kind(PPS)}
        if len(named) < len(self.units) or not used or not named.keys() >= set(used.values()):
            raise Malformed
        return {number: Sequence.of(named[sps]) for number, sps in used.items()}

    def record(self) -> bytes:
        """The content of `avcC`, for 8-bit 4:2:0. It states what is needed to decode them all."""
        sequences, pictures = self.of_kind(SPS), self.of_kind(PPS)
        profiles, constraints, levels = zip(*(unit[1:4] for unit in sequences), strict=True)
        head = bytes([1, max(profiles), reduce(and_, constraints), max(levels), 0xFF, 0xE0 | len(sequences)])
        listed = [b"".join(struct.pack(">H", len(unit)) + unit for unit in units) for units in (sequences, pictures)]
        depths = b"\xfd\xf8\xf8\0" if max(profiles) >= HIGH else b""
        return head + listed[0] + bytes([len(pictures)]) + listed[1] + depths


@dataclass(frozen=True)
class Sequence:
    """What matters here of a sequence parameter set."""

    is_common: bool
    """Any player takes it: at most High and level 5.2, and coded in frames."""
    references: int
    """How many frames a decoder must keep."""
    frame_number_bits: int

    @classmethod
    def of(cls, sps: bytes) -> "Sequence":
        """By section 7.3.2.1.1 of the standard, for 4:2:0."""
        profile, _, level = sps[1:4]
        bits = opened(sps).skip(1)
        if profile >= HIGH:
            bits.skip(3).flag()
            for coefficients in [16] * 6 + [64] * 2 if bits.flag() else ():
                scale, left = 8, coefficients * bits.flag()
                while scale and left:
                    scale, left = (scale + bits.signed()) % 256, left - 1
        frame_number_bits, order_type = bits.number() + 4, bits.number()
        if order_type == 0:
            bits.skip(1)
        elif order_type == 1:
            bits.flag()
            bits.skip(bits.skip(2).number())
        references, _, has_only_frames = bits.number(), bits.flag(), bits.skip(2).flag()
        is_common = profile in (BASELINE, MAIN, HIGH) and level <= _HIGHEST_LEVEL and has_only_frames
        return cls(is_common, references, frame_number_bits)
