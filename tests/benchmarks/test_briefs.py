"""The briefs can be passed, and not by luck."""

import asyncio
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
from tests.support.bay import clean_environment
from tests.support.recordings import REPOSITORY


@pytest.fixture
def projects(bay):
    try:
        require_speech()
    except Refusal as refusal:
        pytest.skip(str(refusal))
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
    for fault, call in harms.items():
        await projects.call(brief, [call], actor="careless")
        assert fault in faults(brief, await projects.result(brief))
        await projects.client.undo(brief.name)


def test_with_no_model_the_command_says_so(tmp_path):
    command, env = [sys.executable, "-m", "benchmarks.briefs"], clean_environment(STUDIOBAY_HOME=str(tmp_path))
    ran = subprocess.run(command, env=env, cwd=REPOSITORY, capture_output=True, text=True)
    assert ran.returncode == 1
    assert "names no model. Add a `[model]` table" in ran.stderr
