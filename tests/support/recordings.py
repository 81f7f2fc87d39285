"""Real recordings from other projects. They are not in this repository, so tests that use them skip without them."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
FOLDER = Path(os.environ.get("RECORDINGS", REPOSITORY.parent / "shared" / "media"))


def recording(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not in {FOLDER}; set RECORDINGS to a folder that has it")
    return FOLDER / name
