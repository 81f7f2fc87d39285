"""Out to an editor and back, by each way that a caller has."""

import pytest

from studiobay_activities.models.roles import ROLES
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


def test_no_agent_may_import(studio):
    assert not any(role.may_call(studio.tools["import_cut"]) for role in ROLES.values())
