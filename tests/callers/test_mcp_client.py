"""`studiobay mcp` in a new home, under the official TypeScript client."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import footage
from tests.support.bay import PROGRAM, clean_environment, command
from tests.support.fetch import node_folder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """Runs a command where the client is installed."""
    folder = shutil.copytree(Path(__file__).with_name("mcp_client"), tmp_path_factory.mktemp("mcp") / "client")
    path = {"PATH": f"{node_folder()}{os.pathsep}{os.environ['PATH']}"}

    def node(*arguments, env):
        ran = subprocess.run(arguments, cwd=folder, env=env | path, capture_output=True, text=True, timeout=400)
        assert ran.returncode == 0, ran.stderr
        return ran

    node("npm", "install", "--no-audit", "--no-fund", env=clean_environment())
    return node


async def test_from_a_recording_to_a_publish_that_only_a_person_can_answer(node, tmp_path):
    env = clean_environment(STUDIOBAY_HOME=str(tmp_path))
    footage.video(tmp_path / "inbox" / "talk.mp4", 3, rate=5)

    ran = node("npx", "tsx", "job.ts", PROGRAM, "mcp", "--project", "p", env=env)

    log = (await command("log", "p", "--json", env=env)).json
    assert [(act["tool"], act["state"]) for act in log] == [
        ("ingest", "applied"),
        ("assemble", "applied"),
        ("trim_clip", "applied"),
        ("trim_clip", "aborted"),
        ("add_title_card", "undone"),
    ]
    assert all("typescript-test" in act["actor"] for act in log)
    (waiting,) = (await command("runs", "--waiting", "--json", env=env)).json
    assert waiting["run"] in ran.stdout
    assert waiting["gates"][0]["digest"] not in ran.stdout + ran.stderr
    assert "token=" not in ran.stdout + ran.stderr
    assert "Traceback" not in ran.stderr
    assert not list(tmp_path.glob("published/**/*.mp4"))
