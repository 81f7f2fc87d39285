"""Undo and redo: by count, by run and by entry."""

import asyncio

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.service import RPCError

from tests.support.bay import DRAFT, PUBLISH, eventually, step
from tests.support.models import ACCEPT, ScriptedModel, call, loop
from tests.support.reversal import SLOW_FRAMES, card, clips, export, files_under, pin, refusal_of, trim


async def test_the_last_acts_go_and_come_back_across_runs(bay):
    await bay.edit(card("a"), trim("a", 3))
    await bay.edit(trim("a", 2), card("b"))
    whole = await bay.digest()

    assert [act.entry for act in (await bay.client.undo("p")).acts] == [4]
    assert [act.entry for act in (await bay.client.undo("p", steps=2)).acts] == [3, 2]
    assert await clips(bay) == [("a", 4)]
    assert [state for _, state in await bay.states()] == ["applied", "undone", "undone", "undone"]

    await bay.client.redo("p")
    assert await clips(bay) == [("a", 3)]
    await bay.client.redo("p", steps=2)
    assert await bay.digest() == whole
    assert [state for _, state in await bay.states()] == ["applied"] * 4
    assert (await bay.client.verify_audit("p")).state == "completed"


async def test_a_run_is_undone_after_temporal_has_forgotten_it(bay):
    await bay.edit(card("a"))
    await bay.edit(card("b"), trim("b", 1), id="old")
    await bay.edit(card("c"))
    await bay.temporal.workflow_service.delete_workflow_execution(
        DeleteWorkflowExecutionRequest(
            namespace=bay.temporal.namespace, workflow_execution=WorkflowExecution(workflow_id="old")
        )
    )

    async def forgotten():
        try:
            await bay.temporal.get_workflow_handle("old").describe()
        except RPCError:
            return True

    await eventually(forgotten)
    await bay.client.undo("p", run="old")
    assert await clips(bay) == [("a", 4), ("c", 4)]
    await bay.client.redo("p", run="old")
    assert await clips(bay) == [("a", 4), ("b", 1), ("c", 4)]


async def test_a_dry_run_says_in_words_what_would_change_and_changes_nothing(bay, tool):
    await bay.edit(card("a"), trim("a", 2), pin())
    before = await bay.client.show("p"), await bay.client.audit("p")

    report = await bay.client.undo("p", steps=2, dry_run=True)

    assert report.summary == "would undo 2 acts"
    assert [act.changes for act in report.acts] == [
        ("outside the project, takes back: pinned x",),
        ("would change clip a: title card “a” 0:00–0:02 → title card “a” 0:00–0:04",),
    ]
    assert (await bay.client.show("p"), await bay.client.audit("p")) == before
    assert tool.board == {"x"}


async def test_what_cannot_be_chosen_is_refused_with_the_reason(bay):
    await bay.edit(card("a"), card("b"))
    await bay.edit(card("a"), project="q", id="elsewhere")
    undo, redo = bay.client.undo, bay.client.redo

    assert "only 2 acts to undo" in await refusal_of(undo("p", steps=3))
    assert "no entry 9" in await refusal_of(undo("p", entry=9))
    assert "a run of q, not of p" in await refusal_of(undo("p", run="elsewhere"))
    assert "no project `pp`" in await refusal_of(undo("pp"))
    assert "nothing to redo" in await refusal_of(redo("p"))
    assert "is applied" in await refusal_of(redo("p", entry=1))
    assert await clips(bay) == [("a", 4), ("b", 4)]


async def test_any_temporal_client_can_undo_and_the_same_id_undoes_once(bay):
    await bay.edit(card("a"), card("b"), card("c"))

    results = [await (await bay.workflow("Compensation", {"project": "p"}, id="once")).result() for _ in range(2)]

    assert [result["summary"] for result in results] == ["undid 1 act"] * 2
    assert await clips(bay) == [("a", 4), ("b", 4)]


async def test_redo_of_a_rejected_run_asks_no_model_and_runs_no_ffmpeg(open_bay, monkeypatch):
    with ScriptedModel() as model:
        bay = await open_bay(model.settings())
        edits = [call("trim_clip", clip="a", end=3), call("undo_edit"), call("trim_clip", clip="a", end=1), "Done."]
        model.script(worker=edits, reviewer=[ACCEPT])
        waiting = await bay.run(SLOW_FRAMES, card("a"), loop(), DRAFT, export(), PUBLISH, expect="waiting")
        cut, exported = await bay.digest(), files_under(bay.home / "exports")
        await bay.decide(waiting, "reject")
        assert (await clips(bay), files_under(bay.home / "exports")) == ([], {})

        model.script()
        monkeypatch.delattr("asyncio.create_subprocess_exec")
        report = await bay.client.redo("p", run=waiting.run)

        assert (report.state, model.requests) == ("completed", [])
    assert (await bay.digest(), files_under(bay.home / "exports")) == (cut, exported)
    assert (await bay.client.show("p")).render.sha256 == waiting.render.sha256
    assert [state for name, state in await bay.states() if name == "trim_clip"] == ["undone", "applied"]


async def test_undo_stops_at_a_publish_and_says_what_is_live(bay):
    done = await bay.decide(await bay.run(SLOW_FRAMES, card("a"), DRAFT, PUBLISH))
    await bay.edit(trim("a", 2))
    url = done.publications[0].url

    report = await bay.client.undo("p", steps=3)

    assert (report.state, [act.tool for act in report.acts]) == ("stopped", ["trim_clip"])
    assert [publication.url for publication in report.live] == [url]
    assert url in report.problems[0].message and "walkback" in report.problems[0].hint
    for choice in ({}, {"entry": 2}, {"run": done.run}):
        assert url in await refusal_of(bay.client.undo("p", **choice))
    assert (await clips(bay), len(bay.published())) == ([("a", 4)], 1)


async def test_only_undo_is_allowed_under_a_halt(bay):
    await bay.edit(card("a"), trim("a", 2))
    await bay.client.halt("p", by="ops")

    await bay.client.undo("p")

    assert "Halted by ops" in await refusal_of(bay.client.redo("p"))
    assert "Halted by ops" in await refusal_of(bay.client.walkback("p", "0"))
    assert await clips(bay) == [("a", 4)]


async def test_a_redo_that_is_halted_halfway_says_how_far_it_got(bay, tool):
    await bay.edit(pin(), card("a"))
    await bay.client.undo("p", steps=2)
    tool.acting.close()
    redo = asyncio.create_task(bay.client.redo("p", steps=2))
    await tool.acting.reached.wait()

    await bay.client.halt("p", by="ops")
    tool.acting.open()

    report = await redo
    assert (report.state, [act.tool for act in report.acts]) == ("failed", ["pin"])
    assert await bay.states() == [("pin", "applied"), ("add_title_card", "undone")]


async def test_a_yes_to_an_outside_effect_is_not_used_again_by_redo(bay, tool):
    await bay.decide(await bay.run(pin() | {"gate": "human_review"}))
    await bay.client.undo("p")

    report = await bay.client.redo("p")

    assert (report.state, tool.board) == ("failed", set())
    assert "needs a new yes" in report.problems[0].message


async def test_steps_that_ran_side_by_side_are_undone_each_alone(bay):
    await bay.edit(card("a"), card("b"))
    await bay.edit({"kind": "parallel", "steps": [trim("a", 1), step("set_speed", clip="b", speed=2)]})
    entry = next(line.entry for line in await bay.client.log("p") if line.tool == "trim_clip")

    await bay.client.undo("p", entry=entry)

    assert (await bay.client.show("p")).seconds == 4 + 2
