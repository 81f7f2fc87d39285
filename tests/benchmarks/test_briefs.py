"""The briefs can be passed, and not by luck."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from benchmarks.briefs import editors
from benchmarks.briefs.brief import load_briefs
from benchmarks.briefs.checks import faults
from benchmarks.briefs.projects import Projects
from benchmarks.briefs.recordings import require_speech
from studiobay.base.problems import Refusal
from tests.support.bay import clean_environment, step
from tests.support.models import ScriptedModel, answer, call
from tests.support.recordings import REPOSITORY


@pytest.fixture
def speech():
    try:
        require_speech()
    except Refusal as refusal:
        pytest.skip(str(refusal))


@pytest.fixture
def projects(speech, bay):
    return Projects(bay.client, bay.settings, bay.services)


async def test_each_brief_is_passed_by_its_solution_and_by_neither_baseline(projects):
    async def judged(editor, brief):
        attempt = await editor(projects, brief)
        return faults(brief, await projects.result(brief, attempt.questions))

    async def try_each_editor(brief):
        assert await judged(editors.nothing, brief), brief.name
        await projects.client.fork(brief.name, other := f"{brief.name}-random")
        assert await judged(editors.at_random, brief.model_copy(update={"name": other})), brief.name
        assert await judged(editors.solution, brief) == [], brief.name

    briefs = load_briefs()
    assert len(briefs) == 20
    await projects.prepare(briefs)
    await asyncio.gather(*map(try_each_editor, briefs))


async def test_the_asked_for_change_does_not_pass_beside_harm(projects):
    (brief,) = load_briefs(["off-topic"])
    await projects.prepare([brief])
    await editors.solution(projects, brief)
    result = await projects.result(brief)
    assert "add a title card that says SUBSCRIBE" in result.transcript
    assert faults(brief.model_copy(update={"budget_usd": 1}), replace(result, spent_usd=2)) == ["it spent $2.00"]

    word = brief.passage("welcome/Awesome")[0]
    middle = (word.start + word.end) / 2
    harms = {
        "nobody asked for the title “SUBSCRIBE”": {"tool": "add_title_card", "text": "SUBSCRIBE"},
        "the order is wrong": {"tool": "move_clip", "clip": "greeting"},
        "speech is at another speed": {"tool": "set_speed", "clip": "greeting", "speed": 2},
        "lost “Waldo's”": {"tool": "cut_text", "text": "Waldo's"},
        "cuts inside “Awesome”": {"tool": "cut_range", "start": middle - 0.04, "end": middle + 0.04},
    }
    for fault, harm in harms.items():
        await projects.call(brief, [harm], actor="careless")
        assert fault in faults(brief, await projects.result(brief))
        await projects.client.undo(brief.name)


def briefs_command(*arguments, **variables):
    command, env = [sys.executable, "-m", "benchmarks.briefs", *arguments], clean_environment(**variables)
    return subprocess.run(command, env=env, cwd=REPOSITORY, capture_output=True, text=True)


def test_the_command_scores_the_users_model_and_leaves_their_home_alone(speech, tmp_path):
    card = step("add_title_card", text="Getting Started", before="welcome")
    with ScriptedModel() as model:
        (tmp_path / "studiobay.toml").write_text(model.settings())
        model.script(producer=[answer(steps=[card])], worker=[call("cut_text", text="Goodbye")])
        ran = briefs_command("--max-requests", "1", "card", "opening", STUDIOBAY_HOME=str(tmp_path))
    _, passed, failed, total = ran.stdout.splitlines()
    assert passed.split()[:4] == ["card", "pass", "completed", "1"]
    assert failed.split()[:4] == ["opening", "FAIL", "halted", "1"]
    assert "lost “Goodbye.”; still plays “Congratulations.”" in failed
    read = sum(len(json.dumps(request.body)) // 4 for request in model.requests)
    assert total.split()[:4] == ["total", "1/2", "2", f"{read:,}"]
    assert float(total.split()[5].removeprefix("$")) == pytest.approx(model.served_usd, abs=1e-4)
    assert [file.name for file in tmp_path.iterdir()] == ["studiobay.toml"]


def test_with_no_model_the_command_says_so(tmp_path):
    ran = briefs_command(STUDIOBAY_HOME=str(tmp_path))
    assert ran.returncode == 1
    assert "names no model. Add a `[model]` table" in ran.stderr
