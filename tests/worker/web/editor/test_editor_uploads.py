"""Uploads, new projects and starting runs, over plain HTTP."""

import asyncio
import hashlib
import json
import os
import random
import shutil
from types import SimpleNamespace

import pytest
import urllib3

from studiobay.base.source import staged_media
from studiobay.messages.upload import LARGEST_UPLOAD_BYTES
from studiobay_activities.transfer.parts import PART_BYTES
from studiobay_worker.background import meanwhile
from studiobay_worker.housekeeping import keep_clearing_up
from tests.support.bay import eventually, step
from tests.support.editor_page import served
from tests.support.review import fetch

CONTENT = random.Random(1).randbytes(PART_BYTES + 10)
FILE = {"name": "Tälk.MP4", "size": len(CONTENT), "modified": 1}


async def ask(page, method, path="upload", body=None, headers=None, **query):
    url = page.url(f"editor/{path}", project="p", token=page.site.operator_token, **query)
    headers = {"Accept": "application/json", "Content-Type": "application/json", **(headers or {})}
    answer = await asyncio.to_thread(urllib3.request, method, url, body=body, headers=headers, timeout=180)
    return json.loads(answer.data or "{}") | {"code": answer.status}


async def put(page, number, content=CONTENT):
    return await ask(page, "PUT", body=content[number * PART_BYTES :][:PART_BYTES], number=number, **FILE)


async def joined(page, *sent):
    while "fraction" in (answer := await ask(page, "POST", body=" ".join(it["part"] for it in sent), **FILE)):
        pass
    return answer


def waiting(page):
    return sorted((page.bay.home / "media/uploads").iterdir())


@pytest.mark.parametrize("in_s3", [False, pytest.param(True, marks=pytest.mark.slow)])
async def test_only_the_listed_parts_make_the_file(open_page, request, in_s3):
    page = await open_page(f'media_url = "{request.getfixturevalue("s3_url")}"' if in_s3 else "")
    last, first, of_another = await put(page, 1), await put(page, 0), await put(page, 1, CONTENT[::-1])
    assert {*(await ask(page, "GET", **FILE))["arrived"]} == {it["part"] for it in (first, last, of_another)}
    assert (await joined(page, first))["code"] == 400

    src = (await joined(page, first, last))["src"]

    assert src == f"media:{hashlib.sha256(CONTENT).hexdigest()}.mp4/Tälk.MP4"
    assert (await page.bay.services.engine.media.path(staged_media(src))).read_bytes() == CONTENT
    assert (await joined(page, last, first))["code"] == 409
    await ask(page, "DELETE", **FILE)
    assert (await ask(page, "GET", **FILE))["arrived"] == []


async def test_a_damaged_part_is_asked_for_again_and_abandoned_ones_are_cleared(page):
    first, last = await put(page, 0), await put(page, 1)
    waiting(page)[1].write_bytes(b"0123456789")

    assert (await joined(page, first, last))["code"] == 409
    assert (await ask(page, "GET", **FILE))["arrived"] == [first["part"]]
    assert not [file async for file in page.site.media.stored()]

    await put(page, 1)
    old, recent = waiting(page)
    os.utime(old, (0, 0))
    async with meanwhile(keep_clearing_up(page.bay.settings)):
        await eventually(lambda: not old.exists())
    assert waiting(page) == [recent]


async def test_what_cannot_be_taken_is_refused_before_it_is_sent(page, monkeypatch):
    async def told(method="GET", body=None, **changes):
        return (await ask(page, method, body=body, **FILE | changes))["problems"][0]["message"]

    assert await told(size=LARGEST_UPLOAD_BYTES + 1) == "Tälk.MP4 is larger than 200 GiB."
    assert "`name`" in await told(name="a/b.mp4")
    for number, body in ((1, b"short"), (2, b"")):
        assert "is not part" in await told("PUT", body, number=number)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5e9))
    assert await told(size=3 * 10**9) == "Taking in Tälk.MP4 needs 6.5 GB, and the server has 5.0 GB free."
    assert (await ask(page, "GET", **FILE | {"size": 2 * 10**9}))["code"] == 200


async def test_a_part_that_is_cut_off_is_not_kept(bay):
    async with served(bay) as page:
        url = urllib3.util.parse_url(page.url("editor/upload", project="p", token=page.site.operator_token, **FILE))
        reader, writer = await asyncio.open_connection(url.host, url.port)
        writer.write(f"PUT {url.request_uri}&number=1 HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n01234".encode())
        writer.write_eof()
        await reader.read()
        writer.close()

        assert (await ask(page, "GET", **FILE))["arrived"] == []


async def test_a_project_is_made_under_a_name_as_people_type_it(page):
    async def made(name):
        answer = await fetch(page.url("", token=page.site.operator_token), {"name": name})
        return answer.headers["location"]

    assert await made("  Cafe\u0301 \t #1 & more ") == "editor?project=Caf%C3%A9+%231+%26+more"
    objections = {" ": "Give the project a name", "1/2": "cannot hold “/”", "x" * 191: "at most 190"}
    for name, objection in (objections | {"CAFÉ #1 & more": "already a project called “Café #1 & more”"}).items():
        assert objection in (await fetch(f"{page.url(await made(name))[:-1]}&token={page.site.operator_token}")).text
    assert (await fetch(page.url(""), {"name": "other"})).code == 403
    assert await page.bay.client.projects() == ["Café #1 & more"]
    shown = await page.get()
    assert len(shown.links("editor?project=Caf")) == len(shown.links("project?name=Caf")) == 1


async def test_a_run_starts_once_and_only_from_the_revision_that_was_seen(page):
    await page.bay.edit(step("ingest", src=page.bay.footage(rate=5), name="intro"))
    (page.bay.home / "templates").mkdir()
    (page.bay.home / "templates/plain.yaml").write_text("steps: [{tool: assemble}]")
    (page.bay.home / "templates/broken.yaml").write_text("[")
    templates = (await ask(page, "GET", "setup"))["templates"]
    assert [it["name"] for it in templates] == ["lesson", "podcast", "short", "plain"]

    async def start(key):
        sent = {"key": key * 8, "expected_revision": 1, "assets": ["intro"], "template": "plain"}
        return await ask(page, "POST", "run", json.dumps(sent))

    assert (await page.bay.client.run((first := await start("a"))["run"]).result()).state == "completed"
    assert await start("a") == first
    assert "has changed" in (await start("b"))["problems"][0]["message"]
    view = await page.bay.client.show("p")
    assert ([it.name for it in view.assets], [it.asset for it in view.clips]) == (["intro"], ["intro"])
