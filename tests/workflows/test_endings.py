"""Whatever is accepted works to the end, and nothing that goes wrong keeps a project."""

import asyncio
from datetime import timedelta

import pytest
from structlog.testing import capture_logs
from temporalio.client import WorkflowHandle

from studiobay import Footprint, Plugin, Ruling, Verdict
from studiobay.acts.calls import LONGEST_RUN_ID, compensation_id
from studiobay.acts.guards import ALLOW
from studiobay.plans.plan import DEEPEST, MOST_STEPS
from studiobay_engine.seam.attempts import TRIES
from studiobay_engine.store import points
from studiobay_workflows.steps import Steps
from tests.governance.kit import Announce, Count, Jot, together, told
from tests.support.bay import eventually, step
from tests.support.reversal import Hold, Pin, pin, refusal_of
from tests.support.trouble import Chore, Lookup, Mail, tries


class PausesWalkbacks:
    is_on = False

    def check(self, proposal):
        return Verdict(Ruling.PAUSE, "it is late") if self.is_on and proposal.tool == "walkback" else ALLOW


class HeldCount(Count):
    def __init__(self):
        self.hold = Hold()

    async def run(self, args, ctx):
        await self.hold.passed()
        return await super().run(args, ctx)


@pytest.fixture
async def bay(open_bay):
    pinning, count, guard = Pin(), HeldCount(), PausesWalkbacks()
    tools = [Jot(), Announce(), Chore(), Lookup(), Mail(), pinning, count]
    bay = await open_bay(plugin=Plugin(tools=tools, guards=[guard]))
    bay.pin, bay.reading, bay.guard = pinning, count.hold, guard
    return bay


def jot(id="a", **more):
    return step("jot", id=id) | more


async def holder(bay):
    return await bay.store.read("p", lambda tx: tx.head.holder)


@pytest.mark.parametrize(("tool", "retries"), [("chore", 0), ("lookup", 1)])
async def test_a_step_that_always_overruns_fails_after_its_retries(bay, tmp_path, tool, retries):
    hangs = step(tool, tally=str(tmp_path / "t"), script=["hangs"]) | {"retries": retries}

    status = await bay.run(jot(), hangs, expect="failed")

    assert ("took longer than 1 s" in told(status), tries(tmp_path / "t")) == (True, retries + 1)
    assert ((await bay.states())[0], await holder(bay)) == (("jot", "undone"), None)


async def test_no_plan_gives_a_second_try_to_what_runs_at_most_once_and_resolve_lets_its_run_go_on(bay, tmp_path):
    mail = step("mail", tally=str(tmp_path / "t"), script=["hangs"]) | {"retries": 3, "timeout_s": 1}

    unsure = await bay.decide(await bay.run(mail, step("count")))
    assert (unsure.unresolved, tries(tmp_path / "t"), await holder(bay)) == ((1,), 1, None)

    resolved = await bay.cli("resolve", "p", 1, "--live", "in the sent folder")
    assert (resolved.code, await bay.states()) == (0, [("mail", "applied")])
    assert (await bay.client.run(unsure.run).status()).state == "completed"


async def test_an_operation_that_keeps_raising_ends_and_lets_go(bay, monkeypatch):
    await bay.edit(jot())
    asked = []
    monkeypatch.setattr(points, "resolve", lambda *_: asked.append(1) or 1 / 0)

    assert "ZeroDivisionError" in await refusal_of(bay.client.walkback("p", "0"))
    assert (len(asked), await holder(bay)) == (TRIES, None)


async def test_a_fault_in_workflow_code_fails_the_run_and_undoes_it(bay, monkeypatch):
    monkeypatch.setattr(Steps, "_side_by_side", lambda *_: 1 / 0)

    status = await bay.run(jot(), together(jot("b")), expect="failed")

    assert ("ZeroDivisionError" in told(status), await bay.states()) == (True, [("jot", "undone")])


async def test_a_run_may_have_the_id_that_anothers_compensation_once_had(bay):
    other = await bay.run(step("announce"), project="q", id="job-compensation", expect="waiting")

    job = await bay.decide(await bay.run(jot(), step("announce"), id="job"), "reject")

    assert (job.state, await bay.states()) == ("rejected", [("jot", "undone")])
    assert (await bay.decide(other)).state == "completed"


async def test_the_longest_id_is_undone_and_any_other_is_refused_before_it_has_the_project(bay):
    longest = "🎬" * LONGEST_RUN_ID
    assert len(compensation_id(longest)) <= 255

    assert (await bay.decide(await bay.run(jot(), step("announce"), id=longest), "reject")).state == "rejected"
    assert await bay.states() == [("jot", "undone")]
    assert "at most 200" in await refusal_of(bay.start(jot(), id="x" * 990))
    for id in "x" * 990, "a\nb", " ":
        handle = await bay.workflow("Production", {"project": "p", "plan": {"steps": [jot()]}}, id=id)
        with pytest.raises(Exception, match="failed") as failure:
            await handle.result()
        assert "A run's id" in str(failure.value.cause)
    await bay.edit(jot(), project="n" * 200)


@pytest.mark.parametrize(("decision", "memos"), [("approve", 0), ("reject", 1)])
async def test_a_walkback_that_a_guard_pauses_is_answered_like_any_run(bay, decision, memos):
    await bay.edit(jot())
    bay.guard.is_on = True

    report = await bay.client.walkback("p", "0")
    assert (report.state, report.gate.reason, await holder(bay)) == ("waiting", "it is late", None)

    await bay.decide(await bay.client.run(report.run).status(), decision)
    assert len((await bay.client.show("p")).others) == memos
    assert (await bay.client.undo("p")).acts[0].tool == ("jot" if memos else "walkback")


async def test_a_gate_keeps_no_lease_once_the_steps_beside_it_have_ended(bay):
    bay.reading.close()
    waiting = await bay.run(together(step("count"), step("announce")), expect="waiting")
    assert await holder(bay) == waiting.run

    bay.reading.open()

    async def is_free():
        return await holder(bay) is None

    await eventually(is_free)


async def test_a_run_whose_only_act_never_finished_offers_no_redo(bay):
    bay.pin.acting.close()
    run = await bay.start(pin())
    await bay.pin.acting.reached.wait()
    await run.cancel()
    (bay.home / "inbox").mkdir()
    (bay.home / "inbox" / "bad.mp4").write_text("no video")

    for status in await run.result(), await bay.run(step("ingest", src="inbox/bad.mp4")):
        assert "redo" not in status.note
    assert "nothing to redo" in await refusal_of(bay.client.redo("p"))


async def test_a_tool_that_blocks_the_event_loop_is_named_in_the_log(bay, tmp_path):
    with capture_logs() as logs:
        await bay.edit(step("chore", tally=str(tmp_path / "t"), script=["blocks"]) | {"timeout_s": 60})

    assert any(it.get("tool") == "chore" and "trouble.py" in it.get("at", "") for it in logs)


def at_the_limits(name, kind="plan"):
    steps = [
        step("jot", id=f"{number}{name}", text="x" * (440 - len(name))) for number in range(MOST_STEPS - DEEPEST - 1)
    ]
    for level in range(DEEPEST):
        steps = [{"kind": "plan" if level else kind, "steps": steps, "budget_usd": 1, "envelope": ["jot"]}]
    return [*steps, step("announce")]


@pytest.mark.slow
async def test_a_plan_at_the_limits_of_steps_and_depth_runs_and_is_undone(bay):
    waiting = await bay.run(*at_the_limits("n" * 195, "parallel"), expect="waiting")

    ended = await bay.decide(waiting, "reject")

    assert (ended.state, {state for _, state in await bay.states()}) == ("rejected", {"undone"})


async def test_a_plan_that_temporal_could_not_carry_is_refused(bay, monkeypatch):
    monkeypatch.setattr(
        Jot, "footprint", lambda _, args: Footprint(writes=tuple(f"k{it}/{args.id}" for it in range(9)))
    )

    assert "larger than 1.7 MB" in told(await bay.run(*at_the_limits("n" * 195), expect="refused"))


async def test_a_decision_outwaits_workers_that_are_away_for_longer_than_its_request_lasts(bay, monkeypatch):
    waiting, sent, execute_update = await bay.run(step("announce")), [], WorkflowHandle.execute_update
    await bay.stop()

    def hasty(handle, *args, id):
        sent.append(id)
        return execute_update(handle, *args, id=id, rpc_timeout=timedelta(seconds=0.3 * len(sent)))

    monkeypatch.setattr(WorkflowHandle, "execute_update", hasty)
    deciding = asyncio.create_task(bay.client.run(waiting.run).decide(waiting.gates[0], "approve", by="editor"))
    await eventually(lambda: len(sent) > 1 or deciding.done())
    await bay.serve(Plugin(tools=[Announce()]))

    assert ((await deciding).counted, len(set(sent))) == (True, 1)
