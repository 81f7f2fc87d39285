"""What each verdict does to a run, ahead of it and during it."""

import pytest

from studiobay.acts.footprint import Footprint
from studiobay.acts.guards import Ruling
from studiobay.acts.tool import Done, Effect
from studiobay_client import PlanRequest, Refusal
from tests.governance.kit import Jot, OnceThereIsAMemo, events, told
from tests.support.bay import DRAFT, step

JOT, BUY = step("jot"), step("buy")


async def test_a_denied_step_fails_the_run_which_is_undone(governed, kit):
    bay = await governed(guards=[OnceThereIsAMemo(Ruling.DENY)])
    status = await bay.run(JOT, BUY, expect="failed")
    assert told(status) == "s1_buy: There is a memo. Read it."
    assert await events(bay) == ["started", "proposed", "executed", "denied", "undone", "ended"]
    assert kit.buy.attempts == 0


async def test_a_guard_that_halts_ends_the_run_and_keeps_its_work(governed, kit):
    bay = await governed(guards=[OnceThereIsAMemo(Ruling.HALT)])
    await bay.run(JOT, BUY, expect="halted")
    assert await bay.states() == [("jot", "applied")]
    assert kit.buy.attempts == 0


async def test_a_guard_that_pauses_opens_a_gate_that_outlives_the_worker(governed, kit):
    bay = await governed(guards=[OnceThereIsAMemo(Ruling.PAUSE)])
    waiting = await bay.run(JOT, BUY, expect="waiting")
    assert [(gate.id, gate.reason) for gate in waiting.gates] == [("s1_buy", "There is a memo.")]
    assert kit.buy.attempts == 0

    await bay.serve(bay.plugin)

    assert (await bay.decide(waiting)).state == "completed"
    assert kit.buy.attempts == 1


async def test_what_can_be_known_ahead_is_refused_before_any_effect(governed):
    guard = OnceThereIsAMemo(Ruling.DENY)
    bay = await governed(guards=[guard], tools=[Peek()])
    await bay.edit(JOT)
    steps = [step("peek"), BUY]

    with pytest.raises(Refusal, match="s1_buy: There is a memo"):
        await bay.client.check(PlanRequest(project="p", plan={"steps": steps}))
    await bay.run(*steps, expect="refused")
    assert await bay.states() == [("jot", "applied")]

    guard.ruling = Ruling.PAUSE
    checked = await bay.client.check(PlanRequest(project="p", plan={"steps": steps}))
    assert [it.gate for it in checked.steps] == [None, "There is a memo."]


async def test_a_group_cannot_widen_the_envelope_around_it(bay):
    group = {"kind": "plan", "envelope": ["jot", "buy"], "steps": [JOT, BUY]}
    status = await bay.run(group, envelope=["jot"], expect="refused")
    assert told(status) == "s0_plan.s1_buy: `buy` is outside the envelope. It allows jot."


async def test_rules_that_change_while_a_run_waits_apply_to_it_despite_its_yes(bay, kit):
    waiting = await bay.run(step("announce"), expect="waiting")
    (bay.home / "studiobay.toml").write_text("[rules]\nchannels = []")
    await bay.serve(bay.plugin)

    status = await bay.decide(waiting)

    assert (status.state, kit.announce.approvals) == ("failed", [])
    assert "The channel `local` is not allowed" in told(status)


async def test_the_rules_see_what_a_publish_implies(governed):
    bay = await governed('[rules]\nvisibility = ["unlisted"]\nlongest_episode = 0.5')
    cut = [step("ingest", src=bay.footage(seconds=1, rate=5)), step("assemble"), DRAFT]

    by_default = await bay.run(*cut, step("publish", channel="LOCAL"), expect="refused")
    too_long = await bay.run(*cut, step("publish", channel="local", visibility="unlisted"), expect="failed")

    assert "The visibility `private` is not allowed" in told(by_default)
    assert "The episode is 0:01 long" in told(too_long)
    assert "paused" not in await events(bay)


class Peek(Jot):
    name = "peek"
    effect = Effect.READ
    attempts = 0

    def footprint(self, args):
        return Footprint()

    async def run(self, args, ctx):
        self.attempts += 1
        if self.attempts == 1:
            raise ConnectionError
        return Done("peeked")


async def test_a_gated_read_that_is_retried_keeps_its_yes(governed):
    bay = await governed(tools=[Peek()])
    waiting = await bay.run({"tool": "peek", "gate": "human_review"}, expect="waiting")
    assert (await bay.decide(waiting)).state == "completed"
    assert await events(bay) == ["started", "paused", "decided", "proposed", "executed", "ended"]


async def test_a_redo_of_an_outside_effect_faces_the_guards_again(bay, kit):
    await bay.edit(BUY)
    await bay.client.undo("p")
    (bay.home / "studiobay.toml").write_text('[rules]\ntools = ["jot"]')
    await bay.serve(bay.plugin)

    report = await bay.client.redo("p")

    assert (report.state, kit.buy.bought) == ("failed", {})
    assert "`buy` is outside the envelope" in told(report)
