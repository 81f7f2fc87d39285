"""The application: its pages, what holds for all of them, and what is shown when one cannot be."""

import asyncio
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import DBAPIError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from temporalio.exceptions import TemporalError

from studiobay.base.problems import Problem, Refusal
from studiobay_engine.store.outages import Outage
from studiobay_worker.web import gate, inbox, media, progress, project, reversal
from studiobay_worker.web.access import is_from_elsewhere, recognise_operator
from studiobay_worker.web.rendering import page
from studiobay_worker.web.site import Site, site_of

_LARGEST_FORM = 200_000
"""Bytes: room for the longest note in any script."""


async def application(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = site
    for pages in inbox, gate, project, reversal, progress:
        app.include_router(pages.router, dependencies=[Depends(recognise_operator)])
    app.include_router(media.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for fault in HTTPException, RequestValidationError, Refusal, Outage, DBAPIError, TemporalError:
        app.add_exception_handler(fault, _explain)
    sources = f"default-src 'self'; media-src 'self' {await media.origin_of(site.media)}".strip()
    headers = {
        "Content-Security-Policy": f"{sources}; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "same-origin",  # Addresses hold tokens.
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, no-cache",
    }
    app.add_middleware(_RequestMiddleware, headers=headers)
    return app


@dataclass
class _RequestMiddleware:
    """Before any page: refuses foreign and oversized forms, bounds the wait for an answer, and adds the headers."""

    app: ASGIApp
    headers: dict[str, str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        timeout = asyncio.timeout(site_of(request).timeout_s)

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                if not timeout.expired():
                    timeout.reschedule(None)  # A video takes as long as it takes.
                MutableHeaders(scope=message).update(self.headers)
            await send(message)

        try:
            async with timeout:
                refusal = _objection(request)
                await (_explain(request, refusal) if refusal else self.app)(scope, receive, answer)
        except TimeoutError:
            await _explain(request, _too_slow(request))(scope, receive, answer)


def _objection(request: Request) -> HTTPException | None:
    if request.method in ("GET", "HEAD"):
        return None
    if is_from_elsewhere(request):
        return HTTPException(403, "That form was sent from another site, so it does not count.")
    if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > _LARGEST_FORM:
        return HTTPException(413, f"A form must state its length, which is at most {_LARGEST_FORM // 1000} KB.")
    return None


def _too_slow(request: Request) -> HTTPException:
    if request.method == "POST":
        message = "It was sent, and waits for a worker or for its turn. It may still happen: look before you retry."
        return HTTPException(504, message)
    return HTTPException(504, "No worker answered. Start one with `studiobay worker`, then load this page again.")


def _explain(request: Request, fault: Exception) -> Response:
    match fault:
        case HTTPException():
            code, problems = fault.status_code, [Problem(message=fault.detail)]
        case RequestValidationError():
            code, problems = 400, [Problem(message=f"`{it['loc'][-1]}`: {it['msg']}.") for it in fault.errors()]
        case Refusal():
            code, problems = 400, fault.problems
        case Outage() | DBAPIError():
            code, problems = 503, [Problem(message="The store does not answer.", hint="`studiobay doctor` checks it.")]
        case _:
            code, problems = 503, [Problem(message=f"Temporal says: {fault}", hint="`studiobay doctor` checks it.")]
    heading = {400: "That cannot be done", 403: "Not allowed", 504: "No answer yet"}.get(code, HTTPStatus(code).phrase)
    return page(request, "problem", code, heading=heading, problems=problems)
