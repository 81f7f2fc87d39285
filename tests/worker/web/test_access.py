"""Who gets in, and that nobody's words become part of a page."""

import hashlib
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urljoin, urlsplit

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from tests.support import footage
from tests.support.bay import DRAFT, step
from tests.support.models import ScriptedModel, answer, call, loop
from tests.support.review import fetch

MARKUP = "\"'><marquee onstart=x>{{7+7}}&amp;"


def token_in(url):
    return parse_qs(urlsplit(url).query)["token"][0]


async def test_a_token_opens_its_own_gate_and_files_and_nothing_else(page):
    status = await page.waiting()
    other = await page.bay.run(*page.cut(), project="q", approve_plan=True, expect="waiting")
    (gate,) = status.gates
    token, past = token_in(gate.review_url), datetime.now(UTC) - timedelta(seconds=5)
    file = f"{status.render.sha256}.mp4"
    shown = await fetch(gate.review_url)
    assert shown.code == 200
    assert "set-cookie" not in shown.headers
    assert page.site.operator_token not in shown.body.decode()
    video = shown.source("video")
    assert hashlib.sha256((await fetch(video)).body).hexdigest() == status.render.sha256
    part = await fetch(video, range="bytes=4-7")
    assert (part.code, part.body, part.headers["content-type"]) == (206, b"ftyp", "video/mp4")

    recording = (await page.bay.client.show("p")).assets[0].sha256
    places = [
        ("", {}),
        ("project", {"name": "p"}),
        ("go-back", {"action": "undo", "project": "p"}),
        ("gate", {"run": other.run, "gate": "plan"}),
        ("gate", {"run": status.run, "gate": "plan"}),
        ("editor", {"project": "p"}),
        ("media", {"file": f"{recording}.mp4"}),
    ]
    tokens = ["", "é", token, token_in(video)]
    closed = [page.url(path, **query, token=it) for path, query in places for it in tokens]
    closed += [
        page.url("media", file=file),
        page.url("gate", run=status.run, gate=gate.id),
        page.url("gate", run=status.run, gate=gate.id, token=f"9{token}"),
        page.site.links.url(status.run, gate.id, past - timedelta(days=7)),
        urljoin(page.operator_link, page.site.links.to_media(file, past)),
    ]
    assert {url: code for url in closed if (code := (await fetch(url)).code) != 403} == {}
    yes = {"digest": other.gates[0].digest, "decision": "approve", "by": "guest", "as_of": 3}
    assert (await fetch(page.url("gate", run=other.run, gate="plan", token=token), yes)).code == 403
    assert (await fetch(page.url("go-back", action="undo", project="p", token=token), yes)).code == 403


async def test_the_operators_link_leaves_a_cookie_so_that_no_other_link_holds_the_token(page):
    await page.bay.edit(*page.cut())
    inbox = await fetch(page.operator_link)
    cookie, *traits = inbox.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(traits)

    project = await fetch(inbox.links("project")[0], cookie=cookie)

    assert project.code == 200
    assert page.site.operator_token.encode() not in inbox.body + project.body
    assert project.headers["referrer-policy"] == "same-origin"
    assert "default-src 'self'" in project.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in project.headers["content-security-policy"]


async def test_nothing_changes_by_get_or_from_another_origin(page):
    status = await page.waiting()
    (gate,) = status.gates
    before = await page.bay.states()
    preview = await page.get("go-back", action="undo", project="p")
    yes = {"digest": gate.digest, "decision": "approve", "by": "editor"}

    assert (await fetch(f"{gate.review_url}&digest={gate.digest}&decision=approve&by=editor")).code == 200
    assert (await fetch(f"{preview.url}&as_of={preview.hidden['as_of']}")).code == 200
    foreign = [{"origin": "http://127.0.0.1:1"}, {"origin": "null"}, {"sec_fetch_site": "same-site"}]
    for headers in foreign:
        assert (await fetch(gate.review_url, yes, **headers)).code == 403
        assert (await fetch(preview.url, preview.hidden, **headers)).code == 403

    assert await page.bay.states() == before
    assert (await page.bay.client.run(status.run).status()).gates == (gate,)
    assert (await fetch(gate.review_url, yes, origin=page.site.links.web_url)).code == 303


async def test_with_approvers_the_page_has_no_form_and_its_command_signs(open_page, tmp_path):
    key = Ed25519PrivateKey.generate()
    (tmp_path / "KEY_FILE").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()))
    public = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()
    page = await open_page(f'[approvers]\neditor = "{public}"')
    status = await page.bay.run(*page.cut(), approve_plan=True, expect="waiting")
    (gate,) = status.gates
    shown = await page.get("gate", run=status.run, gate=gate.id)
    assert shown.all("form") == []

    unsigned = await page.submit(shown, digest=gate.digest, decision="approve", by="editor")

    assert unsigned.code == 409
    assert "It is not signed" in unsigned.text
    command = f"studiobay approve --key KEY_FILE --gate plan --digest {gate.digest} {status.run}"
    assert command in shown.text
    assert (await page.bay.cli(*command.split()[1:], "--json", cwd=tmp_path)).json["state"] == "completed"


async def test_users_and_models_words_stay_text_on_every_page(open_page):
    with ScriptedModel() as model:
        model.script(
            worker=[call("add_title", text=MARKUP), "Done."], reviewer=[answer(accepted=True, feedback=MARKUP)]
        )
        page = await open_page(model.settings())
        steps = [
            step("ingest", src=page.bay.footage(rate=5), name=MARKUP),
            step("assemble"),
            step("chapters", chapters=[{"title": MARKUP, "at": 0}]),
            loop(gate="human_review"),
            DRAFT,
            step("publish", channel="local", title=MARKUP, description=MARKUP, tags=[MARKUP]),
        ]
        status = await page.bay.run(*steps, project=MARKUP, id=MARKUP, expect="waiting")
    review = await fetch(status.gates[0].review_url)
    pages = [review, await page.submit(review, decision="revise", by=MARKUP), await page.get()]
    pages.append(await page.submit(review, decision="approve", by=MARKUP, reason=MARKUP))
    status = await page.bay.client.run(MARKUP).wait()
    pages.append(publish := await fetch(status.gates[0].review_url))
    pages.append(await page.submit(publish, decision="approve", by=MARKUP))
    await page.bay.client.run(MARKUP).result()
    pages += [
        await page.get("project", name=MARKUP),
        await page.get("go-back", action="walkback", project=MARKUP, point="0"),
        await page.get("go-back", action="fork", project=MARKUP, point="0", new=MARKUP),
        await page.get("project", name=f"no {MARKUP}"),
    ]

    assert [shown.code for shown in pages] == [200, 409, *[200] * 7, 400]
    for shown in pages:
        assert MARKUP in shown.text, shown.url
        assert b"<marquee" not in shown.body, shown.url


async def test_a_request_that_cannot_be_met_gets_a_page_that_says_why(page):
    gate = page.url("gate", run="r", gate="g", token=page.site.operator_token)
    answers = [
        (await page.get("project", name="nowhere"), 400, "no project `nowhere`"),
        (await page.get("project", name="a\x00b"), 400, "not allowed here"),
        (await page.get("project", name="p", before="x"), 400, "before: Input should be a valid integer"),
        (await page.get("gate", run="nobody", gate="g"), 400, "no run `nobody`"),
        (await page.get("gate", run="", gate="g"), 400, "run"),
        (await page.get("gate", run="x" * 3000, gate="g"), 400, "run"),
        (await page.get("elsewhere"), 404, "Not Found"),
        (await fetch(gate, {"decision": "perhaps", "digest": "d"}), 400, "decision: Input should be"),
        (await fetch(gate, {"reason": "x" * 300_000}), 413, "at most 300 KB"),
    ]
    assert [(it.code, words.replace("`", "") in it.text or it.text) for it, _, words in answers] == [
        (code, True) for _, code, _ in answers
    ]


async def test_with_no_worker_a_page_says_so(open_page):
    page = await open_page(timeout_s=0.5)
    await page.bay.stop()

    inbox = await page.get()

    assert inbox.code == 504
    assert "studiobay worker" in inbox.text


async def test_a_gate_does_not_show_the_folder_that_a_recording_came_from(open_page, tmp_path_factory):
    page = await open_page()
    file = footage.video(tmp_path_factory.mktemp("clients") / "talk.mp4", 1)
    await page.bay.cli("run", str(file), "--id", "asks", "--approve-plan")
    shown = await page.get("gate", run="asks", gate="plan")
    assert ("talk.mp4" in shown.text, "clients" in shown.text) == (True, False)
