"""Money is priced ahead, reserved before it is spent, and settled after."""

import pytest

from studiobay_client import PlanRequest
from tests.governance.kit import events, together, told
from tests.support.bay import step

pytestmark = pytest.mark.slow

JOT = step("jot")


async def test_check_prices_each_step_and_the_plan(bay):
    steps = [step("buy", usd=0.1), JOT, step("buy", id="b", usd=0.2)]
    plan = await bay.client.check(PlanRequest(project="p", plan={"steps": steps}))
    assert [(it.cost, it.seconds) for it in plan.steps] == [(100_000, 30), (0, 0), (200_000, 30)]
    assert (plan.cost, plan.seconds) == (300_000, 60)
    assert await bay.client.projects() == []


async def test_check_estimates_a_longer_render_for_longer_footage(bay):
    async def seconds(length):
        cut = [step("ingest", src=bay.footage(f"{length}.mp4", length, rate=2)), step("assemble"), step("render")]
        return (await bay.client.check(PlanRequest(project="p", plan={"steps": cut}))).steps[2].seconds

    assert 0 < await seconds(2) < await seconds(20)


async def test_a_plan_that_could_overshoot_is_refused_and_one_that_just_fits_runs(bay, kit):
    steps = [step("buy", usd=0.1), step("buy", id="b", usd=0.2)]

    over_the_run = await bay.run(*steps, budget_usd=0.299999, expect="refused")
    over_the_step = await bay.run(steps[1] | {"budget_usd": 0.1}, expect="refused")

    assert "the run has $0.199999 left" in told(over_the_run)
    assert "s0_buy has $0.10 left" in told(over_the_step)
    assert kit.buy.attempts == 0
    assert (await bay.edit(*steps, budget_usd=0.3)).spent_usd == 0.3


async def test_parallel_steps_cannot_overshoot_together(bay, kit):
    buys = (step("buy", id=str(number), usd_a_memo=0.4) for number in range(6))
    status = await bay.run(JOT, together(*buys), budget_usd=1, expect="halted")
    assert (len(kit.buy.bought), status.spent_usd) == (2, 0.8)


async def test_a_step_is_charged_once_however_often_it_is_tried_and_undo_refunds_nothing(bay, kit):
    status = await bay.edit(step("buy", usd=1, paid=0.25, failures=2), budget_usd=1)
    assert (kit.buy.attempts, status.spent_usd, status.spent_is_estimate) == (3, 0.25, False)
    assert await events(bay) == ["started", "proposed", "executed", "ended"]

    waiting = await bay.run(step("buy", id="b", usd=0.5), step("announce"), expect="waiting")
    rejected = await bay.decide(waiting, "reject")
    assert (list(kit.buy.bought.values()), rejected.spent_usd) == (["a"], 0.5)


async def test_what_a_step_did_not_use_is_left_for_the_next(bay):
    status = await bay.edit(JOT, step("buy", usd=1, paid=0.25), step("buy", id="b", usd_a_memo=0.75), budget_usd=1)
    assert status.spent_usd == 1


async def test_a_step_whose_answer_never_came_is_charged_its_reservation(bay):
    status = await bay.run(step("buy", usd=0.5, failures=9) | {"retries": 0}, expect="failed")
    assert (status.spent_usd, status.spent_is_estimate) == (0.5, True)


async def test_a_plan_that_needed_no_yes_cannot_spend_past_the_limit(governed, kit):
    bay = await governed("[rules]\nauto_approve_usd = 1")
    await bay.edit(step("buy", usd=1), project="at-the-limit")

    dearer_than_it_seemed = [JOT, step("buy", id="b", usd_a_memo=5)]
    status = await bay.run(*dearer_than_it_seemed, expect="halted")

    assert "set `approve_plan`" in told(status)
    assert list(kit.buy.bought.values()) == ["a"]
