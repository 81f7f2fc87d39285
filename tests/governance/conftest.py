from types import SimpleNamespace

import pytest

from studiobay.video.plugin import Plugin
from tests.governance.kit import Announce, Buy, Jot, Linger


@pytest.fixture
def kit():
    return SimpleNamespace(jot=Jot(), buy=Buy(), announce=Announce(), linger=Linger())


@pytest.fixture
def governed(open_bay, kit):
    """Opens a bay that has the kit's tools."""

    async def governed(settings="", *, guards=(), tools=()):
        plugin = Plugin(tools=[*vars(kit).values(), *tools], guards=guards)
        bay = await open_bay(settings, plugin=plugin)
        bay.plugin = plugin
        return bay

    return governed


@pytest.fixture
async def bay(governed):
    return await governed()
