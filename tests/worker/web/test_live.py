"""An open page in real Chromium is current, or says that it is behind."""

import asyncio
import re
from datetime import timedelta

import pytest
from playwright.async_api import expect

from studiobay import Done, Effect, Footprint, Input, Plugin, Tool
from studiobay_activities.access import review_links
from studiobay_engine.store.outages import Outage
from studiobay_engine.store.secrets import replace_secret
from studiobay_worker.web import stamps
from studiobay_worker.web.operator_link import OPERATOR_SECRET
from tests.support.bay import DRAFT, PUBLISH, eventually, step
from tests.support.models import ACCEPT, ScriptedModel, call, loop

pytestmark = pytest.mark.slow


class Linger(Tool[Input]):
    """Stay half done until told to go on."""

    name = "linger"
    effect = Effect.EDIT
    Args = Input

    def __init__(self):
        self.go_on = asyncio.Event()

    def footprint(self, args):
        return Footprint()

    async def run(self, args, ctx):
        ctx.progress(0.5, "half")
        await self.go_on.wait()
        return Done("lingered")


@pytest.fixture
async def open_watched_tab(open_tab):
    """An error in a script fails the test."""
    faults = []

    async def open_watched_tab(url, **options):
        tab = await open_tab(ignore_https_errors=True, **options)
        tab.on("pageerror", faults.append)
        await tab.goto(url)
        return tab

    yield open_watched_tab
    assert not faults


async def until_unchanged(tab):
    async with tab.expect_response(lambda answer: answer.status == 204):
        pass


async def test_a_project_follows_runs_under_a_playing_video_and_a_half_typed_field(open_page, open_watched_tab):
    page = await open_page(plugin=Plugin(tools=[linger := Linger()]))
    await page.bay.edit(*page.cut(4), DRAFT)
    tab = await open_watched_tab(page.operator_link, viewport={"width": 1200, "height": 500})
    await tab.get_by_role("link", name="Journal of p").click()
    video, name, behind = tab.locator("video"), tab.get_by_label("The new project’s name"), tab.locator("#behind")
    await video.evaluate("video => { window.first = video; video.loop = video.muted = true; return video.play() }")
    await tab.locator("#entry-1 summary").click()
    await name.press_sequentially("half")
    await until_unchanged(tab)
    place = (await name.bounding_box())["y"]

    cards = [step("add_title_card", text=f"Card {number}") for number in range(5)]
    run = await page.bay.start(*cards, step("linger"), step("add_title", text="Waves"))

    await expect(tab.locator("#standing")).to_contain_text(
        re.compile(r"5 of 7 steps finished\s+Step 6:.*running", re.S)
    )
    await expect(tab.locator("#standing .now progress")).to_have_attribute("value", "0.5")
    await expect(tab.get_by_role("img", name="Clips: 6")).to_be_attached()
    await expect(behind).to_contain_text("The player has an earlier render")
    assert (await name.bounding_box())["y"] == pytest.approx(place, abs=2)
    second = await page.bay.start(step("add_title", text="Later"))
    await expect(tab.locator("#run .run-heading .state")).to_have_text("queued")
    await expect(tab.locator("#runs .state")).to_have_text(["queued", "running", "completed"])
    linger.go_on.set()
    await asyncio.gather(run.result(), second.result())
    await expect(tab.locator("#runs .state")).to_have_text(["completed"] * 3)

    await tab.keyboard.type(" typed")
    await expect(name).to_have_value("half typed")
    await expect(tab.locator("#entry-1")).to_have_attribute("open", "")
    assert await video.evaluate("video => video === window.first && !video.paused")

    await behind.get_by_role("link").click()
    await tab.get_by_role("link", name="Undo…").click()
    await until_unchanged(tab)
    await page.bay.edit(step("remove_clip", clip="a"))
    await expect(behind).to_contain_text("The project has changed since this preview")
    await expect(tab.get_by_role("button", name="Undo")).to_be_disabled()
    await tab.go_back()
    await expect(tab.get_by_role("img", name="Clips: 5")).to_be_attached()
    await expect(behind).to_be_hidden()


async def test_a_gate_leads_on_after_a_note_and_never_changes_under_its_reviewer(open_page, open_watched_tab):
    with ScriptedModel() as model:
        model.script(worker=["Fine.", call("trim_clip", clip="a", end=1), "Shortened."], reviewer=[ACCEPT] * 2)
        page = await open_page(model.settings())
        first = await page.bay.run(*page.cut(), loop(gate="human_review"), expect="waiting")
        writer, watcher = [await open_watched_tab(first.gates[0].review_url) for _ in range(2)]
        await watcher.get_by_label("Note").fill("My own thought")
        await writer.get_by_label("Your name").fill("editor")
        await writer.get_by_label("Note").fill("Shorter.")

        await writer.get_by_role("button", name="Revise").click()

        await writer.get_by_role("link", name="Review the next pass").click()
    await expect(writer.locator("#answer")).to_contain_text("The worker answered: Shortened.")
    await expect(watcher.locator("#behind")).to_contain_text(re.compile("This gate has closed.*Sent back by editor"))
    await expect(watcher.get_by_role("button", name="Approve")).to_be_disabled()
    await expect(watcher.get_by_label("Note")).to_have_value("My own thought")
    await expect(watcher.locator("[name=digest]")).to_have_value(first.gates[0].digest)
    await expect(watcher.locator("video")).to_have_attribute("src", re.compile(first.render.sha256))


async def test_behind_a_tls_proxy_under_a_path(open_page, open_watched_tab):
    page = await open_page(proxied=True)
    await page.bay.edit(*page.cut(), step("add_title", text="Waves"))
    tab = await open_watched_tab(page.operator_link, viewport={"width": 1360, "height": 860})
    behind = tab.locator("#behind")

    async def is_undone():
        return ("add_title", "undone") in await page.bay.states()

    assert tab.url == f"{page.proxy.url}/"
    assert [(it["secure"], it["httpOnly"]) for it in await tab.context.cookies()] == [(True, True)]

    await tab.locator("a[href='project?name=p']").click()
    await tab.get_by_role("link", name="Open the editor").click()
    await tab.locator("#picture[data-frame]").wait_for()
    await tab.keyboard.press("Control+z")
    await eventually(is_undone)

    page.proxy.answering.clear()
    await expect(behind).to_contain_text("The server does not answer")
    page.proxy.answering.set()
    await expect(behind).to_be_hidden()

    await tab.get_by_role("link", name="StudioBay").click()
    await until_unchanged(tab)
    status = await page.bay.run(DRAFT, PUBLISH, expect="waiting")
    await expect(tab).to_have_title(re.compile(r"^\(1\) Inbox"))
    guest = await open_watched_tab(status.gates[0].review_url)
    await eventually(lambda: guest.locator("video").evaluate("video => video.readyState >= 2"))
    page.proxy.is_up = False
    await expect(guest.locator("#behind")).to_contain_text("This page is behind")
    page.proxy.is_up = True
    await guest.get_by_label("Your name").fill("guest")
    await guest.get_by_role("button", name="Approve and publish").click()
    await expect(guest.get_by_role("heading", name="Published")).to_be_visible()
    await expect(tab).to_have_title(re.compile("^Inbox"))

    replace_secret(page.bay.store, OPERATOR_SECRET)
    await expect(behind).to_contain_text("its token has been replaced")
    assert (len(page.bay.published()), page.proxy.strays) == (1, [])


async def test_a_fault_gives_way_to_its_page_and_an_expired_link_says_so(page, open_watched_tab, monkeypatch):
    def out_of_reach(*_):
        raise Outage("The store's database", "connection refused")

    status = await page.bay.run(step("add_title_card", text="Waves"), approve_plan=True, expect="waiting")
    with monkeypatch.context() as broken:
        broken.setattr(stamps, "stamp", out_of_reach)
        tab = await open_watched_tab(status.gates[0].review_url)
        await expect(tab.get_by_role("main")).to_contain_text("The store does not answer")
    await expect(tab.get_by_role("heading", name="Run this plan?")).to_be_visible()

    monkeypatch.setattr(review_links, "SHOWS_THE_ENDING", timedelta(days=-30))

    await expect(tab.locator("#behind")).to_contain_text("This link has expired")
