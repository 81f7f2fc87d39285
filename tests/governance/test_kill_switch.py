"""A halt stops running work, keeps what is done, and holds until it is lifted."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from studiobay_client import PlanRequest, Refusal
from studiobay_engine.seam import approvals
from tests.governance.kit import events, told
from tests.support.bay import eventually, step

JOT, LINGER = step("jot"), step("linger", id="b")


async def test_the_signal_stops_one_run_and_keeps_what_is_done(bay, kit):
    run = await bay.start(JOT, LINGER, step("buy"))
    await eventually(lambda: kit.linger.running)

    await bay.temporal.get_workflow_handle(run.id).signal("halt", {"by": "ops", "reason": "wrong take"})

    status = await run.result()
    assert (status.state, kit.linger.running, kit.buy.attempts) == ("halted", 0, 0)
    assert await bay.states() == [("jot", "applied"), ("linger", "aborted")]
    assert (await bay.client.audit("p"))[-1].text == "ended halted: Halted by ops: wrong take"
    await bay.edit(step("buy"))


async def test_a_halted_project_can_only_be_undone_until_the_halt_is_lifted(bay, kit):
    await bay.edit(JOT, step("buy"))
    waiting, elsewhere = await bay.run(step("announce")), await bay.run(step("announce"), project="q")

    await bay.client.halt("p", by="ops", reason="legal hold")
    assert (await bay.client.run(waiting.run).result()).state == "halted"
    await bay.serve(bay.plugin)

    assert "legal hold" in told(await bay.run(step("jot", id="c"), expect="halted"))
    with pytest.raises(Refusal, match="legal hold"):
        await bay.client.check(PlanRequest(project="p", plan={"steps": [JOT]}))
    with pytest.raises(Refusal, match="legal hold"):
        await bay.client.walkback("p", "0")
    assert (await bay.client.undo("p", steps=2)).state == "completed"
    with pytest.raises(Refusal, match="legal hold"):
        await bay.client.redo("p")
    assert (await bay.decide(elsewhere)).state == "completed"

    await bay.client.halt("p", by="ops", lift=True)
    assert (await bay.client.redo("p")).state == "completed"
    assert [event for event in await events(bay) if event in ("halted", "lifted")] == ["halted", "lifted"]


@pytest.mark.slow
async def test_halting_everything_reaches_runs_that_work_wait_their_turn_or_come_later(bay, kit):
    working = await bay.start(LINGER)
    await eventually(lambda: kit.linger.running)
    queued = await bay.start(JOT)

    async def is_queued():
        return (await queued.status()).waiting_for

    await eventually(is_queued)
    halted = await bay.cli("halt", "--by", "ops")

    assert (halted.code, halted.out) == (0, "Halted everything, stopping 2 runs\n")
    assert [(await run.result()).state for run in (working, queued)] == ["halted", "halted"]
    await bay.run(JOT, project="new", expect="halted")
    with pytest.raises(Refusal, match="Everything is halted"):
        await bay.client.halt("p", by="ops", lift=True)
    assert (await bay.cli("halt", "--project", "", "--lift")).code == 2

    assert (await bay.cli("halt", "--lift")).code == 0
    await bay.edit(JOT, project="new")


async def test_a_halt_that_comes_while_a_gate_is_opening_is_not_lost(bay, monkeypatch):
    entered, halted = threading.Event(), threading.Event()
    find = approvals.runs.get

    def held(*given):
        entered.set()
        halted.wait(60)
        return find(*given)

    monkeypatch.setattr(approvals, "runs", SimpleNamespace(get=held))
    run = await bay.start(step("announce"))
    await eventually(entered.is_set)

    await run.halt(by="ops")
    await run.status()  # It is answered only once the signal has been handled.
    halted.set()

    assert (await run.wait()).state == "halted"


def encoders():
    """The x264 processes that this one has started."""
    found = []
    for children in Path(f"/proc/{os.getpid()}/task").glob("*/children"):
        with suppress(OSError):
            found += (
                it for it in children.read_text().split() if b"libx264" in Path(f"/proc/{it}/cmdline").read_bytes()
            )
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="It looks for ffmpeg in /proc")
@pytest.mark.slow
async def test_the_command_stops_a_running_render(bay):
    await bay.edit(step("ingest", src=bay.footage(seconds=60)), step("assemble"))
    before = await bay.digest()
    run = await bay.start(step("render", preset="1080p", speed="veryslow"))
    started = await eventually(encoders)

    halted = await bay.cli("halt", run.id, "--json")

    assert (halted.code, halted.json["state"], halted.json["render"]) == (0, "halted", None)
    assert [pid for pid in {*started, *encoders()} if Path(f"/proc/{pid}").exists()] == []
    assert await bay.digest() == before
