"""Showing a project. The time is the CPU of the page and its worker together, without Temporal's server."""

import asyncio
from contextlib import asynccontextmanager

import urllib3

from benchmarks.growth.case import Case
from benchmarks.growth.editing_rig import cpu_seconds, episode
from studiobay.acts.requests import ShowRequest
from studiobay.base.paging import whole
from studiobay.plans.plan import MOST_STEPS
from studiobay_activities.projects.view import show_project
from studiobay_worker.logs import start_logging
from studiobay_worker.web.server import listen, open_site, serving_page
from tests.support.bay import opened, step
from tests.support.review import Page
from tests.support.temporal_server import TemporalServer


@asynccontextmanager
async def _page(folder):
    with TemporalServer(folder / "server") as server, listen("127.0.0.1", 0) as listener:
        settings = f'web_url = "http://127.0.0.1:{listener.getsockname()[1]}"'
        async with opened(folder / "home", server.address, settings) as bay:
            start_logging(bay.settings.redactor(), folder / "worker.log")
            site = open_site(bay.settings, bay.client)
            async with serving_page(site, listener) as link:
                yield Page(bay, site, link)


async def project_page(acts, folder):
    """The first load after the acts, which came in runs as long as a plan may be. Each adds a clip."""
    async with _page(folder) as page:

        async def load(project):
            url = page.url("project", name=project, token=page.site.operator_token)
            assert (await asyncio.to_thread(urllib3.request, "GET", url, timeout=300)).status == 200

        await page.bay.edit(step("add_title_card", text="Other"), project="other")
        await load("other")  # Compiles the templates.
        for first in range(0, acts, MOST_STEPS):
            numbers = range(first, min(acts, first + MOST_STEPS))
            await page.bay.edit(*(step("add_title_card", text=f"Card {number}") for number in numbers))
        return await cpu_seconds(load("p"))


async def show(clips, folder):
    async with episode(folder) as it:
        await it.record(clips)
        await it.cut(clips)
        await it.dress(clips // 10)
        pages = whole(lambda page: show_project(it.engine.store, it.engine.media, page), ShowRequest(project="p"))
        return await cpu_seconds(pages)


CASES = [Case("A project's page, acts", 60, project_page), Case("All pages of `show`, clips", 1000, show)]
