"""Who may see what. The operator may see everything; a link's token opens one gate or one file."""

import asyncio
import hmac
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response

from studiobay.base.model import digest
from studiobay_worker.web.site import site_of

_REMEMBERED_S = 90 * 86400


async def recognise_operator(request: Request) -> None:
    """Once for each request, before any page asks `is_operator`."""
    token = await asyncio.to_thread(lambda: site_of(request).operator_token)
    given = (request.query_params.get("token", ""), request.cookies.get(_operator_cookie(token), ""))
    if any(hmac.compare_digest(one.encode(), token.encode()) for one in given):
        request.state.operator_token = token


def is_operator(request: Request) -> bool:
    return hasattr(request.state, "operator_token")


def operator_only(request: Request) -> None:
    if not is_operator(request):
        why = "If yours worked before, its token has been replaced."
        raise HTTPException(403, f"This needs the operator's link, which `studiobay token` prints. {why}")


def gate_holder(request: Request, run: str = "", gate: str = "", token: str = "") -> None:
    if not (is_operator(request) or site_of(request).links.admits(token, run=run, gate=gate)):
        raise HTTPException(403, "This link has expired, or is not whole. Ask whoever sent it for a new one.")


def file_holder(request: Request, file: str = "", token: str = "") -> None:
    if not site_of(request).links.admits(token, file=file):
        raise HTTPException(403, "This link to a file has expired. Load its page again.")


def is_from_elsewhere(request: Request) -> bool:
    """A browser always says where a form was sent from. A script that says nothing has no cookie to be abused."""
    if fetched_from := request.headers.get("sec-fetch-site"):
        return fetched_from not in ("same-origin", "none")
    public = urlsplit(site_of(request).links.web_url)
    own = (None, f"{public.scheme}://{public.netloc}", f"{request.url.scheme}://{request.headers.get('host')}")
    return request.headers.get("origin") not in own


def remember_operator(request: Request, response: Response) -> None:
    """So that no link on a page, and no address that is copied from one, need hold the operator's token."""
    if is_operator(request):
        remember(request, response, _operator_cookie(token := request.state.operator_token), token)


def remember(request: Request, response: Response, name: str, value: str) -> None:
    secure = site_of(request).links.web_url.startswith("https:")
    response.set_cookie(name, value, _REMEMBERED_S, secure=secure, httponly=True, samesite="lax")


def _operator_cookie(token: str) -> str:
    """Cookies know no ports, so each store on a host needs a name of its own."""
    return f"studiobay-{digest(token)[:8]}"
