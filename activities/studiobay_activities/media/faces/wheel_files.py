"""Data files that their makers publish only inside a wheel. They are fetched once, and the wheel is never installed."""

import asyncio
import hashlib
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from studiobay.base.problems import Refusal
from studiobay_activities.speech.libraries import run_module

# The same wheel on every machine, since none of its code is run.
_ONE_WHEEL = ("--no-deps", "--only-binary=:all:", "--python-version=3.11", "--abi=cp311")
_PLATFORMS = ("--platform=manylinux_2_28_x86_64", "--platform=manylinux2014_x86_64")


@dataclass(frozen=True)
class WheelFiles:
    about: str
    requirement: str
    sha256: Mapping[str, str]
    """Of each file, by its path in the wheel."""

    @property
    def folder(self) -> Path:
        return user_cache_path("studiobay") / "data" / self.requirement.replace("==", "-")

    async def fetched(self) -> list[Path]:
        """In the order of `sha256`. pip does the fetching, so the user's index, proxy and certificates hold."""
        if not await asyncio.to_thread(self._are_in, self.folder):
            try:
                await self._fetch()
            except (OSError, KeyError, zipfile.BadZipFile) as error:
                by_hand = f"copy {' and '.join(self.sha256)} from that package's wheel into {self.folder}"
                raise Refusal(
                    f"Could not fetch {self.about} ({self.requirement}): {error}",
                    f"That needs the network once, on the worker. Without one, {by_hand}.",
                ) from error
        return [_in(self.folder, member) for member in self.sha256]

    async def _fetch(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as aside:
            options = ("--quiet", "--disable-pip-version-check", "--no-input", "--retries=2", f"--dest={aside}")
            await run_module("pip", "download", *options, *_ONE_WHEEL, *_PLATFORMS, self.requirement, given="")
            await asyncio.to_thread(self._unpack, Path(aside))

    def _unpack(self, aside: Path) -> None:
        with zipfile.ZipFile(next(aside.glob("*.whl"))) as wheel:
            for member in self.sha256:
                _in(aside, member).write_bytes(wheel.read(member))
        if not self._are_in(aside):
            raise OSError("what came does not have the expected SHA-256.")
        for member in self.sha256:
            _in(aside, member).replace(_in(self.folder, member))

    def _are_in(self, folder: Path) -> bool:
        files = ((_in(folder, member), sha256) for member, sha256 in self.sha256.items())
        return all(file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == it for file, it in files)


def _in(folder: Path, member: str) -> Path:
    return folder / PurePosixPath(member).name
