"""How a render's work is cut up for the workers."""

import pytest

from studiobay.acts.subtasks import MOST_SUBTASKS
from studiobay.base.problems import parse
from studiobay_activities.media import render_subtasks
from tests.support.copying import cut, recording


def prepared(studio, **settings):
    tool = studio.tools["render"]
    return tool, (args := parse(tool.Args, settings)), studio.context(tool, args)


async def test_an_episode_of_hours_has_few_subtasks_that_leave_nothing_out(studio):
    studio.imagine("a", seconds=5 * 3600)
    await studio.assemble()
    tool, args, ctx = prepared(studio, preset="1080p", crf=20)
    subtasks = await tool.subtasks(args, ctx)
    assert MOST_SUBTASKS / 2 < len(subtasks) <= MOST_SUBTASKS
    for kind, whole in (("picture", 5 * 3600 * 30 // 250), ("sound", 5 * 3600 * 48000)):
        starts, ends = zip(*((it["start"], it["end"]) for it in subtasks if it["kind"] == kind), strict=True)
        assert (*starts, whole) == (0, *ends)


@pytest.mark.parametrize("settings", [{}, {"crf": 28}], ids=["copied", "encoded"])
async def test_once_they_have_run_nothing_is_left_to_encode_or_to_spread(studio, tmp_path, monkeypatch, settings):
    monkeypatch.setattr(render_subtasks, "_LEAST_SECONDS", 0.02)
    await studio.bring(recording(tmp_path / "a.mp4", 6))
    await cut(studio, "a", (10, 80), (100, 170))
    tool, args, ctx = prepared(studio, preset="draft", **settings)
    for subtask in (subtasks := await tool.subtasks(args, ctx)):
        await tool.run_subtask(args, subtask, ctx)
    assert {it["kind"] for it in subtasks} == {"picture", "sound"}
    assert await tool.subtasks(args, ctx) == []
    monkeypatch.setattr(studio.ffmpeg, "run", None)
    await studio.watch(audio="aac", **settings)
