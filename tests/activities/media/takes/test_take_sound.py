import numpy as np
import pytest

from studiobay.video.clips import Asset
from studiobay.video.transcript import Transcript, Word
from studiobay_activities.media.job import media_job
from studiobay_activities.media.reading.decode import samples
from studiobay_activities.speech import stored
from tests.support import footage
from tests.support.interviews import RATE, Recorder, saved, voices
from tests.support.takes import TALK, TURNS, gains, level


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


async def test_arranging_a_take_evens_out_its_speakers(interview):
    assert "which `clean_audio` evens out" in interview.synced.summary
    await interview.sync(assets=["a", "b", "guest", "host"], arrange=True)
    assert np.ptp(gains(await interview.watch())) < 3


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
