"""Workers that die, histories that are replayed or reset, and the command line."""

import json
import subprocess
import sys

import pytest
import yaml
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest
from temporalio.worker import UnsandboxedWorkflowRunner

from studiobay.video.plugin import Plugin
from studiobay_workflows import dispatch
from tests.support.bay import DRAFT, PUBLISH, eventually, step
from tests.support.models import ACCEPT, HANG, AskBeforeRemoving, answer, call, loop, reject

TRIM = call("trim_clip", clip="a", end=1)


async def reset_to_the_first_request(bay, run):
    events = (await bay.temporal.get_workflow_handle(run).fetch_history()).events
    asked = [e.activity_task_scheduled_event_attributes for e in events]
    first = next(one for one in asked if one.activity_type.name == "studiobay.ask_model")
    reset = ResetWorkflowExecutionRequest(
        namespace=bay.temporal.namespace,
        workflow_execution=WorkflowExecution(workflow_id=run),
        workflow_task_finish_event_id=first.workflow_task_completed_event_id,
        request_id="once",
    )
    await bay.temporal.workflow_service.reset_workflow_execution(reset)
    return await bay.client.run(run).wait()


@pytest.mark.slow
async def test_a_reset_keeps_a_revised_plan_and_a_declined_call(open_bay, model, source):
    bay = await open_bay(model.settings(), plugin=Plugin(guards=[AskBeforeRemoving()]))
    cut = [step("ingest", src="a.mp4"), step("assemble")]
    plans = [[*cut, step("trim_clip", clip="a", end="soon")], cut, [*cut, loop(gate="human_review")]]
    moves = [call("remove_clip", clip="a"), "Left as it is."]
    model.script(producer=[answer(steps=plan) for plan in plans], worker=moves, reviewer=[ACCEPT])
    status = await bay.run(sources=[source(bay)], request="A lesson", approve_plan=True, expect="waiting")
    for decision in ("revise", "approve", "decline"):
        status = await bay.decide(status, decision, reason="As I said")

    again = await reset_to_the_first_request(bay, status.run)

    assert again.state == "waiting", again.problems
    assert (again.gates[0].digest, len(model.requests)) == (status.gates[0].digest, 6)
    assert [tool for tool, _ in await bay.states()] == ["ingest", "assemble"]


@pytest.mark.slow
async def test_a_reset_asks_nothing_again_and_a_worker_with_no_model_can_finish(bay, model, first_cut):
    model.script(
        producer=[answer(steps=[step("split_clip", clip="a", at=1, id="b"), step("remove_clip", clip="b")])],
        worker=[call("read_timeline"), "Done.", call("trim_clip", clip="a", end=2), "Done."],
        reviewer=[reject("Too short."), ACCEPT],
    )
    if_long = step("remove_clip", clip="a") | {"when": {"fact": "seconds", "above": 1.5}}
    steps = {"kind": "compose", "request": "Halve it"}, if_long, loop(gate="human_review")
    waiting = await bay.run(*first_cut(bay), *steps, expect="waiting")
    acts = await bay.states()

    (bay.home / "studiobay.toml").write_text("")
    await bay.serve()
    again = await reset_to_the_first_request(bay, waiting.run)

    assert again.gates[0].digest == waiting.gates[0].digest
    done = await bay.decide(again)
    assert (done.state, len(model.requests), done.spent_usd) == ("completed", 7, pytest.approx(model.served_usd))
    assert await bay.states() == acts


@pytest.mark.slow
async def test_a_loop_that_nears_the_history_limit_halts(open_bay, model, first_cut, monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_EVENTS", 80)
    monkeypatch.setattr("studiobay_worker.serving.RUNNER", UnsandboxedWorkflowRunner())
    bay = await open_bay(model.settings())
    model.script(worker=lambda request: call("read_timeline", after=len(request.replies)))

    status = await bay.run(*first_cut(bay), loop(), expect="halted")

    assert "limit on history" in status.problems[0].message
    assert 0 < len(model.requests) < 10


@pytest.mark.slow
def test_a_worker_imports_no_model_library_until_it_asks_one(tmp_path):
    program = """if True:
        import sys, pathlib
        from studiobay_worker import serving, settings, wiring
        serving.activities(wiring.wire(settings.load_settings(pathlib.Path(sys.argv[1]))), peers=None)
        print({"pydantic_ai", "openai", "studiobay_activities.models.asking"} & set(sys.modules))
    """
    (tmp_path / "studiobay.toml").write_text('[model]\nname = "anthropic:claude-sonnet-4-6"')

    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)

    assert printed.strip() == "{'studiobay_activities.models.asking'}"


@pytest.mark.slow
async def test_a_worker_killed_mid_loop_and_at_the_gate_repeats_nothing_finished(open_bay, model, first_cut):
    bay = await open_bay(model.settings(), worker=False)
    model.script(worker=[TRIM, HANG, "Done."], reviewer=[ACCEPT])
    worker = await bay.worker_process()
    run = await bay.start(*first_cut(bay), loop(gate="human_review", budget_usd=1))
    await eventually(lambda: len(model.requests) == 2)

    worker.kill()
    worker = await bay.worker_process()
    waiting = await run.wait()
    worker.kill()
    await bay.serve()
    done = await bay.decide(waiting)

    assert done.state == "completed"
    assert [(request.role, len(request.replies)) for request in model.requests] == [
        ("worker", 0), ("worker", 1), ("worker", 1), ("reviewer", 0),
    ]  # fmt: skip
    assert [tool for tool, _ in await bay.states()] == ["ingest", "assemble", "trim_clip"]
    longest_answer = 4096 * 15 / 1e6
    assert done.spent_is_estimate
    assert longest_answer < done.spent_usd - model.served_usd < 2 * longest_answer


@pytest.mark.slow
async def test_plan_new_writes_a_plan_that_runs_and_revise_sends_its_cut_back(bay, model, source, tmp_path):
    source(bay, "take: one.mp4")
    folder = bay.home / "inbox"
    (folder / "plans").mkdir()
    plan = [step("ingest", src="take: one.mp4", name="a"), step("assemble"), loop(gate="human_review"), DRAFT, PUBLISH]
    model.script(producer=[answer(steps=plan)], worker=["Done.", TRIM, "Done."], reviewer=[ACCEPT, ACCEPT])
    new = ("plan", "new", "take: one.mp4", "--request", "A lesson", "-o", "plans/p.yaml")

    written = await bay.cli(*new, cwd=folder)
    assert (written.code, "studiobay run --plan plans/p.yaml" in written.out) == (0, True)
    assert yaml.safe_load((folder / "plans/p.yaml").read_text())["steps"][0]["args"]["src"] == "../take: one.mp4"
    assert "exists already" in (await bay.cli(*new, cwd=folder)).err

    ran = await bay.cli("run", "--plan", folder / "plans/p.yaml", "--id", "one", cwd=tmp_path)
    assert "pass 1: 0:02 accepted" in ran.out
    revised = await bay.cli("revise", "one", "Half of it", "--json")
    assert revised.json["gates"][0]["subject"]["seconds"] == 1


@pytest.mark.slow
async def test_a_conversation_is_kept_in_order_on_postgresql(open_bay, model, first_cut, postgres):
    bay = await open_bay(f'database_url = "{postgres.new_database()}"\n' + model.settings())
    model.script(worker=[call("read_timeline"), TRIM, "Done.\0"], reviewer=[ACCEPT])

    await bay.edit(*first_cut(bay), loop())

    assert [json.loads(reply)["done"] for reply in model.requests[2].replies] == [
        "read the timeline",
        "trimmed a to 0:00–0:01",
    ]
