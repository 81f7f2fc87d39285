"""What a status, a gate and Temporal say of a run is true when it is read."""

import pytest
from temporalio.client import WorkflowExecutionStatus, WorkflowFailureError

from studiobay import Done, Plugin
from studiobay_engine.store import gates
from tests.governance.kit import Jot, Person, approvers, together, told
from tests.support.bay import DRAFT, PUBLISH, eventually, step

SITE = '[channels.site]\nkind = "folder"\npath = "site"\n'
TO_SITE = step("publish", channel="site")


class Doubtful(Jot):
    name = "doubt"

    async def run(self, args, ctx):
        return Done("looked", warnings=["a face may be visible"])


@pytest.fixture
async def bay(open_bay):
    return await open_bay(SITE, plugin=Plugin(tools=[Doubtful()]))


def cut(bay):
    return step("ingest", src=bay.footage(seconds=1, rate=5)), step("assemble"), DRAFT


async def raw_status(bay, run):
    return await bay.temporal.get_workflow_handle(run).query("status")


async def test_runs_that_go_wrong_end_as_failed_or_cancelled_with_their_status(bay):
    refused = await bay.run(step("asemble"))
    failed = await bay.run(*cut(bay), step("trim_clip", clip="a", start=9))
    cancelled = await bay.run(*cut(bay), PUBLISH)
    await bay.client.run(cancelled.run).cancel()

    for status, state, execution in (
        (refused, "refused", WorkflowExecutionStatus.FAILED),
        (failed, "failed", WorkflowExecutionStatus.FAILED),
        (cancelled, "cancelled", WorkflowExecutionStatus.CANCELED),
    ):
        handle = bay.temporal.get_workflow_handle(status.run)
        with pytest.raises(WorkflowFailureError) as failure:
            await handle.result()
        assert (await handle.describe()).status is execution
        assert [(it["run"], it["state"]) for it in failure.value.cause.details] == [(status.run, state)]
        assert (
            (await bay.client.run(status.run).result()).state == (await raw_status(bay, status.run))["state"] == state
        )


async def test_after_one_publish_and_an_expiry_the_same_request_publishes_only_the_rest(bay):
    plan = *cut(bay), PUBLISH, TO_SITE
    first = await bay.decide(await bay.run(*plan, expect="waiting"))
    with bay.store.writing("p") as tx:
        (stored,) = gates.still_open(tx.db, run=first.run)
        gates.update(tx, stored, gate=stored.gate.model_copy(update={"expires_at": stored.gate.opened_at}))
    await bay.temporal.get_workflow_handle(first.run).signal("recheck")
    expired = await bay.client.run(first.run).result()
    assert (expired.state, [it.channel for it in expired.live]) == ("expired", ["local"])
    assert "to site" in told(expired) and "nothing was published" not in told(expired)

    again = await bay.run(*plan, expect="waiting")

    assert [gate.subject["channel"] for gate in again.gates] == ["site"]
    assert [it.channel for it in (await bay.decide(again)).live] == ["local", "site"]
    assert len(bay.published()) == 1


async def test_a_retract_shows_in_the_status_of_an_ended_run_and_at_an_open_gate(bay):
    first = await bay.decide(await bay.run(*cut(bay), PUBLISH))
    second = await bay.run(step("publish", channel="local", title="Again"), expect="waiting")
    assert second.gates[0].live == second.live == first.publications
    assert (await bay.run(TO_SITE, expect="waiting")).gates[0].live == ()

    await bay.decide(await bay.run(step("retract"), expect="waiting"))

    for now in await bay.client.run(first.run).status(), await bay.client.run(first.run).result():
        assert ([it.state for it in now.publications], now.live) == (["retracted"], ())
    assert (await bay.client.run(second.run).status()).gates[0].live == ()

    async def the_query_agrees():
        status = await raw_status(bay, second.run)
        return not status["live"] and not status["gates"][0]["live"]

    await eventually(the_query_agrees)


async def test_a_later_gate_for_a_channel_closes_the_earlier_and_is_named(bay):
    typo = await bay.run(*cut(bay), step("publish", channel="local", title="Teh"), expect="waiting")
    elsewhere = await bay.run(TO_SITE, expect="waiting")
    mended = await bay.run(step("publish", channel="local", title="The"), expect="waiting")

    assert not (await bay.client.run(typo.run).decide(typo.gates[0], "approve", by="editor")).counted

    closed = await bay.client.run(typo.run).result()
    assert (closed.state, closed.superseded_by) == ("superseded", mended.run)
    assert mended.run in told(closed)
    await bay.decide(mended)
    assert [(it.channel, it.title) for it in (await bay.decide(elsewhere)).live] == [("local", "The"), ("site", "p")]


async def test_an_older_run_that_reaches_its_gate_late_does_not_close_the_newer(bay):
    typo = await bay.run(*cut(bay), PUBLISH, step("publish", channel="site", title="Teh"), expect="waiting")
    mended = await bay.run(step("publish", channel="site", title="The"), expect="waiting")

    closed = await bay.decide(typo)

    assert (closed.state, closed.superseded_by) == ("superseded", mended.run)
    assert [it.title for it in (await bay.decide(mended)).live] == ["p", "The"]


async def test_a_superseded_run_reports_its_own_render_and_names_its_successor(bay):
    first = await bay.run(*cut(bay), PUBLISH, expect="waiting")
    second = await bay.edit(step("trim_clip", clip="a", end=0.5), DRAFT)

    ended = await bay.client.run(first.run).result()

    assert (ended.state, ended.superseded_by, ended.render) == ("superseded", second.run, first.render)
    assert second.run in told(ended) and second.render != first.render


async def test_undoing_an_export_leaves_a_gate_open(bay):
    waiting = await bay.run(*cut(bay), PUBLISH, expect="waiting")
    await bay.edit(step("export", to="a.mp4"))

    await bay.client.undo("p")

    assert (await bay.decide(waiting)).state == "completed"


async def test_a_no_closes_every_gate_of_the_run_and_says_who_and_why(bay):
    run = await bay.start(*cut(bay), together(PUBLISH, TO_SITE))

    async def both_gates():
        return len(shown := (await run.status()).gates) == 2 and shown

    one, other = await eventually(both_gates)
    await run.decide(other, "reject", by="legal", reason="the music")

    assert not (await run.decide(one, "approve", by="editor")).counted
    ended = await run.result()
    assert (ended.state, ended.gates, ended.live, ended.render) == ("rejected", (), (), None)
    assert dict(ended.rejection) == {"gate": other.id, "by": "legal", "reason": "the music", "decision": "reject"}
    assert {state for _, state in await bay.states()} == {"undone"}


async def test_a_gate_has_no_warning_about_an_exported_file_or_what_has_been_set_again(bay):
    async def warnings(*steps):
        (gate,) = (await bay.run(*steps, DRAFT, PUBLISH, expect="waiting")).gates
        return [it for it in gate.warnings if it.startswith(("From `export`", "From `set_style`"))]

    await bay.edit(*cut(bay), step("blur", asset="a", box=[0, 0, 1, 1]))
    assert len(await warnings(step("export", to="a.edl"), step("set_style", colour="#111", background="#222"))) == 1
    assert await warnings(step("set_style", colour="white")) == []


async def test_the_warnings_of_acts_that_stand_reach_the_gate(bay):
    doubt = step("doubt")
    await bay.edit(*cut(bay), doubt)

    (gate,) = (await bay.run(PUBLISH, expect="waiting")).gates
    assert "From `doubt`: a face may be visible." in gate.warnings
    await bay.client.undo("p")
    (gate,) = (await bay.run(PUBLISH, expect="waiting")).gates
    assert not any("face" in warning for warning in gate.warnings)


async def test_an_open_gate_follows_the_settings(bay):
    waiting, editor = await bay.run(*cut(bay), PUBLISH, expect="waiting"), Person("editor")
    (bay.home / "studiobay.toml").write_text(f'web_url = "https://review.example"\n{approvers(editor)}')

    await bay.serve()

    (gate,) = (await bay.client.run(waiting.run).status()).gates
    assert (gate.signers, gate.digest) == (("editor",), waiting.gates[0].digest)
    assert gate.review_url.startswith("https://review.example/")
    assert (await bay.client.runs(waiting=True))[0].gates[0].signers == ("editor",)

    async def the_query_agrees():
        return (await raw_status(bay, waiting.run))["gates"][0]["signers"] == ["editor"]

    await eventually(the_query_agrees)
    assert (await bay.decide(waiting, **editor.signs)).state == "completed"


async def test_a_terminated_run_waits_nowhere_and_says_what_it_left_live(bay):
    waiting = await bay.decide(await bay.run(*cut(bay), PUBLISH, TO_SITE))
    await bay.temporal.get_workflow_handle(waiting.run).terminate()

    status = await bay.client.run(waiting.run).status()

    assert (status.state, status.gates, status.publications) == ("failed", (), waiting.publications)
    assert [line.state for line in await bay.client.runs()] == ["terminated"]
    assert await bay.client.runs(waiting=True) == []


async def test_a_refused_rerun_is_on_record_and_makes_no_project(bay):
    first = await bay.edit(*cut(bay))

    refused = await bay.run(project="fork", rerun={"run": first.run, "step": "s9_render"}, id="again", expect="refused")

    assert [(line.run, line.state) for line in await bay.client.runs("fork")] == [("again", "refused")]
    assert await bay.client.run("again").status() == refused
    assert await bay.client.projects() == ["p"]
