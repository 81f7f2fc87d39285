"""The inbox and a gate's page, with no JavaScript."""

import pytest

from tests.support.bay import DRAFT, PUBLISH, step
from tests.support.models import ScriptedModel, answer, call, loop
from tests.support.review import fetch

pytestmark = pytest.mark.slow


async def test_the_inbox_lists_what_waits_oldest_first(page):
    assert "Nothing is waiting" in (await page.get()).text
    waiting = [await page.bay.run(*page.cut(), project=name, approve_plan=True) for name in ("b", "c", "a")]
    await page.bay.decide(waiting.pop(1), "reject")

    inbox = await page.get()

    assert inbox.links("gate?") == [status.gates[0].review_url for status in waiting]
    assert inbox.links("project?") == [page.url("project", name=name) for name in ("a", "c", "b")]
    plan = await fetch(inbox.links("gate?")[0])
    assert "Ingest a.mp4 as a" in plan.text
    assert '"src":"inbox/a.mp4"' in plan.text
    assert "at most $0.00" in plan.text


async def test_a_gate_shows_what_will_go_out_and_a_yes_publishes_it_once(page):
    page.cut()
    chapters = step("chapters", chapters=[{"title": "Start", "at": 0}, {"title": "End", "at": 1}])
    listing = {"title": "Lesson 12", "description": "On waves.", "tags": ["maths"], "visibility": "unlisted"}
    status = await page.waiting(*page.captions(), chapters, step("thumbnail"), **listing)
    shown = await fetch(status.gates[0].review_url)
    for words in "Lesson 12", "On waves. 00:00 Start 00:01 End", "maths", "Publish to local", "$0.00":
        assert words in shown.text
    assert ("anyone who can read" in shown.text, "360p" in shown.text, "unlisted" in shown.text) == (True, True, False)
    assert shown.choices == ["approve", "reject"]
    assert b"Hello there." in (await fetch(shown.source("track"))).body
    assert (await fetch(shown.source("img"))).headers["content-type"] == "image/jpeg"
    assert shown.links("#t=")[1] == f"{shown.source('video')}#t=1.0"

    nameless = await page.submit(shown, decision="approve", by=" ", reason="Keep this note.")
    assert (nameless.code, nameless.choices) == (409, ["approve", "reject"])
    assert "Keep this note." in nameless.text
    assert (await page.submit(shown, decision="approve", by="Zoë")).code == 200
    again = await page.submit(shown, decision="reject", by="Sam")

    assert (await page.bay.client.run(status.run).result()).state == "completed"
    assert again.code == 409
    assert "already been answered" in again.text
    assert len(page.bay.published()) == 1
    assert any("Zoë (unverified) approved" in record.text for record in await page.bay.client.audit("p"))
    assert page.bay.published()[0].as_uri() in (await fetch(shown.url)).text


async def test_a_click_counts_only_for_the_cut_that_its_page_showed(page):
    status = await page.waiting()
    shown = await fetch(status.gates[0].review_url)
    other = await page.submit(shown, decision="approve", by="editor", digest="0" * 64)
    assert other.code == 409
    assert "something other than what is waiting now" in other.text
    await page.bay.edit(step("trim_clip", clip="a", end=1))

    stale = await page.submit(shown, decision="approve", by="editor")

    assert stale.code == 409
    assert "did not count. The project changed after your page loaded" in stale.text
    assert stale.all("video") == []
    assert page.bay.published() == []


async def test_a_note_goes_to_the_agents_and_the_next_gate_shows_what_it_changed(open_page):
    with ScriptedModel() as model:
        worker = [call("trim_clip", clip="a", start=1), "Done.", call("trim_clip", clip="a", end=2), "Done."]
        model.script(worker=worker, reviewer=[answer(accepted=True, feedback=it) for it in ("Brisk.", "Brisker.")])
        page = await open_page(model.settings())
        first = await page.waiting(loop(gate="human_review"), step("add_title", text="Waves"), seconds=3)
        run = page.bay.client.run(first.run)
        shown = await fetch(first.gates[0].review_url)
        assert shown.choices == ["approve", "revise", "reject"]
        assert "Brisk. What the agents changed Trimmed a to 0:01–0:03" in shown.text
        assert "what should change" in (await page.submit(shown, decision="revise", by="editor")).text

        await page.submit(shown, decision="revise", by="editor", reason="Shorter.\r\nPlease.")
        second = await run.wait()

    assert "Shorter.\nPlease." in model.asked("worker")[-1].prompt
    assert (await fetch(shown.url)).links("gate?") == []
    assert (await page.get("gate", run=run.id, gate=first.gates[0].id)).links("gate?") == [second.gates[0].review_url]
    again = await fetch(second.gates[0].review_url)
    assert "Brisker. Since the last pass Trimmed a to 0:01–0:02" in again.text
    assert second.render.sha256 in again.source("video")
    last = await fetch((await page.bay.decide(second)).gates[0].review_url)
    assert "Since the last pass Added the title “Waves”" in last.text


async def test_a_no_at_another_tools_gate_undoes_the_run(page):
    status = await page.bay.run(*page.cut(), {**step("trim_clip", clip="a", end=1), "gate": "human_review"})
    shown = await fetch(status.gates[0].review_url)
    assert "Trim a" in shown.text

    await page.submit(shown, decision="reject", by="editor")

    assert (await page.bay.client.run(status.run).result()).state == "rejected"
    assert f"studiobay redo p --run {status.run}" in (await fetch(shown.url)).text


async def test_the_command_line_and_the_pages_say_that_a_part_is_one(page):
    await page.bay.edit(step("set_format", rate=5), step("add_title_card", text="Hello"))
    words = "a part: 0:01–0:02 of 0:03"

    made = await page.bay.cli("render", "p", "--preset", "draft", "--start", "1", "--end", "0:02", "--session", "mine")
    asking = await page.bay.client.session("p").call("publish", {"channel": "local"})

    assert words in made.out
    assert asking.gate.subject["media"]["sha256"] in made.out
    assert f"({words})" in (await page.bay.cli("show", "p")).out
    assert f"({words})" in (await page.bay.cli("status", asking.run)).out
    assert words in (await page.get("project", name="p")).text
    assert "Publish this part to local?" in (shown := (await fetch(asking.gate.review_url)).text)
    assert f"0:01, {words}" in shown

    await page.bay.client.run(asking.run).decide(asking.gate, "approve", by="editor")
    await page.bay.client.run(asking.run).wait()
    whole = await page.bay.run(DRAFT, PUBLISH, expect="waiting")
    assert f"It is {words}. It stays up" in (await fetch(whole.gates[0].review_url)).text
    assert f"It is {words}." in (await page.bay.cli("status", whole.run)).out
