"""Headless Chromium."""

import shutil
from contextlib import AsyncExitStack

import pytest


@pytest.fixture(scope="session")
async def chromium():
    from playwright.async_api import async_playwright

    program = shutil.which("chromium")
    assert program, "These tests need `chromium` on PATH."
    async with async_playwright() as playwright, await playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
async def open_tab(chromium):
    from playwright.async_api import expect

    expect.set_options(timeout=120_000)
    async with AsyncExitStack() as stack:

        async def open_tab(**options):
            context = await stack.enter_async_context(await chromium.new_context(**options))
            context.set_default_timeout(120_000)
            return await context.new_page()

        yield open_tab
