"""The main job: recordings in, an approved episode out, or everything undone."""

import hashlib
import json

import pytest

from studiobay.acts.calls import compensation_id
from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, step


def episode(bay):
    return [step("ingest", src=bay.footage()), step("assemble"), DRAFT]


async def test_a_yes_publishes_the_bytes_that_were_shown_once(bay):
    waiting = await bay.run(sources=[bay.footage(seconds=6, make=footage.talk)], expect="waiting")
    assert [gate.id for gate in waiting.gates] == ["s4_publish"]
    assert waiting.render.seconds < 5.5
    assert bay.published() == []

    done = await bay.decide(waiting)

    assert done.state == "completed"
    assert [hashlib.sha256(file.read_bytes()).hexdigest() for file in bay.published()] == [waiting.render.sha256]
    assert [publication.url for publication in done.publications] == [bay.published()[0].as_uri()]
    assert (await bay.client.verify_audit("p", head=done.audit_head)).state == "completed"


async def test_a_no_undoes_the_run_and_redo_brings_it_back(bay):
    await bay.edit(step("ingest", src=bay.footage("old.mp4")))
    before = await bay.digest()
    waiting = await bay.run(*episode(bay), step("export", to="cut.mp4"), PUBLISH, expect="waiting")
    cut = await bay.digest()

    rejected = await bay.decide(waiting, "reject")

    assert rejected.state == "rejected"
    assert f"redo p --run {rejected.run}" in rejected.note
    assert await bay.digest() == before
    assert not (bay.home / "exports" / "cut.mp4").exists()
    assert bay.published() == []

    await bay.client.redo("p", run=rejected.run)
    assert await bay.digest() == cut
    assert (bay.home / "exports" / "cut.mp4").exists()


async def test_a_step_that_fails_for_good_undoes_the_run_without_retrying(bay):
    failed = await bay.run(*episode(bay)[:2], step("trim_clip", clip="a", end="9:00"), expect="failed")

    assert [problem.step for problem in failed.problems] == ["s2_trim_clip"]
    assert await bay.states() == [("ingest", "undone"), ("assemble", "undone"), ("trim_clip", "aborted")]
    started = await events(bay, failed.run, "activity_task_started")
    assert {attributes.attempt for attributes in started} == {1}


@pytest.mark.parametrize("option", ["on_reject", "on_failure"])
async def test_keep_leaves_the_work_in_place(bay, option):
    last = PUBLISH if option == "on_reject" else step("trim_clip", clip="a", end="9:00")
    status = await bay.run(*episode(bay), last, **{option: "keep"})
    status = await bay.decide(status, "reject") if status.gates else status

    assert (status.state, status.note) == ("rejected" if option == "on_reject" else "failed", "Its work is kept.")
    assert [clip.id for clip in (await bay.client.show("p")).clips] == ["a"]


async def test_cancelling_at_the_gate_undoes_the_run(bay):
    run = await bay.start(*episode(bay), PUBLISH)
    await run.wait()
    await run.cancel()

    assert (await run.result()).state == "cancelled"
    assert {state for _, state in await bay.states()} == {"undone"}


async def test_history_names_each_tool_and_each_inverse_in_words(bay):
    rejected = await bay.decide(await bay.run(*episode(bay), PUBLISH), "reject")

    forward = dict(await summaries(bay, rejected.run))
    assert forward["ingest"] == "ingest a.mp4 as a"
    assert {"assemble", "render"} < forward.keys()
    assert all(forward.values())
    undoing = [text for name, text in await summaries(bay, compensation_id(rejected.run)) if name == "studiobay.undo"]
    assert [text.partition(":")[0] for text in undoing] == ["Undo entry 2", "Undo entry 1"]


async def test_a_finished_run_returns_its_status_and_keeps_its_id(bay):
    plan = [step("ingest", src=bay.footage())]
    first = await bay.edit(*plan, id="once")

    assert await bay.run(*plan, id="once") == first
    other = await bay.run(*plan, step("assemble"), id="once", expect="refused")
    assert "another input" in other.problems[0].message
    assert await bay.client.run("once").status() == first
    assert await bay.states() == [("ingest", "applied")]


async def events(bay, id, kind):
    history = await bay.temporal.get_workflow_handle(id).fetch_history()
    field = f"{kind}_event_attributes"
    return [getattr(event, field) for event in history.events if event.HasField(field)]


async def summaries(bay, id):
    history = await bay.temporal.get_workflow_handle(id).fetch_history()
    return [
        (
            event.activity_task_scheduled_event_attributes.activity_type.name,
            json.loads(event.user_metadata.summary.data),
        )
        for event in history.events
        if event.HasField("activity_task_scheduled_event_attributes")
    ]
