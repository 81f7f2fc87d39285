"""Narration that outlasts the footage, as it is rendered and exported."""

import opentimelineio as otio
import pytest

from tests.support import footage
from tests.support.editors import written
from tests.support.speech import SpeechStudio


@pytest.fixture
async def studio(tmp_path):
    """Half a second of silent footage is left, and a second of narration starts at 0.3 of it."""
    studio = SpeechStudio(tmp_path)
    await studio.bring(footage.numbered(tmp_path / "a.mp4", 2, sound="0"), footage.sound(tmp_path / "voice.wav", 1))
    await studio.place_clip(asset="a")
    await studio.set_narration(asset="voice", at=0.8)
    await studio.trim_clip(clip="a", start=0.5, end=1)
    return studio


async def test_the_last_frame_is_held_until_the_narration_has_ended(studio):
    render = await studio.watch()
    assert footage.frame_numbers(render) == [*range(15, 30), *[29] * 24]
    sound = footage.samples(render)
    assert (len(sound) / 48000, studio.rendered.result["seconds"]) == (1.3, 1.3)
    assert footage.onset(sound) == pytest.approx(0.3, abs=0.01)
    assert abs(sound[-1000:-500]).max() > 0.1
    assert studio.rendered.warnings == ["the last frame is held for 0:00.8, until the narration has ended"]


@pytest.mark.parametrize("pinned", [False, True])
async def test_what_hides_the_last_frame_is_held_with_it(studio, tmp_path, pinned):
    await studio.bring(footage.numbered(tmp_path / "b.mp4", 4))
    await studio.add_overlay(asset="b", at=0.4, start=3, end=3.2, pinned=pinned)
    assert footage.frame_numbers(await studio.watch()) == [*range(15, 27), *range(90, 96), *[95] * 21]


async def test_a_fade_out_ends_with_the_episode(studio):
    await studio.fade_clip(clip="a", fade_out=0.2)
    brightest = footage.frames(await studio.watch()).max(axis=(1, 2, 3))
    assert brightest[:32].min() > 240
    assert brightest[-1] < 10


async def test_another_editor_gets_the_held_frame_and_all_of_the_narration(studio):
    timeline = otio.adapters.read_from_string((await written(studio, ".otio")).text)
    picture, _, narration = timeline.tracks
    frozen = picture[-1]
    assert (frozen.source_range.start_time.value, frozen.duration().value, frozen.effects[0].time_scalar) == (29, 24, 0)
    assert (picture.duration().value, [item.duration().value for item in narration]) == (39, [9, 30])
