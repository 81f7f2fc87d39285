"""An inverse that fails is never reported as done."""

from tests.support.reversal import card, clips, pin, refusal_of

GATE = card("z") | {"gate": "human_review"}


async def test_a_passing_fault_is_retried(bay, tool):
    await bay.edit(pin())
    tool.undo_faults = 1

    report = await bay.client.undo("p")

    assert (report.state, tool.board, tool.calls) == ("completed", set(), ["run", "undo", "undo"])


async def test_it_stops_at_the_entry_and_fails_the_run_until_an_operator_retries(bay, tool):
    waiting = await bay.run(card("a"), pin(), card("b"), GATE)
    tool.undo_faults = 99

    status = await bay.decide(waiting, "reject")

    assert status.state == "failed" and "NOT all undone" in status.note
    log = await bay.client.log("p")
    assert [line.state for line in log] == ["applied", "undo_failed", "undone"]
    assert "the board is down" in log[1].problems[0].message
    assert tool.calls.count("undo") == 4

    tool.undo_faults = 0
    assert (await bay.client.undo("p", run=status.run)).state == "completed"
    assert (await clips(bay), tool.board) == ([], set())


async def test_an_operator_skips_it_with_a_recorded_reason(bay, tool):
    await bay.edit(card("a"), pin())
    tool.undo_faults = 99
    failed = await bay.client.undo("p", steps=2)
    assert (failed.state, failed.acts) == ("undo_failed", ())
    assert "--skip 2" in failed.problems[-1].hint

    assert "needs a `reason`" in await refusal_of(bay.client.undo("p", skip=2))
    assert "Only those can be skipped" in await refusal_of(bay.client.undo("p", skip=1, reason="why not"))
    report = await bay.client.undo("p", steps=2, skip=2, reason="unpinned by hand", by="ops")

    assert (report.summary, report.not_reversed) == ("undid 1 act, skipping entry 2", ("entry 2 (pinned x)",))
    assert (report.acts[0].summary, report.acts[0].changes) == ("skipped: pinned x", ())
    assert await bay.states() == [("add_title_card", "undone"), ("pin", "skipped")]
    skipped = [record.text for record in await bay.client.audit("p") if record.event == "skipped"]
    assert skipped == ["left the outside effect of entry 2 (pinned x): ops: unpinned by hand"]
