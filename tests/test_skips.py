import os
import subprocess
import sys

import pytest

from tests.support.recordings import REPOSITORY

SKIPPING = {
    "test_recording.py": "from tests.support.recordings import recording\ndef test(): recording('example.mp4')",
    "test_marked.py": "import pytest\n@pytest.mark.skipif(True, reason='no disk')\ndef test(): pass",
    "test_module.py": "import pytest\npytest.importorskip('no_such_library')",
}


@pytest.mark.parametrize(("ci", "code", "tally"), [("", 0, "3 skipped"), ("true", 1, "1 failed, 2 errors")])
def test_what_skips_elsewhere_fails_in_ci(tmp_path, ci, code, tally):
    for name, text in SKIPPING.items():
        (tmp_path / name).write_text(text)
    settings = ["-c", REPOSITORY / "pyproject.toml", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
    env = os.environ | {"CI": ci, "RECORDINGS": str(tmp_path)}

    ran = subprocess.run([sys.executable, "-m", "pytest", *settings, tmp_path], env=env, capture_output=True, text=True)

    assert (ran.returncode, tally in ran.stdout) == (code, True), ran.stdout + ran.stderr
    assert f"example.mp4 is not in {tmp_path}" in ran.stdout
