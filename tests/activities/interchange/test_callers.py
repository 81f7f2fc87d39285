"""Out to an editor and back, by each way that a caller has."""

import shutil

import pytest

from studiobay.messages.requests import ProductionRequest
from tests.support import footage
from tests.support.bay import step
from tests.support.editors import edl


@pytest.mark.slow
async def test_an_import_is_one_edit_from_the_command_line_a_plan_or_the_client(bay, tmp_path_factory):
    desk = tmp_path_factory.mktemp("desk")
    take = footage.video(desk / "Day 1.mov", 4, rate=25, options=(*footage.QUICK, "-timecode", "10:00:00:00"))
    (cut := desk / "cut.edl").write_text(edl("10:00:01:00 10:00:03:00 01:00:00:00 01:00:02:00", take.name))
    assert (await bay.cli("call", "p", "ingest", f"src={take.name}", cwd=desk)).code == 0
    before = await bay.digest()

    called = await bay.cli("call", "p", "import_cut", "src=cut.edl", "--json", cwd=desk)
    assert called.json["result"] == {"clips": 1, "seconds": 2, "not_carried": [], "kept": []}
    imported = await bay.digest()
    await bay.client.undo("p")
    assert await bay.digest() == before != imported

    src = await bay.client.upload(cut)
    await bay.edit(step("import_cut", src=src))
    assert await bay.digest() == imported
    await bay.client.undo("p")

    async with bay.client.session("p") as session:
        await session.call("import_cut", {"src": src})
        await session.call("export", {"to": "out.fcpxml"})
    assert await bay.digest() == imported
    assert f'src="{take.as_uri()}"' in next(bay.home.rglob("out.fcpxml")).read_text()


def test_an_agent_may_import_only_with_leave_to_name_files(studio):
    assert studio.tools["import_cut"].permissions_needed() == {"name_files"}


@pytest.mark.slow
async def test_the_same_file_from_another_folder_is_the_same_run_and_the_same_call(bay, tmp_path_factory):
    first, second = (tmp_path_factory.mktemp(name) for name in ("first", "second"))
    shutil.copy(footage.video(first / "a.mp4", 1), second)
    for desk in first, second:
        (desk / "plan.yaml").write_text("steps: [{tool: ingest, args: {src: a.mp4}}]")
        assert (await bay.cli("run", "--plan", "plan.yaml", "--project", "p", "--id", "once", cwd=desk)).code == 0
        assert (await bay.cli("call", "q", "ingest", "src=a.mp4", "--key", "once", cwd=desk)).code == 0


def test_a_request_that_gave_only_a_files_name_is_the_one_that_gives_its_folder_too():
    named, placed, other = (
        ProductionRequest(project="p", request="Cut it", sources=[f"media:{'0' * 64}.mp4/{file}"])
        for file in ("a.mp4", "/desk/a.mp4", "/desk/b.mp4")
    )
    assert named.digest == placed.digest != other.digest
    assert named.commission == placed.commission != other.commission
