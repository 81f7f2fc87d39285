from itertools import groupby

import numpy as np
import opentimelineio as otio
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay.video.render import Render
from studiobay.video.transcript import Transcript, Word
from studiobay.video.visuals import Thumbnail
from studiobay_activities.interchange.otio import to_otio
from studiobay_activities.media.job import media_job
from studiobay_activities.media.reading.decode import samples
from studiobay_activities.speech import stored
from tests.support import footage
from tests.support.interviews import RATE, Recorder, in_turn, lag_of, saved, voices
from tests.support.studio import Studio

TURNS = in_turn(24, every=4)
"""The host from 0.5 to 3.5, 8.5 and 16.5; the guest from 4.5, 12.5 and 20.5."""
TALK = voices(24, *TURNS)
HOST, GUEST = Recorder((0, -18)), Recorder((-38, -20), start=1.5, noise=-65)
NEAR_HOST, NEAR_GUEST = Recorder((-4, -8), start=2, noise=-25), Recorder((-8, -4), end=22, noise=-25)
COLOURS = {"red": (255, 0, 0), "blue": (0, 0, 255), "lime": (0, 255, 0), "black": (0, 0, 0), "plain": (22, 26, 34)}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interview")
    return {
        "a": NEAR_HOST.camera(folder / "a.mp4", TALK, "red"),
        "b": NEAR_GUEST.camera(folder / "b.mp4", TALK, "blue", rate=30),
        "guest": GUEST.microphone(folder / "guest.flac", TALK, "-ar", 44_100),
        "host": HOST.microphone(folder / "host.wav", TALK),
        "screen": footage.video(folder / "screen.mp4", 20, picture="color=lime", sound=None),
    }


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


@pytest.fixture
async def interview(studio, files):
    await studio.bring(*(files[name] for name in ("a", "b", "guest", "host")))
    studio.synced = await studio.sync(assets=["a", "b", "guest", "host"])
    await studio.assemble()
    return studio


def colour(pixel):
    return min(COLOURS, key=lambda name: np.abs(pixel - COLOURS[name]).sum())


def shots(file, row=9, column=16):
    """The colour there, with the second from which it is shown."""
    colours = [colour(frame[row, column]) for frame in footage.frames(file)]
    return [(name, next(frames)[0] / 25) for name, frames in groupby(enumerate(colours), key=lambda it: it[1])]


def level(wave, start, end):
    return 10 * np.log10(np.square(wave[round(start * 48_000) : round(end * 48_000)]).mean())


def gains(file):
    """By how much each turn is louder than it was said."""
    heard, said = footage.samples(file), np.repeat(TALK.sum(axis=0), 3)
    return [level(heard, *turn) - level(said, *turn) for turns in TURNS for turn in turns]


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


async def test_a_camera_fills_in_for_a_microphone_that_had_not_started_or_had_stopped(studio, tmp_path):
    await studio.bring(
        Recorder((-12, -12), noise=-45).camera(tmp_path / "cam.mp4", TALK, "red"),
        Recorder((0, -30), start=4).microphone(tmp_path / "host.wav", TALK),
        Recorder((-30, 0), start=4, end=17).microphone(tmp_path / "guest.wav", TALK),
    )
    assert (await studio.sync(assets=["cam", "host", "guest"])).result["sound"] == ["host", "guest"]
    await studio.assemble()
    assert np.ptp(gains(await studio.watch())) < 2.5
    sound = await stored.take_sound(studio.media, "take", studio.project.get(Asset, "take").media)
    assert sound.turns["guest"][-1][0] > 20_000


async def test_a_faint_microphones_voice_is_not_cut_with_a_loud_ones_noise(studio, tmp_path):
    await studio.bring(
        Recorder((0, None), noise=-20).microphone(tmp_path / "host.wav", TALK),
        Recorder((None, -35), noise=-65).microphone(tmp_path / "guest.wav", TALK),
        Recorder(start=6, noise=-20).camera(tmp_path / "cam.mp4", TALK, "red"),
    )
    await studio.sync(assets=["host", "guest", "cam"])
    await studio.assemble()
    await studio.silence_cut()
    turns = sorted(turn for turns in TURNS for turn in turns)
    assert np.abs(np.array([cut[1:] for cut in studio.cuts]) - turns).max() < 0.55
    await studio.watch()
    [note] = studio.rendered.warnings
    assert note.startswith("no camera was running at 0:00–0:0")


@pytest.mark.parametrize(
    ("recorders", "heard"),
    [
        ({"cam.mp4": Recorder(noise=-40), "mic.wav": Recorder(start=1)}, ["mic"]),
        ({"cam.mp4": Recorder(), "room.wav": Recorder(start=1, noise=-8, echo=1)}, ["cam"]),
        ({"room.wav": Recorder(noise=-15, echo=1), "mic.wav": Recorder(start=1)}, ["mic"]),
        ({"cam.mp4": Recorder(noise=-30), "lapel.wav": Recorder((0, -30), start=1)}, ["cam", "lapel"]),
        ({"room.wav": Recorder(echo=3, noise=-60), "mic.wav": Recorder(start=1)}, ["mic"]),
        ({"mix.wav": Recorder(noise=-70), "a.wav": Recorder((0, -20)), "b.wav": Recorder((-20, 0))}, ["a", "b"]),
        ({"desk.wav": Recorder((0, -8)), "phone.wav": Recorder(start=1, noise=-25)}, ["desk"]),
        ({"lapel.wav": Recorder(), "room.wav": Recorder((-8, 0), start=1, noise=-30)}, ["lapel"]),
        ({"a.mp4": Recorder((0, -12)), "b.mp4": Recorder((-12, 0), start=1)}, ["a", "b"]),
        ({"host.wav": Recorder((0, None)), "guest.wav": Recorder((None, 0)), "cam.mp4": Recorder()}, ["host", "guest"]),
    ],
)
async def test_each_voice_is_heard_from_the_best_member_that_has_it(studio, tmp_path, recorders, heard):
    for name, it in recorders.items():
        file = tmp_path / name
        await studio.bring(it.camera(file, TALK, "red") if file.suffix == ".mp4" else it.microphone(file, TALK))
    assert (await studio.sync(assets=list(studio.project.all(Asset)))).result["sound"] == heard


async def test_a_voice_that_has_its_own_microphone_is_not_doubled_by_a_mix_that_has_it_too(studio, tmp_path):
    await studio.bring(
        Recorder().microphone(tmp_path / "call.wav", TALK),
        Recorder((0, None), start=0.2).microphone(tmp_path / "host.wav", TALK),
    )
    assert (await studio.sync(assets=["call", "host"])).result["speakers"] == ["call", "host"]
    await studio.assemble(style="podcast")
    assert np.ptp(gains(await studio.watch())) < 2.5


async def test_a_screens_own_sound_is_heard_but_is_no_speaker_and_never_mutes_the_microphone(studio, tmp_path):
    talk = voices(24, [(0.5, 23)], [(8, 12)])
    await studio.bring(
        Recorder((0, None)).microphone(tmp_path / "mic.wav", talk),
        Recorder((None, 0), noise=-90).camera(tmp_path / "screen.mp4", talk, "lime"),
    )
    result = (await studio.sync(assets=["mic", "screen"], offsets={"mic": 0, "screen": 0})).result
    sound = await stored.take_sound(studio.media, "take", studio.project.get(Asset, "take").media)
    assert (result["sound"], result["speakers"], sound.plays_during) == (["mic", "screen"], [], {})


async def test_cleaning_takes_each_microphones_noise_out_before_it_can_bury_the_other(studio, tmp_path):
    await studio.bring(
        Recorder((0, None), noise=-20).microphone(tmp_path / "host.wav", TALK),
        Recorder((None, -25), start=1, noise=-55).microphone(tmp_path / "guest.wav", TALK),
    )
    await studio.sync(assets=["host", "guest"], offsets={"host": 0, "guest": 1})
    await studio.assemble(style="podcast")
    [found] = (await studio.clean_audio()).result["recordings"]
    assert found["level_range_before_db"] > 12
    file = await studio.watch()
    heard, said = footage.samples(file)[::3][4 * RATE : 8 * RATE], TALK[1, 4 * RATE : 8 * RATE]
    assert np.ptp(gains(file)) < 3
    assert np.corrcoef(heard, said)[0, 1] > 0.97


async def test_a_knock_in_a_stand_in_does_not_turn_the_take_down(studio, tmp_path):
    faint = Recorder((-30, -30), noise=-70).record(TALK)
    faint[RATE // 10 : RATE // 10 + 100] = 0.9
    await studio.bring(saved(tmp_path / "faint.wav", faint), Recorder(start=4).microphone(tmp_path / "mic.wav", TALK))
    await studio.sync(assets=["faint", "mic"], sound="mic")
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        mix = np.fromfile(await samples(job, studio.project.get(Asset, "take").media, "take"), "<i2")[::2] / 32768
    assert level(mix, 8, 12) == pytest.approx(level(np.repeat(TALK[0], 3), 8, 12), abs=3.1)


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


async def test_arranging_a_take_evens_out_its_speakers(interview):
    assert "which `clean_audio` evens out" in interview.synced.summary
    await interview.sync(assets=["a", "b", "guest", "host"], arrange=True)
    assert np.ptp(gains(await interview.watch())) < 3


async def test_an_upright_frame_has_the_whole_screen_above_the_camera(studio, files):
    await studio.bring(files["a"], files["screen"])
    await studio.sync(assets=["a", "screen"], offsets={"screen": 0, "a": 0}, arrange=True)
    await studio.place_clip(asset="take", end=0.1)
    frame = footage.frames(await studio.watch(preset="vertical", fit="crop", speed="ultrafast"))[0]
    assert [name for name, _ in groupby(map(colour, frame[[1, 4, 7, 10, 13, 16], 0]))] == [
        "black",
        "lime",
        "red",
        "black",
    ]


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


async def test_words_have_their_speakers_whose_names_can_be_given_later(interview):
    words = [Word(at, at + 1, " Word.") for at in range(1, 24, 4)]
    project = interview.context(interview.tools["clear_project"], None).project
    await stored.keep(project, interview.media, "take", Transcript("en", words))
    interview.cells |= project.changes

    async def speakers():
        return [
            it.speaker
            for it in (await stored.load(stored.references(interview.project), interview.media))["take"].words
        ]

    assert await speakers() == ["host", "guest"] * 3
    await interview.sync(assets=["a", "b", "guest", "host"], speakers={"host": "Teacher", "guest": "Pupil"})
    assert await speakers() == ["Teacher", "Pupil"] * 3


async def test_another_editor_gets_each_member_on_a_track_in_step(interview):
    await interview.switch_speakers()
    await interview.trim_clip(clip="take", start=1, end=10)
    text, _ = await to_otio(interview.project, interview.media)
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
