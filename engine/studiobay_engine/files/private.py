"""Keeping files from the machine's other users."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(path: Path) -> bool:
    """Whether that changed it. What is missing, is someone else's or is on a read-only disk stays as it is."""
    with suppress(OSError):
        status = path.stat()
        if status.st_mode & _OTHERS and status.st_uid == os.geteuid():
            path.chmod(stat.S_IMODE(status.st_mode) & ~_OTHERS)
            return True
    return False


def private_opener(path: str, flags: int) -> int:
    """For `open`, so that a new file is never readable by others, even for a moment."""
    return os.open(path, flags, 0o600)
