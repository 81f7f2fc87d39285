"""A run in Temporal's own web UI, in real Chromium."""

import pytest
from playwright.async_api import expect

from tests.support.bay import eventually
from tests.support.temporal_server import TemporalServer

pytestmark = pytest.mark.slow

TITLE = "*Waves* _and_ [more](x) ~~of~~ <b>them</b> &amp;"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with TemporalServer(tmp_path_factory.mktemp("temporal-ui"), ui=True) as server:
        yield server


async def test_a_waiting_run_is_listed_explains_itself_and_is_approved_from_the_dialog(server, open_page, open_tab):
    page = await open_page(address=server.address)
    temporal, query = page.bay.temporal, 'StudioState="waiting" AND ExecutionStatus="Running"'
    finished = await page.bay.edit(*page.cut(), project="other")
    status = await page.waiting(title=TITLE)

    async def is_indexed():
        return (await temporal.count_workflows(query)).count == 1

    await eventually(is_indexed)
    tab = await open_tab(viewport={"width": 1400, "height": 1400})
    await tab.goto(f"{server.ui_url}/namespaces/{temporal.namespace}/workflows?query={query}")
    await expect(listed := tab.get_by_role("link", name=status.run, exact=True).first).to_be_visible()
    await expect(tab.get_by_role("link", name=finished.run)).to_have_count(0)

    await listed.click()
    for words in "ingest a.mp4 as a", "Wait for a decision to publish":
        await expect(tab.locator("svg").get_by_text(words).first).to_be_attached()
    await tab.get_by_role("tab", name="User Metadata").click()
    details = tab.frame_locator("iframe[src*='waiting']")
    for words in "waiting · p · 3 of 4 steps · spent $0.00", "✓ render draft", f"⏸ publish “{TITLE}” to local":
        await expect(details.locator("body")).to_contain_text(words)
    async with tab.context.expect_page() as opened:
        await details.get_by_role("link", name="Open the review page").click()
    await expect((await opened.value).get_by_role("heading", name=TITLE)).to_be_visible()
    await (await opened.value).close()

    decision = await details.locator("pre").inner_text()
    await tab.get_by_role("button", name="More Actions").click()
    await tab.get_by_role("menuitem", name="Send a Signal").click()
    dialog = tab.get_by_role("dialog", name="Send a Signal")
    await dialog.get_by_role("button", name="Select a signal").click()
    await tab.get_by_role("option", name="decide").click()
    await dialog.locator("[contenteditable]").fill(decision)
    await dialog.get_by_role("button", name="Submit").click()

    await eventually(page.bay.published)
    assert (await page.bay.client.run(status.run).result()).state == "completed"
