"""Where HTTP clients are made. None retries, since that is for the caller. Each library loads on first use."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from openai import AsyncOpenAI


def http_status(method: str, url: str, headers: Mapping[str, str], body: bytes | None = None, *, timeout_s: int) -> int:
    """Raises ConnectionError if there is no answer. A redirect is not followed, and the answer's body is not read."""
    import urllib3

    try:
        with (
            urllib3.PoolManager(timeout=timeout_s, retries=False) as pool,
            pool.request(method, url, body=body, headers=headers, redirect=False, preload_content=False) as answer,
        ):
            return answer.status
    except urllib3.exceptions.HTTPError as error:
        raise ConnectionError(str(error)) from error


def openai_client(
    base_url: str | None, api_key: str | None, *, timeout_s: float, http_client: "AsyncClient | None" = None
) -> "AsyncOpenAI":
    from openai import AsyncOpenAI

    # With no key of its own, the library would send the one in OPENAI_API_KEY to this other host.
    return AsyncOpenAI(
        base_url=base_url, api_key=api_key or "none", max_retries=0, timeout=timeout_s, http_client=http_client
    )
