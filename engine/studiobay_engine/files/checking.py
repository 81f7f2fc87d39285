"""The one place where stored bytes are held to their hash."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from studiobay.base.media import BadMedia, MediaRef

_BLOCK_BYTES = 1 << 20

_NOTED_FROM_BYTES = 16 << 20
"""A smaller file takes no time to check."""
_TRUSTED_S = 3600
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
        self.status = os.fstat(self._content.fileno())
        self.size = self.status.st_size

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
    """Notes its checks of large files in a folder. Its methods block.

    Without that, work on a small part of a large file would read all of it, and so would a player at each seek.
    """

    def __init__(self, notes: Path) -> None:
        self._notes = notes

    def check(self, file: Path, ref: MediaRef) -> None:
        was_noted = bool(self._trusted_until(file, ref))
        self.forget(ref)
        with CheckedFile(file, ref) as content:
            now, status = time.time(), content.status
            content.check()
        if status.st_size >= _NOTED_FROM_BYTES and (was_noted or now - status.st_ctime > _SETTLED_S):
            self._note(ref, status, now + _TRUSTED_S)

    def check_unless_recent(self, file: Path, ref: MediaRef) -> None:
        if self._trusted_until(file, ref) < time.time():
            self.check(file, ref)

    def note_stored(self, file: Path, ref: MediaRef, mtime_ns: int) -> None:
        """Count as checked a file that was just hashed, and then given a time finer than a write would give it.

        If it has another time, it was written since, or its file system is too coarse to show a write.
        """
        with suppress(FileNotFoundError):
            if (status := file.stat()).st_size >= _NOTED_FROM_BYTES and status.st_mtime_ns == mtime_ns:
                self._note(ref, status, time.time() + _TRUSTED_S)

    def touch(self, file: Path, ref: MediaRef) -> None:
        """Give the file the present time, without that counting as a write."""
        until = self._trusted_until(file, ref)
        os.utime(file, ns=(now := time.time_ns(), now))  # Finer than the time that a write would give it.
        if until:
            self._note(ref, file.stat(), until)

    def forget(self, ref: MediaRef) -> None:
        with suppress(OSError):
            (self._notes / ref.filename).unlink()

    def _trusted_until(self, file: Path, ref: MediaRef) -> float:
        with suppress(OSError, ValueError):
            state, _, until = (self._notes / ref.filename).read_text().partition(" ")
            if state == _state(file.stat()):
                return float(until)
        return 0

    def _note(self, ref: MediaRef, status: os.stat_result, until: float) -> None:
        with suppress(OSError):  # It only saves time, and a process that only reads may be unable to write here.
            self._notes.mkdir(exist_ok=True)
            (self._notes / ref.filename).write_text(f"{_state(status)} {until}")


def _state(status: os.stat_result) -> str:
    """No write leaves these as they were."""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
