import asyncio
import json
import re
import stat
from urllib.parse import parse_qsl, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.bay import PROGRAM, clean_environment, command
from tests.support.youtube import CANARY


@pytest.fixture
def env(tmp_path, youtube):
    (tmp_path / "studiobay.toml").write_text(f'[channels.yt]\nkind = "youtube"\napi_url = "{youtube.url}"')
    return clean_environment(STUDIOBAY_HOME=str(tmp_path), OAUTHLIB_INSECURE_TRANSPORT="1", no_proxy="127.0.0.1")


async def test_a_channel_is_listed_as_not_ready_until_its_login(tmp_path, youtube, env):
    listed = (await command("channel", "list", "--json", env=env)).json
    assert [(it["name"], it["ready"]) for it in listed] == [("local", True), ("yt", False)]
    assert "channel login" in listed[1]["problems"][0]["hint"]
    client = {"client_id": "id", "client_secret": "s", "auth_uri": youtube.url, "token_uri": f"{youtube.url}token"}
    (tmp_path / "client.json").write_text(json.dumps({"installed": client}))

    arguments = ("channel", "login", "YT", "--client-secrets", tmp_path / "client.json", "--no-browser", "--json")
    login = await asyncio.create_subprocess_exec(PROGRAM, *arguments, env=env, stdout=-1, stderr=-1)
    asked = dict(parse_qsl(urlsplit(re.search(r"http\S+", (await login.stderr.readline()).decode())[0]).query))
    build_opener(ProxyHandler({})).open(f"{asked['redirect_uri']}?state={asked['state']}&code=consented").close()
    out, err = await login.communicate()

    assert (login.returncode, json.loads(out)[0]["detail"]) == (0, "YouTube channel “Stand-in”")
    assert CANARY.encode() not in out + err
    assert stat.S_IMODE((tmp_path / "youtube.json").stat().st_mode) == 0o600


@pytest.mark.parametrize(("name", "why"), [("local", "not a YouTube channel"), ("yt", "client.json cannot be read")])
async def test_a_login_that_cannot_work_says_why(tmp_path, env, name, why):
    ran = await command("channel", "login", name, "--client-secrets", tmp_path / "client.json", env=env)
    assert (ran.code, why in ran.err) == (1, True)
