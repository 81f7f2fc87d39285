"""The example plugin: its own tests, and a real run."""

import asyncio
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from studiobay_worker.testing import RecordedAct, check_inverse
from tests.governance.kit import all_history
from tests.support.bay import clean_environment, command, step

DRAFTS = Path(__file__).parents[2] / "examples" / "drafts"


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with runpy.run_path(DRAFTS / "drafts_service.py")["running"]() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
    sys.modules.pop("studiobay_drafts", None)


async def test_a_run_creates_the_draft_undo_deletes_it_and_the_recorded_act_passes_the_check(open_bay, service):
    bay = await open_bay('plugins = ["studiobay_drafts"]', worker=False)
    shutil.copy(DRAFTS / "studiobay_drafts.py", bay.home)
    await bay.serve()
    draft = [{"title": "Lesson 12", "text": ""}]

    await bay.edit(step("create_draft", title="Lesson 12"))
    assert list(service.drafts.values()) == draft
    await bay.client.undo("p")
    assert service.drafts == {}
    await bay.client.redo("p")
    assert list(service.drafts.values()) == draft

    act = RecordedAct.from_journal("p", 1, bay.home)
    assert list(service.drafts) == [f"/drafts/{act.inverse['draft']}"]
    service.drafts.clear()
    await asyncio.to_thread(check_inverse, bay.services.engine.tools["create_draft"], act, world=lambda: service.drafts)
    assert service.environment["DRAFTS_TOKEN"].encode() not in await all_history(bay)


@pytest.mark.slow
def test_its_own_tests_pass(tmp_path):
    folder = shutil.copytree(DRAFTS, tmp_path / "drafts")
    ran = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True)
    assert "2 passed" in ran.stdout, ran.stdout


@pytest.mark.slow
async def test_it_loads_by_its_entry_point_alone(tmp_path):
    """The folder is laid out as an installer would, from the example's own pyproject.toml."""
    project = tomllib.loads((DRAFTS / "pyproject.toml").read_text())["project"]
    (metadata := tmp_path / "site" / "studiobay_drafts-0.1.0.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Name: {project['name']}\n")
    ((group, entries),) = project["entry-points"].items()
    (metadata / "entry_points.txt").write_text(f"[{group}]\ndrafts = {entries['drafts']}\n")
    shutil.copy(DRAFTS / "studiobay_drafts.py", metadata.parent)
    env = clean_environment(STUDIOBAY_HOME=str(tmp_path / "home"), PYTHONPATH=str(metadata.parent))

    checked = await command("check", DRAFTS / "plan.yaml", "--json", env=env)
    schema = await command("schema", "plan", env=env)

    assert [(it["tool"], it["inverse"]) for it in checked.json["steps"]] == [("create_draft", "deletes the draft")]
    assert "create_draft" in schema.json["$defs"]["ToolStep"]["properties"]["tool"]["enum"]
