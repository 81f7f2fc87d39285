"""The timeline and the transcript as resources. Each page of one is a call of the tool that reads it."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qs, quote, unquote, urlsplit

from mcp import types

from studiobay.base.problems import Refusal
from studiobay_worker.mcp.backend import Backend
from studiobay_worker.mcp.tools import as_text

_JSON = "application/json"
_MOST_PROJECTS_LISTED = 100


@dataclass(frozen=True)
class _Kind:
    tool: str
    paged_by: str
    description: str


_KINDS = {
    "timeline": _Kind("read_timeline", "after", "The clips in order, with their times in the source and the episode."),
    "transcript": _Kind("read_transcript", "start", "What is said in the cut, as timed sentences."),
}


def _uri(project: str, name: str) -> str:
    return f"studiobay://projects/{project}/{name}"


def listed(projects: Iterable[str]) -> list[types.Resource]:
    return [
        types.Resource(
            uri=_uri(quote(project, safe=""), name),
            name=f"{project}: {name}",
            description=it.description,
            mime_type=_JSON,
        )
        for project in list(projects)[:_MOST_PROJECTS_LISTED]
        for name, it in _KINDS.items()
    ]


def templates() -> list[types.ResourceTemplate]:
    return [
        types.ResourceTemplate(
            uri_template=_uri("{project}", name), name=name, description=it.description, mime_type=_JSON
        )
        for name, it in _KINDS.items()
    ]


async def read(backend: Backend, client: str, uri: str) -> types.TextResourceContents:
    project, _, rest = uri.removeprefix(_uri("", "")[:-1]).partition("/")
    address, fixed = urlsplit(f"/{rest.lstrip('/')}"), backend.terms.project
    if (kind := _KINDS.get(address.path[1:])) is None or fixed not in (None, unquote(project)):
        known = " and ".join(_uri(quote(fixed, safe="") if fixed else "PROJECT", name) for name in _KINDS)
        raise Refusal("There is no such resource.", f"There are {known}.")
    page = parse_qs(address.query).get(kind.paged_by)
    session = await backend.reader(client, unquote(project))
    reply = await session.call(kind.tool, {kind.paged_by: page[0]} if page else {})
    if reply.state != "done":
        raise Refusal.of(list(reply.problems)) if reply.problems else Refusal("Reading it waits for a person's yes.")
    content = {"revision": reply.revision, **reply.result}
    if content.get("next") is not None:
        content["next"] = f"{_uri(project, address.path[1:])}?{kind.paged_by}={content['next']}"
    return types.TextResourceContents(uri=uri, text=as_text(content), mime_type=_JSON)
