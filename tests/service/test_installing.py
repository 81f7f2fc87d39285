"""StudioBay installed outside the checkout. Its dependencies are borrowed from this environment, to save time."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from tests.support import footage
from tests.support.bay import clean_environment

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """It holds only what the image is built from, so that list is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for pattern in (line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")):
        for path in ROOT.glob(pattern):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / path.name)
    shutil.copy(ROOT / ".gitignore", folder)
    for arguments in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Everything"]:
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(source, repository, tmp_path):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    python, wanted = venv / "bin" / "python", f"git+{repository.as_uri()}"
    if source == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (wanted,) = tmp_path.glob("*.whl")
    run(python, "-m", "pip", "install", "--no-deps", wanted)
    # A folder named in a .pth file is not searched for more of them, so the editable install there stays unseen.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    outside = {"cwd": tmp_path, "env": clean_environment(STUDIOBAY_HOME=str(tmp_path / "home"))}
    assert str(ROOT / "core") not in run(python, "-c", "import sys; print(sys.path)", **outside)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run(venv / "bin" / "studiobay", "--version", **outside) == f"studiobay {version}\n"
    (licence,) = venv.glob("lib/*/site-packages/studiobay-*.dist-info/licenses/LICENSE")
    assert "Apache License" in licence.read_text()
    recording = footage.talk(tmp_path / "a.mp4", rate=10)

    done = json.loads(run(venv / "bin" / "studiobay", "run", recording, "--yes", "--json", **outside))

    assert done["state"] == "completed"
    (published,) = (tmp_path / "home" / "published").glob("*.mp4")
    assert published.read_bytes() == Path(done["render"]["path"]).read_bytes()
    card = [{"tool": "add_title_card", "args": {"text": "Title"}}, {"tool": "render", "args": {"preset": "draft"}}]
    (plan := tmp_path / "card.json").write_text(json.dumps({"steps": card}))
    no_fonts = outside["env"] | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    arguments = ("run", "--plan", plan, "--project", "card", "--json")
    lettered = json.loads(run(venv / "bin" / "studiobay", *arguments, cwd=tmp_path, env=no_fonts))
    assert footage.frames(lettered["render"]["path"], 320, 180).max() > 200
    installed = {path.relative_to(site) for site in venv.glob("lib/*/site-packages") for path in site.rglob("*")}
    tracked = run("git", "ls-files", "*/studiobay*", cwd=repository).splitlines()
    assert {Path(*Path(name).parts[1:]) for name in tracked} - installed == set()
