"""The bits of an H.264 unit, without the escape bytes that keep start codes out of it."""

import re


class Malformed(ValueError):
    pass


def code(number: int) -> str:
    """Exponential Golomb."""
    return "0" * ((number + 1).bit_length() - 1) + f"{number + 1:b}"


class Bits:
    def __init__(self, unit: bytes, skipped_bytes: int) -> None:
        plain = unit.replace(b"\0\0\3", b"\0\0")
        self._bits = f"{int.from_bytes(plain):0{8 * len(plain)}b}"
        self._at = 8 * skipped_bytes

    def flag(self) -> bool:
        self._at += 1
        return self._bits.startswith("1", self._at - 1)

    def skip_bits(self, count: int) -> "Bits":
        self._at += count
        return self

    def number(self) -> int:
        if (zeros := self._bits.find("1", self._at) - self._at) < 0:
            raise Malformed
        start, self._at = self._at, self._at + 2 * zeros + 1
        return int(self._bits[start : self._at], 2) - 1

    def signed(self) -> int:
        return (number + 1) // 2 if (number := self.number()) % 2 else -number // 2

    def skip(self, numbers: int) -> "Bits":
        for _ in range(numbers):
            self.number()
        return self

    def renumber(self, numbers: dict[int, int]) -> None:
        start, own = self._at, self.number()
        new = code(numbers.get(own, own))
        self._bits, self._at = self._bits[:start] + new + self._bits[self._at :], start + len(new)

    def escaped(self, *, realigned: bool = False) -> bytes:
        """`realigned` is for a whole unit, which ends with a 1 and then zeros up to a byte."""
        bits = self._bits.rstrip("0") if realigned else self._bits
        plain = (int(bits, 2) << -len(bits) % 8).to_bytes(-(-len(bits) // 8))
        return re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", plain)
