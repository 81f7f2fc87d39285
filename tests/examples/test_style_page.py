"""The page on styles, run as it is printed, through a real server."""

import shutil

import pytest

from tests.examples.test_pages import blocks
from tests.support import footage
from tests.support.bay import step

pytestmark = pytest.mark.slow


async def test_a_style_outlasts_its_files_a_collection_and_a_fork(open_bay, tmp_path):
    bay = await open_bay(*blocks("style.md", "toml"))
    (desk := tmp_path / "desk").mkdir()
    footage.still(bay.home / "logo.png", "red")
    footage.still(desk / "logo.png", "blue")
    footage.video(desk / "talk.mp4", 1, rate=2)
    (desk / "plan.yaml").write_text(*blocks("style.md", "yaml"))

    await bay.cli("run", "--plan", "plan.yaml", "--project", "p", cwd=desk)
    first = (await bay.client.show("p")).render
    assert footage.frames(first.path, 320, 180)[0, 150, 30] == pytest.approx((0, 0, 255), abs=12)

    await bay.client.fork("p", "q")
    (bay.home / "logo.png").unlink()
    shutil.rmtree(desk)
    await bay.client.collect_garbage(dry_run=False, grace_hours=0)
    shutil.rmtree(bay.home / "cache")
    assert (await bay.edit(step("render", preset="draft"), project="q")).render.sha256 == first.sha256

    refused = await bay.run(step("add_title_card", text="A"), project="new", expect="refused")
    assert "[style] in the settings: There is no file logo.png" in str(refused.problems[0])
