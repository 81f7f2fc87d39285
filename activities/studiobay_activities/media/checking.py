"""The one place where stored bytes are held to their hash."""

import hashlib
import os
import time
from pathlib import Path
from typing import Self

from studiobay.media import BadMedia, MediaRef

_BLOCK_BYTES = 1 << 20

_TRUSTED_S = 600
"""How long a file that was found whole, and has not been written since, is not read again."""
_SETTLED_S = 2
"""File times are coarse, so a second write soon after the first may not show in them."""


class CheckedFile:
    """Reads a file for sending. Its last bytes are given only if all that was given has the hash of `ref`.

    So a destination that takes a file whole or not at all never gets a damaged one. After `check`, no damaged byte is
    given at all. Its methods block.
    """

    def __init__(self, file: Path, ref: MediaRef) -> None:
        try:
            self._content = file.open("rb", buffering=0)
        except FileNotFoundError:
            raise BadMedia(ref, "missing") from None
        self._ref = ref
        self._before = [hashlib.sha256()]
        """The state of the hash at the start of each block, as far as the file has been read."""
        self.size = os.fstat(self._content.fileno()).st_size

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._content.close()

    def check(self) -> None:
        self.read(self.size, 0)

    def read(self, start: int, most: int) -> bytes:
        last = max(min(start + most, self.size) - 1, 0) // _BLOCK_BYTES
        first = min(start // _BLOCK_BYTES, last)
        for skipped in range(len(self._before) - 1, first):
            self._block(skipped)
        blocks = b"".join(map(self._block, range(first, last + 1)))
        return blocks[start - first * _BLOCK_BYTES :][:most]

    def _block(self, number: int) -> bytes:
        start = number * _BLOCK_BYTES
        block = os.pread(self._content.fileno(), min(_BLOCK_BYTES, self.size - start), start)
        (after := self._before[number].copy()).update(block)
        if number + 1 == len(self._before):
            self._before.append(after)
        is_last = start + _BLOCK_BYTES >= self.size
        if after.hexdigest() != (self._ref.sha256 if is_last else self._before[number + 1].hexdigest()):
            raise BadMedia(self._ref, "damaged")
        return block


class Checker:
    """Remembers recent checks, since a player asks for the same video again at each seek. Its methods block."""

    def __init__(self) -> None:
        self._whole: dict[MediaRef, tuple[tuple[int, ...], float]] = {}

    def check(self, file: Path, ref: MediaRef) -> None:
        self._whole.pop(ref, None)
        now, state = time.time(), _state(file)
        with CheckedFile(file, ref) as content:
            content.check()
        recent = {known: seen for known, seen in self._whole.copy().items() if now < seen[1]}
        if state and now - state[-1] / 1e9 > _SETTLED_S:
            recent[ref] = (state, now + _TRUSTED_S)
        self._whole = recent

    def check_unless_recent(self, file: Path, ref: MediaRef) -> None:
        state, until = self._whole.get(ref, ((), 0))
        if time.time() >= until or state != _state(file):
            self.check(file, ref)


def _state(file: Path) -> tuple[int, ...]:
    """No write leaves these as they were. The last is the time of the last change."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns
