"""The Python in the manual's pages for callers and authors runs as it is printed."""

import ast
import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.governance.kit import told
from tests.support.bay import DRAFT, step

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.slow
async def test_the_page_on_extending_is_a_plugin(open_bay, monkeypatch, request):
    monkeypatch.setattr(sys, "path", list(sys.path))
    request.addfinalizer(lambda: sys.modules.pop("mine", None))
    loading, _, channel = blocks("extending.md", "toml")
    bay = await open_bay(loading + channel, worker=False)
    (bay.home / "mine.py").write_text("\n\n".join(blocks("extending.md", "python")))
    await bay.serve()
    await bay.edit(step("ingest", src=bay.footage(seconds=1, rate=5)), step("assemble"), DRAFT)
    publish = step("publish", channel="vault")

    assert "Nobody is credited" in told(await bay.run(publish, expect="refused"))
    waiting = await bay.run(step("add_credit", role="host", person="The host"), publish, expect="waiting")
    done = await bay.decide(waiting)

    (kept,) = (bay.home / "vault").iterdir()
    assert [publication.url for publication in done.publications] == [kept.as_uri()]
    assert kept.read_bytes() == Path(done.render.path).read_bytes()


@pytest.mark.slow
async def test_the_typed_client_as_the_page_on_calling_shows_it(bay, monkeypatch):
    for name in "TEMPORAL_ADDRESS", "TEMPORAL_NAMESPACE":
        monkeypatch.setenv(name, bay.env[name])
    bay.footage("talk.mp4", seconds=1, rate=5)

    await eval(compile(blocks("calling.md", "python")[0], "calling.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {})

    assert len(bay.published()) == 1


async def test_the_page_on_the_engine_is_a_program(tmp_path):
    (tmp_path / "shop.py").write_text("\n\n".join(blocks("engine.md", "python")))
    ran = await asyncio.to_thread(
        subprocess.run, [sys.executable, "shop.py"], cwd=tmp_path, capture_output=True, text=True
    )

    assert (ran.stderr, ran.stdout) == ("", "1 undone set tea to 250 cents\n2 undone set tea to 5 cents\n")


@pytest.mark.slow
async def test_the_page_on_sessions_works_in_python_and_with_the_temporal_command(bay, monkeypatch):
    for name in "TEMPORAL_ADDRESS", "TEMPORAL_NAMESPACE":
        monkeypatch.setenv(name, bay.env[name])
    bay.footage("talk.mp4", seconds=1, rate=5)

    await eval(compile(*blocks("sessions.md", "python"), "sessions.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {})
    await asyncio.to_thread(subprocess.run, ["sh", "-ec", blocks("sessions.md", "sh")[-1]], env=bay.env, check=True)

    assert await bay.states("ep12") == [(it, "undone") for it in ("add_title_card", "trim_clip", "ingest", "assemble")]
