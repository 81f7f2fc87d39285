"""A project's page, and going back from it."""

import re

import pytest
from sqlalchemy import delete
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest

from studiobay import Plugin, Ruling, Verdict
from studiobay.acts.guards import ALLOW
from studiobay_engine.store.outages import Outage
from studiobay_engine.store.schema import audit
from studiobay_worker.web import project
from tests.support import footage
from tests.support.bay import eventually, step

pytestmark = pytest.mark.slow

TRIM = step("trim_clip", clip="a", end=1)


async def test_a_project_shows_its_tracks_its_plan_its_journal_and_a_broken_chain(page):
    footage.sound(page.bay.home / "inbox" / "theme.wav", 1)
    edits = [
        step("split_clip", clip="a", at=1),
        step("add_title", text="Waves", at=2, seconds=1),
        step("ingest", src="inbox/theme.wav"),
        step("mix_audio", music="theme", music_at=3),
    ]
    await page.waiting(*edits, seconds=4)

    shown = await page.get("project", name="p")

    blocks = [(float(it["x"][:-1]), float(it["width"][:-1])) for it in shown.all("svg") if "data-seek" in it]
    assert blocks == [(50, 25), (0, 25), (25, 75), (75, 25)]
    assert shown.steps == [*["done"] * 7, "waiting"]
    assert "Changes added title" in shown.text
    assert "Undoing it would remove title" in shown.text
    assert "audit chain verifies" in shown.text
    with page.bay.store.writing("p") as tx:
        tx.db.execute(delete(audit).where(audit.c.seq == 2))
    broken = await page.get("project", name="p")
    assert "Audit record 2 is missing" in broken.text
    assert "does not verify" in broken.text


async def test_titles_that_overlap_get_lanes_and_a_preview_says_what_would_happen(page):
    titles = (step("add_title", text=f"At {at}", at=at, seconds=2) for at in (0, 1, 2))
    await page.bay.edit(
        *page.cut(4), *titles, step("add_title_card", text="End", id="b"), step("remove_clip", clip="b")
    )

    lanes = [it["aria-label"] for it in (await page.get("project", name="p")).all("svg") if "aria-label" in it]
    preview = await page.get("go-back", action="undo", project="p")

    assert lanes == ["Titles: 2", "Titles: 1 more", "Clips: 1"]
    assert "Undo “Removed b” would bring back clip b" in preview.text


async def test_a_long_plan_says_first_where_it_stopped_and_which_steps_are_undone(page):
    cards = [step("add_title_card", text=f"Card {number}") for number in range(16)]
    asks = {**step("add_title", text="Waves"), "gate": "human_review"}
    status = await page.bay.run(*cards[:6], asks, *cards[6:], expect="waiting")
    waiting = (await page.get("project", name="p")).text
    assert re.search("6 of 17 steps finished Step 7: .*Waves.* waiting Review 6 finished.* 7 more to come", waiting)

    await page.bay.decide(status, "reject", reason="Too long.")

    shown = await page.get("project", name="p")
    assert shown.steps == [*["undone"] * 6, "rejected", *["ahead"] * 10]
    assert re.search("6 since undone Step 7: .* rejected Rejected by editor: Too long.* 6 of them undone", shown.text)
    await page.bay.client.redo("p", run=status.run)
    assert (await page.get("project", name="p")).steps[:6] == ["done"] * 6


async def test_a_long_journal_comes_in_pages_and_a_long_run_is_replayed_only_when_asked_for(page):
    status = await page.bay.edit(*(step("add_title_card", text=f"Card {number}") for number in range(103)))

    def entries(shown):
        return [int(it["id"].removeprefix("entry-")) for it in shown.all("details") if "id" in it]

    latest = await page.get("project", name="p")
    assert (entries(latest), latest.steps) == (list(range(103, 3, -1)), [])
    assert "Show its 103 steps" in latest.text
    assert latest.links("before=4") and latest.links("action=undo") and not latest.links("action=redo")
    older = await page.get("project", name="p", before=4, run=status.run)
    assert (entries(older), older.steps) == ([3, 2, 1], ["done"] * 103)
    assert not older.links("before=")


async def test_a_project_outlives_temporals_history_of_its_run(page):
    status = await page.bay.edit(*page.cut())
    temporal, execution = page.bay.temporal, WorkflowExecution(workflow_id=status.run)
    request = DeleteWorkflowExecutionRequest(namespace=temporal.namespace, workflow_execution=execution)
    await temporal.workflow_service.delete_workflow_execution(request)

    async def without_history():
        shown = await page.get("project", name="p")
        return shown if "no longer has this run’s history" in shown.text else None

    assert "Assembled 1 clip" in (await eventually(without_history)).text


async def test_undo_and_redo_do_what_their_preview_showed_once(page):
    await page.bay.edit(*page.cut())
    whole = await page.bay.digest()
    await page.bay.edit(TRIM)
    trimmed = await page.bay.digest()

    for action, before, after in ("undo", trimmed, whole), ("redo", whole, trimmed):
        preview = await page.get("go-back", action=action, project="p")
        assert "Trimmed a to 0:00–0:01" in preview.text
        assert await page.bay.digest() == before
        assert f"{action.capitalize()}ne." in (await page.submit(preview)).text
        assert (await page.submit(preview)).code == 409
        assert await page.bay.digest() == after


async def test_a_preview_that_went_stale_does_not_count(page):
    await page.bay.edit(*page.cut(), TRIM)
    await page.bay.client.undo("p")
    requests = [{"action": "undo"}, {"action": "redo"}, {"action": "walkback", "point": "1"}]
    previews = [await page.get("go-back", project="p", **asked) for asked in requests]
    await page.bay.edit(step("add_title", text="Waves"))
    before = await page.bay.states()

    for preview in previews:
        stale = await page.submit(preview)
        assert stale.code == 409
        assert "has changed since that preview" in stale.text
        assert (await page.submit(preview, as_of="")).code == 400

    assert await page.bay.states() == before


async def test_a_walkback_to_a_listed_snapshot_that_a_guard_pauses_leads_to_its_gate(open_page):
    class PausesWalkbacks:
        def check(self, proposal):
            return Verdict(Ruling.PAUSE, "it is late") if proposal.tool == "walkback" else ALLOW

    page = await open_page(plugin=Plugin(guards=[PausesWalkbacks()]))
    await page.bay.edit(step("add_title_card", text="Waves"))
    point = (await page.get("project", name="p")).all("option")[0]["value"]

    after = await page.submit(await page.get("go-back", action="walkback", project="p", point=point))

    assert [it for it in after.all("a") if it["href"].startswith("gate?")]
    assert len((await page.bay.client.show("p")).clips) == 1


async def test_a_store_that_is_out_of_reach_is_named(page, monkeypatch):
    await page.bay.edit(step("add_title_card", text="Waves"))

    def out_of_reach(*_):
        raise Outage("The store's database", "connection refused")

    monkeypatch.setattr(project, "journal_page", out_of_reach)
    shown = await page.get("project", name="p")
    assert (shown.code, "The store does not answer" in shown.text) == (503, True)


async def test_past_a_publication_undo_stops_and_walkback_says_what_stays_live(page):
    status = await page.waiting()
    assert f"the cut that {status.run} is asking about" in (await page.get("go-back", action="undo", project="p")).text
    (live,) = (await page.bay.decide(status)).publications
    published = await page.bay.digest()

    undo = await page.get("go-back", action="undo", project="p")
    assert "cannot be undone" in undo.text
    assert undo.all("button") == []
    fork = await page.get(
        "go-back", action="fork", project="p", point=(await page.bay.client.show("p")).revision, new="q"
    )
    walkback = await page.get("go-back", action="walkback", project="p", point=f"before-{status.run}")
    assert "would remove clip a" in walkback.text
    assert live.url in walkback.text.partition("Stays live")[2]

    after = await page.submit(walkback)

    assert "The timeline is empty" in after.text
    assert live.url in after.text.partition("What is live")[2]
    assert "Forked." in (await page.submit(fork)).text
    assert await page.bay.digest("q") == published
