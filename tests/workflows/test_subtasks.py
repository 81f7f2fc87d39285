"""Subtasks run as activities before their call, and whatever becomes of them, the call is right."""

import asyncio
import os
import sys
from pathlib import Path

import pytest

from studiobay.acts.subtasks import MOST_SUBTASKS
from tests.support.bay import eventually, step
from tests.support.subtasks import SETTINGS, begun

EDIT = step("set_format", rate=25)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "squares").mkdir()
    return tmp_path / "squares"


@pytest.fixture
async def bay(open_bay):
    return await open_bay(SETTINGS)


def squares(folder, tool="squares", **args):
    return step(tool, folder=str(folder), **args)


async def scheduled(bay, run):
    history = await bay.temporal.get_workflow_handle(run).fetch_history()
    names = (event.activity_task_scheduled_event_attributes.activity_type.name for event in history.events)
    return [name for name in names if name and not name.startswith("studiobay.")]


async def progress_is(run, wanted):
    return [(beat.tool, beat.fraction) for beat in await run.working_on()] == [wanted]


@pytest.mark.parametrize("tool", ["squares", "squares_act"])
async def test_they_run_before_the_call_and_only_when_there_are_some(bay, folder, tool):
    first = await bay.edit(squares(folder, tool))
    assert await scheduled(bay, first.run) == [tool, *[f"{tool}.subtask"] * 4, tool]
    result = first.results[f"s0_{tool}"]
    assert (result["total"], [it["number"] for it in result["subtasks"]]) == (14, [0, 1, 2, 3])

    again = await bay.edit(squares(folder, tool), project="other")
    assert await scheduled(bay, again.run) == [tool]


async def test_nothing_is_journaled_until_they_are_done_and_their_progress_is_the_calls(bay, folder):
    (folder / "hold").touch()
    run = await bay.start(squares(folder, "squares_act"))
    await eventually(lambda: len(begun(folder)) == 2)
    await eventually(lambda: progress_is(run, ("squares_act", 0.25)))
    assert await bay.states() == []
    (folder / "hold").unlink()
    await run.wait()
    assert await bay.states() == [("squares_act", "applied")]


async def test_a_failure_stops_the_others_and_leaves_the_work_to_the_call(bay, folder):
    (folder / "hold").touch()
    status = await bay.edit(squares(folder, count=MOST_SUBTASKS, failing=True))
    assert status.results["s0_squares"]["total"] == sum(n**2 for n in range(MOST_SUBTASKS))
    assert len(begun(folder)) <= 3


async def test_more_than_history_should_hold_are_not_run(bay, folder):
    status = await bay.edit(squares(folder, count=MOST_SUBTASKS + 1))
    assert await scheduled(bay, status.run) == ["squares"]


async def test_a_call_that_the_guards_deny_has_none(bay, folder):
    await bay.edit(EDIT)
    async with bay.client.session("p", envelope=["set_format"]) as session:
        assert (await session.call("squares", {"folder": str(folder)})).state == "refused"
    assert begun(folder) == []


@pytest.mark.parametrize(("ending", "state"), [("cancel", "cancelled"), ("halt", "halted")])
async def test_ending_the_run_ends_them_and_begins_no_more(bay, folder, ending, state):
    (folder / "hold").touch()
    run = await bay.start(squares(folder, count=50))
    await eventually(lambda: len(begun(folder)) == 2)
    await (run.cancel() if ending == "cancel" else run.halt(by="editor"))
    assert (await run.result()).state == state
    assert (await scheduled(bay, run.id)).count("squares") == 1
    assert len(begun(folder)) == 2


async def test_they_hold_up_no_other_call_and_a_session_gets_what_it_asked_about(bay, folder):
    (folder / "hold").touch()
    await bay.edit(EDIT)
    async with bay.client.session("p") as session:
        call = asyncio.create_task(session.call("squares", {"folder": str(folder)}, expected_revision=1))
        await eventually(lambda: len(begun(folder)) == 2)
        assert (await session.call("ingest", {"src": bay.footage()})).revision == 2
        (folder / "hold").unlink()
        reply = await call
    assert reply.state == "done", reply
    assert {it["revision"] for it in (reply.result, *reply.result["subtasks"])} == {1}


async def test_a_call_does_not_wait_behind_anothers_subtasks(bay, folder, tmp_path):
    (folder / "hold").touch()
    first = await bay.start(squares(folder))
    await eventually(lambda: len(begun(folder)) == 2)
    second = await bay.edit(squares(tmp_path), project="other")
    assert (second.results["s0_squares"]["total"], begun(tmp_path)) == (14, [])
    await first.cancel()


@pytest.mark.slow
async def test_every_worker_takes_some_and_a_killed_one_costs_only_its_own(open_bay, folder):
    bay = await open_bay(SETTINGS, worker=False)
    (folder / "hold").touch()
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}
    _, doomed = await asyncio.gather(bay.worker_process(**path), bay.worker_process("--only", "media", **path))
    run = await bay.start(squares(folder, count=12))
    await eventually(lambda: len(begun(folder)) == 4)
    lost = [number for number, process in begun(folder) if process == doomed.pid]
    doomed.kill()
    doomed.wait()
    (folder / "hold").unlink()

    assert len((await run.result()).results["s0_squares"]["subtasks"]) == 12
    assert len(lost) == 2
    assert sorted(number for number, _ in begun(folder)) == sorted([*range(12), *lost])


async def test_a_render_is_the_same_bytes_in_subtasks_as_in_one_go(open_bay, monkeypatch):
    async def rendered():
        bay = await open_bay()
        status = await bay.edit(step("ingest", src=bay.footage(seconds=26)), step("assemble"), render)
        return Path(status.render.path).read_bytes(), status.results["s2_render"], await scheduled(bay, status.run)

    render = step("render", preset="draft")
    whole, told, activities = await rendered()
    assert "render.subtask" not in activities
    monkeypatch.setattr("studiobay_activities.media.render_subtasks._LEAST_SECONDS", 0.2)
    split, told_again, activities = await rendered()
    assert activities.count("render.subtask") >= 4
    assert (split, told_again) == (whole, told)
