"""The operator's token, and how long a link to a file lasts."""

import time
from urllib.parse import parse_qs, urlsplit

from studiobay_worker.cli._connect import note_serving
from studiobay_worker.settings import load_settings
from studiobay_worker.web.operator_link import note_address
from tests.support.bay import clean_environment, command
from tests.support.review import fetch


async def test_a_replaced_token_and_its_cookies_stop_working_on_a_running_page(page, monkeypatch):
    status = await page.bay.run(*page.cut(), approve_plan=True, expect="waiting")
    monkeypatch.setenv("TEMPORAL_ADDRESS", page.bay.env["TEMPORAL_ADDRESS"])
    monkeypatch.setenv("TEMPORAL_NAMESPACE", page.bay.env["TEMPORAL_NAMESPACE"])
    note_serving(page.bay.settings)
    old, inbox = page.operator_link, page.url("")
    cookie = (await fetch(old)).headers["set-cookie"].partition(";")[0]
    assert (await page.bay.cli("token")).out == f"{old}\n"
    assert (await fetch(inbox, cookie=cookie)).code == 200

    new = (await page.bay.cli("token", "--replace", "--json")).json["review_page"]

    assert [(await fetch(old)).code, (await fetch(inbox, cookie=cookie)).code] == [403, 403]
    assert (await fetch(inbox, cookie=(await fetch(new)).headers["set-cookie"].partition(";")[0])).code == 200
    assert (await page.bay.cli("token")).out == f"{new}\n"
    assert (await fetch(status.gates[0].review_url)).code == 200


async def test_the_link_leads_to_where_the_page_was_last_served_unless_web_url_is_set(tmp_path):
    note_address(load_settings(tmp_path).model_copy(update={"web_url": "http://127.0.0.1:9000"}))
    env = clean_environment(STUDIOBAY_HOME=str(tmp_path))

    assert (await command("token", env=env)).out.startswith("http://127.0.0.1:9000/?token=")
    env["STUDIOBAY_WEB_URL"] = "https://studio.example.com"
    assert (await command("token", env=env)).out.startswith("https://studio.example.com/?token=")


async def test_a_callers_machine_does_not_pretend_to_replace_the_workers_token(tmp_path):
    env = clean_environment(STUDIOBAY_HOME=str(tmp_path), TEMPORAL_ADDRESS="temporal.invalid:7233")

    ran = await command("token", "--replace", env=env)

    assert (ran.code, ran.out) == (1, "")
    assert "no worker has used" in ran.err


async def test_a_link_to_a_file_lasts_a_quarter_of_an_hour(page):
    status = await page.waiting()
    before = time.time()
    for shown in await fetch(status.gates[0].review_url), await page.get("project", name="p"):
        (token,) = parse_qs(urlsplit(shown.source("video")).query)["token"]
        assert before + 900 <= int(token.partition(".")[0]) <= time.time() + 901
