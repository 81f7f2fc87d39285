"""The HTTP client under the model providers' libraries, which take every HTTP 200 for an answer."""

import json
import re
from collections.abc import Callable
from contextlib import aclosing
from functools import cache
from typing import Any

import httpx2

from studiobay.base.model import Json

IN_BODY = "x-studiobay-error-in-body"
"""The header of an error that arrived as a success."""

_STATUS_BY_WORD = {
    r"rate_?limit|too_many_requests|resource_exhausted|quota": 429,
    r"authentication|unauthenticated|api_key": 401,
    r"billing": 402,
    r"permission": 403,
    r"not_?found": 404,
    r"too_large": 413,
    r"invalid|bad_?request|context|content_(filter|policy)": 400,
}
_UNKNOWN_STATUS = 502

_trusted_authorities = cache(httpx2.create_ssl_context)
"""Read once for all roles, since that takes longer than the rest of opening a model."""


class ModelClient(httpx2.AsyncClient):
    """Gives an error inside a success the status of its code, so that it is raised and classed like any other."""

    def __init__(self, mend: Callable[[Json], Json] | None = None) -> None:
        super().__init__(follow_redirects=True, timeout=httpx2.Timeout(600, connect=5), verify=_trusted_authorities())
        self._mend = mend

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(request, **options)
        if not response.is_success or "event-stream" in response.headers.get("content-type", ""):
            return response
        async with aclosing(response):
            await response.aread()
        try:
            body = response.json()
            if error := _error_in(body):
                waits = {name: value for name, value in response.headers.items() if name.startswith("retry-after")}
                return _response(request, _status_of(error), {"error": error}, waits | {IN_BODY: "1"})
            return _response(request, 200, self._mend(body), {}) if self._mend else response
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return response  # It has no shape that we know, which the library reports.


def _error_in(body: Any) -> Json | None:
    body = body[0] if isinstance(body, list) else body  # Gemini's OpenAI endpoint wraps an error in a list.
    if body.get("object") == "error":  # Older vLLM.
        return dict(body)
    error = next(filter(None, (holder.get("error") for holder in (body, *(body.get("choices") or ())))), None)
    return error if error is None or isinstance(error, dict) else {"message": str(error)}


def _status_of(error: Json) -> int:
    codes = " ".join(str(error.get(name)) for name in ("code", "status", "type")).lower()
    if number := re.search(r"\b[45]\d\d\b", codes):
        return int(number[0])
    return next((status for word, status in _STATUS_BY_WORD.items() if re.search(word, codes)), _UNKNOWN_STATUS)


def _response(request: httpx2.Request, status: int, body: Json, headers: dict[str, str]) -> httpx2.Response:
    headers = headers | {"content-type": "application/json"}
    return httpx2.Response(status, headers=headers, content=json.dumps(body).encode(), request=request)
