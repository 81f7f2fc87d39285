"""Serves the page inside a command's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import uvicorn

from studiobay.base.problems import Refusal
from studiobay_activities.access.review_links import ReviewLinks
from studiobay_client import StudioBay
from studiobay_engine.store.secrets import shared_secret
from studiobay_worker.embedded.launch import LOOPBACK, port_refusal
from studiobay_worker.settings import Settings
from studiobay_worker.storage import open_media, open_store
from studiobay_worker.web.app import application
from studiobay_worker.web.operator_link import note_address, operator_link
from studiobay_worker.web.site import Site


def listen(host: str, port: int) -> socket.socket:
    """Apart from serving, since the worker must know the address before it makes any link."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except socket.gaierror:
        raise Refusal(f"`{host}` is not an address of this machine.", f"Give one such as {LOOPBACK}.") from None
    except OSError as error:
        raise port_refusal(port, error) from None


def reached_at(settings: Settings, listener: socket.socket) -> Settings:
    """Unless `web_url` is set, links lead to where the page listens."""
    if "web_url" in settings.model_fields_set:
        return settings
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return settings.model_copy(update={"web_url": f"http://{f'[{host}]' if ':' in host else host}:{port}"})


def open_site(settings: Settings, studio: StudioBay) -> Site:
    """Its store is closed by `serving_page`."""
    store = open_store(settings)
    links = ReviewLinks(settings.web_url, shared_secret(store, "review"))
    note_address(settings)
    return Site(studio, open_media(settings), links, store)


@asynccontextmanager
async def serving_page(site: Site, listener: socket.socket) -> AsyncIterator[str]:
    """Gives the operator's link."""
    config = uvicorn.Config(
        await application(site),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # Addresses hold tokens.
        server_header=False,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield operator_link(site.links.web_url, site.operator_token)
    finally:
        # A paused player holds its connection open for ever, and whatever a click began goes on in Temporal.
        server.should_exit = True
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        server.force_exit = True
        await running
        site.store.close()


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """They are the command's, which has more to stop."""
        return nullcontext()
