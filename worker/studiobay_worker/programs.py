"""The outside programs that StudioBay runs: taken from PATH, else fetched once from conda-forge."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from filelock import FileLock
from platformdirs import user_cache_path

from studiobay.base.problems import Refusal

Program = Literal["ffmpeg", "temporal"]

PACKAGES = {"ffmpeg": "ffmpeg >=8,<10 gpl*", "temporal": "temporalio-cli >=1.7,<2"}
_BY_HAND = {
    "ffmpeg": "Install ffmpeg 5.1 or newer, with libx264, and put it on PATH: "
    "`apt install ffmpeg`, `brew install ffmpeg`, or see https://ffmpeg.org/download.html.",
    "temporal": "Install Temporal's command line and put it on PATH: "
    "`brew install temporal`, or see https://docs.temporal.io/cli.",
}
# That of ffmpeg 5.1. Builds from git have no release number, but every build states its libraries' versions.
_OLDEST_LIBAVCODEC = (59, 37)


def locate(name: Program) -> Path:
    """The program's path; ffprobe is beside ffmpeg. Blocks for the download, the first time that one is needed."""
    return installed(name) or fetch(PACKAGES[name], by_hand=_BY_HAND[name]) / name


def installed(name: Program) -> Path | None:
    """What `locate` would give, if it needs no download."""
    for folder in os.get_exec_path():
        found = shutil.which(name, path=folder)
        if found and (name != "ffmpeg" or _is_usable_ffmpeg(Path(found))):
            return Path(found).absolute()
    prefix = _prefix(PACKAGES[name])
    return prefix / "bin" / name if _is_complete(prefix) else None


def fetch(package: str, *, by_hand: str = "") -> Path:
    """The `bin` folder of a conda-forge package, installed in the user's cache folder unless it is there already."""
    prefix = _prefix(package)
    try:
        with FileLock(prefix.with_suffix(".lock")):
            if not _is_complete(prefix):
                print(f"Fetching {package.split()[0]} from conda-forge into {prefix}, once.", file=sys.stderr)
                # Packages have their own path written into them, so they cannot be built aside and renamed.
                shutil.rmtree(prefix, ignore_errors=True)
                with ThreadPoolExecutor(1) as thread:  # The caller may be inside an event loop already.
                    thread.submit(asyncio.run, _install(package, prefix)).result()
                (prefix / ".complete").touch()
    except Exception as error:  # rattler's errors share no base class.
        raise Refusal(f"Could not fetch {package.split()[0]} from conda-forge: {error}", by_hand) from error
    return prefix / "bin"


async def _install(package: str, prefix: Path) -> None:
    import rattler

    downloads = prefix.with_suffix(".downloads")
    records = await rattler.solve(
        ["conda-forge"],
        [package],
        gateway=rattler.Gateway(cache_dir=downloads / "index", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    print(f"Downloading {sum(record.size or 0 for record in records) / 1e6:.0f} MB.", file=sys.stderr)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)
    shutil.rmtree(downloads, ignore_errors=True)


def _prefix(package: str) -> Path:
    wanted = hashlib.sha256(package.encode()).hexdigest()[:8]
    return user_cache_path("studiobay") / "programs" / f"{package.split()[0]}-{wanted}"


def _is_complete(prefix: Path) -> bool:
    return (prefix / ".complete").exists()


def _is_usable_ffmpeg(ffmpeg: Path) -> bool:
    if not os.access(ffmpeg.with_name("ffprobe"), os.X_OK):
        return False
    try:
        banner = subprocess.run([ffmpeg, "-version"], stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return False
    version = re.search(rb"^libavcodec +(\d+)\. *(\d+)", banner, re.MULTILINE)
    return b"--enable-libx264" in banner and bool(version and (int(version[1]), int(version[2])) >= _OLDEST_LIBAVCODEC)
