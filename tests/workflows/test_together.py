"""A template's recordings as one take."""

import shutil

import pytest

from tests.support import footage
from tests.support.interviews import Recorder, voices

TALK = voices(8, [(0.5, 7.5)])
QUICK = """
steps:
  - {tool: assemble, args: {style: podcast}}
  - {tool: add_title_card, args: {text: Goodbye, seconds: 1}}
  - {tool: render, args: {preset: draft, audio: lossless}}
  - {tool: publish, args: {channel: local}}
"""


@pytest.fixture
async def bay(open_bay):
    bay = await open_bay()
    (bay.home / "templates").mkdir()
    (bay.home / "templates" / "quick.yaml").write_text(QUICK)
    return bay


def recorded(bay, folder="inbox", seconds=8):
    (path := bay.home / folder).mkdir(parents=True, exist_ok=True)
    Recorder((0,), start=1, end=seconds, noise=-25).camera(path / "cam.mp4", TALK, "red", rate=5)
    Recorder((0,), end=seconds).microphone(path / "mic.wav", TALK)
    return [f"{folder}/cam.mp4", f"{folder}/mic.wav"]


async def quick(bay, sources, expect="waiting", **fields):
    return await bay.run(template="quick", sources=sources, expect=expect, **fields)


async def episode(bay, project="p"):
    return [(clip.asset or "card", round(clip.until - clip.at)) for clip in (await bay.client.show(project)).clips]


async def test_sending_it_again_changes_nothing_and_more_recordings_make_another_take(bay):
    sources = [*recorded(bay), footage.still(bay.home / "inbox" / "cover.png").relative_to(bay.home).as_posix()]
    first = await quick(bay, sources, together=True)
    assert await episode(bay) == [("take", 8), ("card", 1)]
    assert not any("has nothing of" in warning for warning in first.gates[0].warnings)
    await bay.decide(first)
    digest = await bay.digest()

    await quick(bay, sources, together=True)
    assert await bay.digest() == digest

    await quick(bay, recorded(bay, "inbox/later", 6), together=True, existing="append")
    assert await episode(bay) == [("take", 8), ("take2", 6), ("card", 1)]


async def test_forgetting_it_is_mended_by_sending_the_request_again(bay):
    sources = recorded(bay)
    await quick(bay, sources)
    assert await episode(bay) == [("cam", 7), ("mic", 8), ("card", 1)]
    await quick(bay, sources, together=True)
    assert await episode(bay) == [("take", 8), ("card", 1)]
    await quick(bay, sources)
    assert await episode(bay) == [("cam", 7), ("mic", 8), ("card", 1)]


async def test_the_gate_says_that_a_camera_is_never_shown(bay):
    sources = recorded(bay)
    Recorder((0,), start=2, noise=-25).camera(bay.home / "inbox" / "side.mp4", TALK, "blue", rate=5)
    status = await quick(bay, [*sources, "inbox/side.mp4"], together=True)
    assert "The episode has nothing of side." in status.gates[0].warnings


@pytest.mark.slow
async def test_the_command_line_asks_for_the_offset_of_a_silent_screen_and_then_puts_the_camera_over_it(bay, tmp_path):
    files = [shutil.move(bay.home / src, tmp_path) for src in recorded(bay)]
    files.append(footage.video(tmp_path / "screen.mp4", 5, rate=5, picture="color=lime", sound=None))
    run = ("run", *files, "--together", "--template", "quick", "--project", "p")

    refused = await bay.cli(*run)
    assert refused.code
    assert "screen has no sound" in refused.out + refused.err

    status = (await bay.cli(*run, "--offset", "screen.mp4=0:02", "--yes", "--json")).json
    assert status["results"]["s3_sync"]["offsets"] == pytest.approx({"cam": 1, "mic": 0, "screen": 2}, abs=0.005)
    frames = footage.frames(*bay.published())
    middle = frames[len(frames) // 2]
    assert (middle[2, 2].argmax(), middle[14, 27].argmax()) == (1, 0)
