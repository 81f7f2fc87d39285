import numpy as np
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from tests.support import footage
from tests.support.interviews import RATE, Recorder, in_turn, lag_of, voices
from tests.support.takes import TALK, TURNS, gains, shots


async def test_a_take_runs_from_its_first_member_to_its_last_and_plays_its_microphones(interview):
    result = interview.synced.result
    assert result["offsets"] == pytest.approx({"a": 2, "b": 0, "guest": 1.5, "host": 0}, abs=0.002)
    assert result["seconds"] == pytest.approx(24, abs=0.03)
    assert (result["sound"], result["picture"], result["speakers"]) == (["guest", "host"], "a", ["guest", "host"])
    assert interview.cuts == [("take", 0, 24)]
    file = await interview.watch()
    assert shots(file) == [("blue", 0), ("red", 2)]
    assert abs(lag_of(footage.samples(file), TALK[0])) < 0.002


async def test_cuts_and_speed_keep_picture_and_sound_in_step_though_the_clocks_drift(studio, tmp_path):
    talk = voices(64, *in_turn(64))
    await studio.bring(
        Recorder(start=3.21, ppm=900, noise=-25).camera(tmp_path / "cam.mp4", talk),
        Recorder((0, -18), ppm=-900).microphone(tmp_path / "host.wav", talk),
        Recorder((-18, 0), start=1).microphone(tmp_path / "guest.wav", talk),
    )
    done = await studio.sync(assets=["cam", "host", "guest"])
    assert done.result["drift_ppm"] == pytest.approx({"cam": 900, "host": -900, "guest": 0}, abs=10)
    await studio.place_clip(asset="take", start=60, end=62)
    await studio.place_clip(asset="take", start=4, end=6)
    await studio.place_clip(asset="take", start=50, end=54, id="quick")
    await studio.set_speed(clip="quick", speed=2)
    file = await studio.watch()
    times = np.concatenate([60 + np.arange(50) / 25, 4 + np.arange(50) / 25, 50 + np.arange(50) / 12.5])
    errors = np.abs(footage.frame_numbers(file) - (times - 3.21) * 1.0009 * 25)
    assert errors[:100].max() <= 0.55
    assert errors[100:].max() <= 1
    assert abs(lag_of(footage.samples(file)[:96_000], talk[0, 60 * RATE : 62 * RATE])) < 0.002


async def test_recorders_that_split_their_files_go_on_as_one(studio, tmp_path):
    halves = {"start": 0, "end": 12}, {"start": 12}
    for number, half in enumerate(halves, 1):
        await studio.bring(
            Recorder((0, -25), **half).microphone(tmp_path / f"ZOOM000{number}_Tr1.wav", TALK),
            Recorder((-25, 0), **half).microphone(tmp_path / f"ZOOM000{number}_Tr2.wav", TALK),
            Recorder((-4, -8), noise=-25, **half).camera(tmp_path / f"GX0{number}0042.mp4", TALK, "red"),
        )
    await studio.bring(Recorder((-8, -4), noise=-25).camera(tmp_path / "wide.mp4", TALK, "blue"))
    done = await studio.sync(assets=sorted(studio.project.all(Asset), reverse=True), arrange=True)
    assert (sorted(done.result["speakers"]), done.warnings) == (["ZOOM0001_Tr1", "ZOOM0001_Tr2"], [])
    await studio.assemble()
    file = await studio.watch()
    assert [name for name, _ in shots(file)] == ["red", "blue"] * 3
    assert np.ptp(gains(file)) < 2.5


async def test_an_offset_moves_a_member_that_its_sound_has_placed(studio, files):
    await studio.bring(files["a"], files["host"])
    await studio.bring(files["guest"])
    for given, offsets in [
        ({"a": 2.3}, [2.3, 0, 1.5]),
        ({"a": 2.3, "host": 0}, [2.3, 0, 1.5]),
        ({"a": 0}, [0, 0, 1.5]),
        ({"host": 0}, [2, 0, 1.5]),
        ({"a": "-0:01"}, [0, 1, 2.5]),
    ]:
        done = await studio.sync(assets=["a", "host", "guest"], offsets=given, name=f"take{studio.revision}")
        assert list(done.result["offsets"].values()) == pytest.approx(offsets, abs=0.002)


async def test_a_take_that_is_made_again_keeps_the_arguments_that_are_left_out(studio, files):
    await studio.bring(files["a"], files["host"], files["screen"])
    members = ["a", "host", "screen"]
    await studio.sync(assets=members, offsets={"screen": 3}, speakers={"host": "Teacher"}, picture="screen")
    result = (await studio.sync(assets=members, offsets={"a": 2.1})).result
    assert result["offsets"] == {"a": 2.1, "host": 0, "screen": 3}
    assert (result["speakers"], result["picture"]) == (["Teacher"], "screen")
    done = await studio.sync(assets=members, offsets={"screen": 400})
    assert done.warnings == ["screen ran while no other member did: check its offset"]


async def test_what_sound_cannot_place_needs_an_offset(studio, files, tmp_path):
    other = Recorder().microphone(tmp_path / "other.wav", voices(24, *TURNS, seed=9))
    await studio.bring(files["a"], files["host"], files["screen"], other)
    for stray, reason in ("screen", "screen has no sound"), ("other", "nothing that is heard in other is heard in"):
        with pytest.raises(Refusal, match=reason) as refusal:
            await studio.sync(assets=["a", "host", stray])
        assert f"{{host: 0, {stray}: …}}" in refusal.value.problems[0].hint
    with pytest.raises(Refusal, match="screen has no sound"):
        await studio.sync(assets=["a", "host", "screen"], offsets={"screen": 0})
    for given, offsets in [
        ({"screen": "0:03"}, {"a": 2, "host": 0, "screen": 3}),
        ({"screen": 0, "a": 5}, {"a": 5, "host": 3, "screen": 0}),
        ({"screen": -3}, {"a": 5, "host": 3, "screen": 0}),
        ({"screen": 4, "a": 2.1}, {"a": 2.1, "host": 0, "screen": 4}),
        ({"screen": 11, "a": 12.5, "host": 10}, {"a": 2.5, "host": 0, "screen": 1}),
    ]:
        done = await studio.sync(assets=["a", "host", "screen"], offsets=given, name=f"take{studio.revision}")
        assert done.result["offsets"] == pytest.approx(offsets, abs=0.002)


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"assets": ["a", "a"]}, "twice"),
        ({"assets": ["a", "take"], "name": "both"}, "take is a take"),
        ({"name": "a"}, "already a recording"),
        ({"picture": "host"}, "no picture"),
        ({"sound": "b"}, "not among"),
        ({"offsets": {"a": 0, "host": 30}}, "would move its sound"),
        ({"assets": ["guest", "host"], "offsets": {"guest": 4}}, "would move its sound"),
    ],
)
async def test_a_take_that_cannot_be_made_is_refused(interview, given, problem):
    with pytest.raises(Refusal, match=problem):
        await interview.sync(**{"assets": ["a", "host"], **given})
