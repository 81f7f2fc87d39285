"""The editor's calls, over plain HTTP."""

import asyncio
import json
import secrets
from urllib.parse import parse_qs, urlsplit

import urllib3
from fastapi.openapi.utils import get_openapi

from studiobay_worker.web.editor.routes import router
from tests.support.bay import step
from tests.support.review import fetch

CUT = {"tool": "cut_range", "args": {"start": 0, "end": 1}}


async def sent(page, path, *, headers=None, **body):
    url = page.url(f"editor/{path}", project="p", token=page.site.operator_token)
    body = {"key": secrets.token_hex(8), "tab": "a" * 8, "by": "host"} | body
    headers = {"Accept": "application/json", **(headers or {})}
    while (
        answer := await asyncio.to_thread(urllib3.request, "POST", url, json=body, headers=headers, timeout=180)
    ).status == 202:
        pass
    return answer.json() | {"code": answer.status}


async def status_of(page):
    return json.loads((await page.get("editor/status", project="p")).body)


async def test_a_call_needs_the_revision_that_was_seen_and_happens_once(page):
    await page.bay.edit(*page.cut(4))
    seen = (await status_of(page))["revision"]

    first, again = [await sent(page, "call", **CUT, key="b" * 8, expected_revision=seen) for _ in range(2)]
    stale, blind = await sent(page, "call", **CUT, expected_revision=seen), await sent(page, "call", **CUT)
    foreign = await sent(page, "call", **CUT, expected_revision=seen + 1, headers={"Sec-Fetch-Site": "cross-site"})

    assert first == again
    assert (first["state"], stale["state"], stale["revision"]) == ("done", "refused", seen + 1)
    assert (blind["code"], foreign["code"]) == (400, 403)
    assert (await page.bay.client.show("p")).seconds == 3
    assert (await page.bay.client.log("p"))[-1].actor == "host"


async def test_an_undo_and_a_redo_are_recorded_with_who_asked(page):
    await page.bay.edit(*page.cut(4), step("cut_range", start=1, end=2))
    for move, by in ("undo", "host"), ("redo", "guest"):
        assert (await sent(page, "move", move=move, by=by, as_of=(await status_of(page))["asOf"]))[
            "state"
        ] == "completed"

    recent = [(it["by"], it["text"].partition(" ")[0]) for it in (await status_of(page))["recent"]]
    assert recent[-2:] == [("host", "undid:"), ("guest", "redid:")]
    asked = [record.text for record in await page.bay.client.audit("p") if record.event == "asked"]
    assert asked == ["host asked to undo 1 act", "guest asked to redo 1 act"]


async def test_a_gates_link_opens_nothing_of_the_editor(page):
    status = await page.waiting()
    query = {name: values[0] for name, values in parse_qs(urlsplit(status.gates[0].review_url).query).items()}
    paths = get_openapi(title="editor", version="1", routes=router.routes)["paths"]
    routes = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    assert {("GET", "/editor"), ("POST", "/editor/call"), ("GET", "/editor/picture")} < routes

    for method, path in routes:
        url = page.url(path[1:], **query, project="p", revision=2)
        assert (await asyncio.to_thread(urllib3.request, method, url, json={})).status == 403, path
    assert (await fetch(status.gates[0].review_url)).code == 200
