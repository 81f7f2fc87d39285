"""The home is its owner's alone: it holds the operator's token, keys, and recordings that nobody has approved."""

import os
import shlex
import stat
import sys
from contextlib import suppress
from pathlib import Path

from studiobay.base.problems import Refusal
from studiobay_engine.files.private import make_private

_FOLDERS = ("temporal", "media", "cache", "retracted")
_FILES = ("studiobay.toml", "studiobay.db*", "worker*.log", "temporal/*")
_MEANT_FOR_OTHERS = ("published", "exports")

_READ_OR_WRITE_BY_OTHERS = 0o066
_ENTERED_BY_OTHERS = 0o011

LONGEST_HOME = 480
"""In bytes. SQLite opens no file whose path, with links followed, is over 512."""


def usable_home(given: Path) -> Path:
    """Its full path. Refuses one that could not hold the databases, or be named in them."""
    home = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 (it leaves an unknown `~name` as it is)
    hint = "Set STUDIOBAY_HOME to another folder, and move what is there."
    if (length := len(os.fsencode(os.path.realpath(home)))) > LONGEST_HOME:
        raise Refusal(f"The home's path is {length:,} bytes long, and SQLite allows for {LONGEST_HOME}.", hint)
    try:
        str(home).encode()
    except UnicodeError:
        raise Refusal(f"The home's path, {home}, is not UTF-8.", hint) from None
    return home


def secure_home(home: Path) -> None:
    """Make it if it is missing, and close it to other users. A home that cannot be changed is used as it is.

    Its owner may let others pass through it, to a folder such as `published`, so what is private is closed as well.
    """
    with suppress(OSError):
        home.mkdir(0o700, parents=True, exist_ok=True)
        found = home.stat()
        is_shared = found.st_mode & stat.S_ISVTX  # Such as /tmp.
        if found.st_mode & _READ_OR_WRITE_BY_OTHERS and not is_shared and make_private(home):
            _say_closed(home)
        for path in (path for pattern in (*_FOLDERS, *_FILES) for path in home.glob(pattern)):
            if not path.is_symlink():
                make_private(path)
        # Folders that root made in another user's home would lock that user out.
        if home.stat().st_mode & _ENTERED_BY_OTHERS and (os.geteuid() or not found.st_uid):
            for name in _FOLDERS:
                (home / name).mkdir(0o700, exist_ok=True)


def _say_closed(home: Path) -> None:
    if shared := [name for name in _MEANT_FOR_OTHERS if (home / name).is_dir()]:
        remedy = f"chmod 711 {shlex.quote(str(home))}"
        print(f"{home} is now private. If other users read its {' or '.join(shared)}: {remedy}", file=sys.stderr)
