import numpy as np
import opentimelineio as otio
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.render import Render
from studiobay.video.visuals import Thumbnail
from tests.support import footage
from tests.support.editors import written
from tests.support.interviews import RATE, Recorder, voices
from tests.support.takes import colour, shots


async def test_an_upright_frame_has_the_whole_screen_above_the_camera(studio, files):
    await studio.bring(files["a"], files["screen"])
    await studio.sync(assets=["a", "screen"], offsets={"screen": 0, "a": 0}, arrange=True)
    await studio.place_clip(asset="take", end=0.1)
    frame = footage.frames(await studio.watch(preset="vertical", fit="crop", speed="ultrafast"))[0]
    assert [colour(pixel) for pixel in frame[[4, 9, 17], 0]] == ["lime", "red", "red"]
    assert 100 < frame[0, 0, 1] < 180, "a dimmed copy of the screen"


async def test_each_layout_puts_its_members_in_their_places(studio, files):
    await studio.bring(*(files[name] for name in ("a", "screen", "b", "host")))
    await studio.sync(assets=["a", "screen", "b", "host"], offsets={"screen": 1})
    layouts = {
        "full": ({"members": "b"}, {(1, 1): "blue", (16, 30): "blue"}),
        "picture_in_picture": ({"members": ["a"]}, {(1, 1): "lime", (14, 27): "red", (8, 27): "lime"}),
        "side_by_side": ({"members": ["b", "a"]}, {(9, 1): "blue", (9, 30): "red", (1, 1): "black"}),
        "grid": ({}, {(1, 1): "red", (1, 30): "lime", (16, 16): "blue", (16, 1): "black"}),
        "auto": ({}, {(1, 1): "lime", (14, 27): "red", (9, 27): "blue"}),
    }
    for layout, (given, _) in layouts.items():
        await studio.place_clip(asset="take", start=5, end=5.2, id=layout)
        await studio.set_layout(layout=layout, clip=layout, **given)
    for frame, (_, expected) in zip(footage.frames(await studio.watch())[2::5], layouts.values(), strict=True):
        assert {place: colour(frame[place]) for place in expected} == expected
    done = await studio.set_layout(layout="side_by_side", members=["a", "b"], fit="crop")
    assert "replaces the layout of 5 clips" in done.summary
    assert studio.project.find(Render) is None
    frames = footage.frames(await studio.watch(preset="vertical", speed="ultrafast"))
    assert {(colour(frame[0, 0]), colour(frame[17, 31])) for frame in frames} == {("red", "blue")}


async def test_a_member_that_is_not_running_leaves_the_frame_to_the_others(interview):
    await interview.set_layout(layout="side_by_side")
    file = await interview.watch()
    assert shots(file, column=4) == [("blue", 0), ("red", 2)]
    assert shots(file, column=28) == [("blue", 0), ("red", pytest.approx(22, abs=0.05))]


async def test_a_take_shows_as_it_is_laid_out_in_a_crossfade_an_overlay_and_a_thumbnail(interview):
    await interview.set_layout(layout="side_by_side", fit="crop")
    await interview.trim_clip(clip="take", end=2.6)
    await interview.add_title_card(text=".", seconds=4, id="card")
    await interview.fade_clip(clip="card", crossfade=1.2)
    await interview.add_overlay(asset="take", at=3, start=1, end=3, place="top_left", size=0.5)
    frames = footage.frames(await interview.watch())
    left = frames[:, 9, 4]
    assert (left[40, 2] > 150 > left[40, 0], left[52, 0] > 80 > left[52, 2]) == (True, True)
    assert [(colour(frame[4, 4]), colour(frame[4, 13])) for frame in frames[[80, 110]]] == [
        ("blue",) * 2,
        ("red", "blue"),
    ]
    await interview.thumbnail(asset="take", at=10)
    [picture] = footage.frames(interview.media.file(interview.project.get(Thumbnail).media))
    assert (colour(picture[9, 4]), colour(picture[9, 28])) == ("red", "blue")


async def test_the_picture_follows_the_speaker_and_stays_so_through_a_silence_cut(interview):
    done = await interview.switch_speakers()
    assert (done.result["cameras"], done.warnings) == ({"guest": "b", "host": "a"}, [])
    found = shots(await interview.watch())
    assert [name for name, _ in found] == ["blue", "red"] * 4
    assert [at for _, at in found] == pytest.approx([0, 2, 4.2, 8.2, 12.2, 16.2, 20.2, 22], abs=0.21)
    await interview.silence_cut()
    starts = np.cumsum([0, *(end - start for _, start, end in interview.cuts)])
    assert [at for _, at in shots(await interview.watch())][2:7] == pytest.approx(starts[1:6])


async def test_a_cough_or_talking_at_once_does_not_change_the_picture(studio, tmp_path):
    talk = voices(30, [(0.5, 12), (17, 21), (26, 29)], [(4, 4.6), (7, 10), (11, 16.5), (19, 25), (27, 27.8)])
    talk[1, 4 * RATE : 5 * RATE] *= 6
    await studio.bring(
        Recorder((0, -15)).camera(tmp_path / "a.mp4", talk, "red"),
        Recorder((-25, -10), noise=-55).camera(tmp_path / "b.mp4", talk, "blue"),
    )
    await studio.sync(assets=["a", "b"], arrange=True)
    await studio.assemble()
    found = shots(await studio.watch())
    assert [name for name, _ in found] == ["red", "blue", "red", "blue", "red"]
    assert [at for _, at in found] == pytest.approx([0, 12, 16.7, 21, 25.7], abs=0.4)


async def test_switching_needs_a_voice_for_each_camera(studio, files):
    await studio.bring(files["a"], files["b"], files["host"])
    with pytest.raises(Refusal, match="has no take"):
        await studio.switch_speakers()
    await studio.sync(assets=["a", "b", "host"], sound="host")
    with pytest.raises(Refusal, match="cannot be told"):
        await studio.switch_speakers()
    with pytest.raises(Refusal, match="no video `host`"):
        await studio.set_layout(layout="full", members=["host"])
    with pytest.raises(Refusal, match="shows 2 videos, but `members` names 1"):
        await studio.set_layout(layout="side_by_side", members=["a"])


async def test_another_editor_gets_each_member_on_a_track_in_step(interview):
    await interview.switch_speakers()
    await interview.trim_clip(clip="take", start=1, end=10)
    text = (await written(interview, ".otio")).text
    timeline = otio.adapters.read_from_string(text)
    tracks = {
        track.name: [
            (it.range_in_parent().start_time.to_seconds(), it.source_range.start_time.to_seconds(), it.enabled)
            for it in track.find_clips()
        ]
        for track in timeline.tracks
    }
    offsets = {"a": 2, "b": 0, "guest": 1.5, "host": 0}
    assert list(tracks) == ["Picture of a", "Picture of b", *(f"Sound of {name}" for name in offsets)]
    for name, clips in tracks.items():
        assert [at + 1 - start for at, start, _ in clips] == pytest.approx(
            [offsets[name.split()[-1]]] * len(clips), abs=0.002
        )
    assert [[on for _, _, on in clips] for clips in tracks.values()] == [
        [True, False, True],
        [True, False, True, False],
        [False],
        [False],
        [True],
        [True],
    ]
    assert ".json" not in text
