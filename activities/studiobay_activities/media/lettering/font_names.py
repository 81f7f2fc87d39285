"""Finding a typeface by its name: among those that come with StudioBay, and then the worker's own."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean, shortened
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.lettering.typeface import FAMILY

_BUNDLED = {
    FAMILY: ("figo", "figbo"),
    "Noto Sans": ("notos", "notosbo"),
    "Ubuntu": ("ubuntu", "ubuntubo"),
    "Cascadia Mono": ("cascadia", "cascadiab"),
    "Fira Mono": ("fimo", "fimbo"),
    "Space Mono": ("spacemo", "spacembo"),
    "Ubuntu Mono": ("ubuntm", "ubuntmbo"),
}
"""What `pymupdf-fonts` calls the regular and the bold of each."""

_LISTED = "%{family}\t%{fullname}\t%{fontformat}\t%{slant}\t%{width}\t%{weight}\t%{index}\t%{file}\n"
_NORMAL_WIDTH, _WEIGHTS = 100, (80, 200)
"""On fontconfig's scales."""


class Installed(NamedTuple):
    slant: float
    width: float
    weight: float
    file: Path
    index_in_file: int


class Named(NamedTuple):
    name: str
    faces: tuple[str | Installed, ...]
    """The regular and the bold. Text is the name of one that is bundled."""


def typeface_named(name: str, ffmpeg: Ffmpeg) -> Named:
    """A family, such as `Open Sans`, or one face of it, such as `Open Sans Light`. Blocks."""
    if found := next((known for known in _BUNDLED if _folded(known) == _folded(name)), None):
        return Named(found, _BUNDLED[found])
    families: dict[str, list[Installed]] = defaultdict(list)
    single: dict[str, list[Installed]] = {}
    for its_families, its_names, face in _installed(ffmpeg):
        for family in its_families:
            families[family].append(face)
        single |= {full_name: [face] for full_name in its_names}
    for known, faces in (*sorted(families.items()), *sorted(single.items())):
        if _folded(known) == _folded(name):
            return Named(known, tuple(_nearest(faces, weight) for weight in _WEIGHTS))
    hint = f"{did_you_mean(name, [*_BUNDLED, *families])} Or give the font's file."
    raise Refusal(f"No font on this worker is named `{shortened(name, 60)}`.", hint)


def _nearest(faces: list[Installed], weight: int) -> Installed:
    return min(faces, key=lambda it: (it.slant, abs(it.width - _NORMAL_WIDTH), abs(it.weight - weight), it))


def _installed(ffmpeg: Ffmpeg) -> Iterator[tuple[list[str], list[str], Installed]]:
    """Each face with the names of its family, and its own."""
    if (program := shutil.which("fc-list") or shutil.which(ffmpeg.beside("fc-list"))) is None:
        return
    listed = subprocess.run([program, "--format", _LISTED], capture_output=True, text=True, errors="surrogateescape")
    for line in listed.stdout.splitlines():
        with suppress(ValueError):  # A variable font's range of weights is also listed one by one.
            families, names, kind, slant, width, weight, index, file = line.split("\t")
            # The upper half of the index counts a variable font's named weights.
            face = Installed(float(slant), float(width), float(weight), Path(file), int(index) & 0xFFFF)
            if kind in ("TrueType", "CFF") and not face.file.suffix.startswith(".woff"):
                yield families.split(","), names.split(","), face


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
