"""Real recordings from other projects. CONTRIBUTING.md says where each comes from."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
FOLDER = Path(os.environ.get("RECORDINGS") or REPOSITORY.parent / "shared" / "media").absolute()


def recording(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not in {FOLDER}; set RECORDINGS to a folder that has it (see CONTRIBUTING.md)")
    return FOLDER / name
