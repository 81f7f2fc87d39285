import socket

import pytest

from studiobay_activities.channels.youtube import patience
from tests.support.delivery import DeliveryBench
from tests.support.youtube import CHUNK, YouTubeStandIn


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Stops a request for any other host before its name is even looked up, and fails the test."""
    strays, resolve = [], socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host != "127.0.0.1":
            strays.append(host)
            pytest.fail(f"A request was meant for {host}.")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert not strays


@pytest.fixture
def youtube(monkeypatch):
    monkeypatch.setattr(patience, "SHORTEST_PAUSE_S", 0.001)
    with YouTubeStandIn() as standin:
        yield standin


@pytest.fixture
async def bench(tmp_path, youtube):
    """Its render takes three chunks."""
    return await DeliveryBench(tmp_path, yt=youtube.channel(tmp_path)).render(2 * CHUNK + 1000)
