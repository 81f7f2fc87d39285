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
from studiobay_worker.background import meanwhile
from studiobay_worker.embedded.launch import LOOPBACK, port_refusal
from studiobay_worker.housekeeping import keep_clearing_up
from studiobay_worker.settings import Settings
from studiobay_worker.storage import open_media, open_store
from studiobay_worker.web.app import application
from studiobay_worker.web.editor.jobs import ProjectJobs
from studiobay_worker.web.editor.preview import Preview
from studiobay_worker.web.editor.revisions import Revisions
from studiobay_worker.web.operator_link import note_address, operator_link
from studiobay_worker.web.site import Site
from studiobay_worker.wiring import background_ffmpeg, cache_of, ffmpeg_of


def listen(host: str, port: int) -> socket.socket:
    """Apart from serving, since the worker must know the address before it makes any link."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
        # asyncio sets this only on sockets that it made, and without it each answer waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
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
    """It is closed by `serving_page`."""
    store = open_store(settings)
    links = ReviewLinks(settings.web_url, shared_secret(store, "review"))
    note_address(settings)
    media = open_media(settings)
    # The picture has ffmpeg's slots to itself, so that it never waits behind the decoding of an hour's sound.
    jobs, drawing = (ProjectJobs(ffmpeg_of(settings), cache_of(settings, media), media) for _ in range(2))
    return Site(studio, media, links, store, settings, Revisions(store), jobs, Preview(drawing, background_ffmpeg()))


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
        async with meanwhile(keep_clearing_up(site.settings)):
            yield operator_link(site.links.web_url, site.operator_token)
    finally:
        # A paused player holds its connection open for ever, and whatever a click began goes on in Temporal.
        server.should_exit = True
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        server.force_exit = True
        await running
        await site.close()


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """They are the command's, which has more to stop."""
        return nullcontext()
