import numpy as np
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.timeline import Timeline
from tests.support import footage, rooms
from tests.support.recordings import recording
from tests.support.studio import Studio


async def timeline_of(folder, *files):
    studio = Studio(folder)
    await studio.bring(*files)
    await studio.assemble(style="podcast")
    return studio


def spans(studio):
    return np.array([cut[1:] for cut in studio.cuts])


@pytest.mark.parametrize("noise", [0, 0.01], ids=["clean", "noisy"])
async def test_long_pauses_go_and_a_margin_stays_beside_the_speech(tmp_path, noise):
    speech = f"{footage.bursts([(1, 2), (2.5, 3), (5, 6)])}+{noise}*(2*random(0)-1)"
    studio = await timeline_of(tmp_path, footage.sound(tmp_path / "a.wav", 8, speech))
    await studio.silence_cut()
    assert spans(studio) == pytest.approx(np.array([(0.8, 3.2), (4.8, 6.2)]), abs=0.04)
    assert (await studio.silence_cut()).summary == "found no silence to cut"


@pytest.mark.parametrize(("is_cut", "seconds", "clips"), [(True, 2.8, 2), (False, 4.2, 5)])
async def test_no_margin_stays_beside_speech_that_has_been_cut(tmp_path, is_cut, seconds, clips):
    speech = footage.bursts([(1, 2), (4, 5), (7, 8)])
    studio = await timeline_of(tmp_path, footage.sound(tmp_path / "a.wav", 9, speech))
    await studio.split_clip(clip="a", at=3.92, id="middle")
    await studio.split_clip(clip="middle", at=5.08)
    if is_cut:
        await studio.remove_clip(clip="middle")

    await studio.silence_cut()

    assert sum(end - start for start, end in spans(studio)) == pytest.approx(seconds, abs=0.1)
    assert len(studio.cuts) == clips


async def test_one_pause_of_one_showing_can_be_cut_by_itself(tmp_path):
    studio = await timeline_of(tmp_path, footage.sound(tmp_path / "a.wav", 8, footage.bursts([(1, 3), (5, 6)])))
    await studio.place_clip(asset="a", id="again")
    pause = {"asset": "a", "at": 4, "showing": "again"}
    await studio.silence_cut(pause=pause)
    assert spans(studio) == pytest.approx(np.array([(0, 8), (0, 3.2), (4.8, 8)]), abs=0.04)
    with pytest.raises(Refusal, match="No clip plays 0:04 of a"):
        await studio.silence_cut(pause=pause)
    assert (await studio.silence_cut(pause=pause | {"at": 2})).summary == "found no silence to cut"


async def test_a_real_recording_of_42_seconds_becomes_18_and_keeps_every_word(tmp_path):
    studio = await timeline_of(tmp_path, source := recording("example.mp4"))
    await studio.silence_cut()
    assert Timeline(studio.project).seconds == pytest.approx(18, abs=0.5)
    removed = np.abs(footage.samples(source))
    loudest = removed.max()
    for start, end in spans(studio):
        removed[round(start * 48000) : round(end * 48000)] = 0
    assert removed.max() < loudest / 30


@pytest.mark.parametrize(("guest", "room"), [(-20, -26), (-35, -60)])
async def test_a_quiet_guest_who_says_what_the_host_said_is_cut_as_the_host_is(tmp_path, guest, room):
    host = rooms.at_level(footage.samples(recording("example.mp4"))[: 17 * rooms.RATE], 0)
    talk = np.concatenate([host, np.zeros(4 * rooms.RATE), rooms.at_level(host, guest)])
    studio = await timeline_of(tmp_path, rooms.saved(tmp_path / "a.wav", talk + rooms.pink(len(talk), room)))
    await studio.silence_cut()
    kept = [np.diff(spans(studio).clip(*part)).sum() for part in ((0, 17), (17.4, 20.9), (21, 38))]
    assert kept == pytest.approx([16.4, 0, 16.4], abs=0.5)


@pytest.mark.parametrize(
    ("noise", "args", "rule"),
    [
        (0, {}, "nothing was heard"),
        (0.01, {}, "there was only background noise, of up to -42 dB"),
        (0.01, {"threshold_db": -30}, "the sound was below -30 dB"),
    ],
)
async def test_the_summary_says_what_was_taken_for_silence(tmp_path, noise, args, rule):
    speech = f"{footage.bursts([(0, 1), (4, 5)])}+{noise}*(2*random(0)-1)"
    studio = await timeline_of(tmp_path, footage.sound(tmp_path / "a.wav", 5, speech))
    assert (await studio.silence_cut(**args)).summary.endswith(f", where {rule}")


async def test_only_the_clip_that_is_named_is_cut_and_one_without_sound_never(tmp_path):
    files = footage.talk(tmp_path / "a.mp4"), footage.video(tmp_path / "mute.mp4", sound=None)
    studio = await timeline_of(tmp_path, *files)
    await studio.place_clip(asset="a", id="again")
    await studio.silence_cut(clip="again")
    assert [cut[0] for cut in studio.cuts] == ["a", "mute", "again", "again-2"]
    await studio.silence_cut()
    assert [cut[0] for cut in studio.cuts] == ["a", "a-2", "mute", "again", "again-2"]


HISS = "(2*random(0)-1)"
SPEECHLESS = {
    "digital silence": "0",
    "hiss below the threshold": f"0.0002*{HISS}",
    "hiss about the threshold": f"0.00048*{HISS}*(1+0.3*sin(t))",
    "hiss": f"0.003*{HISS}",
    "hiss that starts late": f"0.001*{HISS}*gte(t,1)",
    "mouse clicks": f"0.0005*{HISS}+0.3*{HISS}*lt(mod(t+1,1.7),0.02)",
}


@pytest.mark.parametrize("sound", SPEECHLESS.values(), ids=SPEECHLESS)
async def test_a_recording_with_no_speech_stays_whole_and_as_quiet_as_it_was(tmp_path, sound):
    studio = await timeline_of(tmp_path, demo := footage.video(tmp_path / "demo.mp4", 4, sound=sound))

    done = await studio.silence_cut()

    assert studio.cuts == [("demo", 0, 4)]
    assert list(done.warnings) == ["no speech was found in demo, so nothing was cut there"]
    assert footage.samples(await studio.watch()).std() <= footage.samples(demo).std() + 2e-5


@pytest.mark.parametrize("sound", ["0", f"0.0002*{HISS}"], ids=["silent", "hiss"])
async def test_a_silent_demo_is_shown_whole_after_a_talk_that_is_cut(tmp_path, sound):
    talk, demo = footage.talk(tmp_path / "talk.mp4"), tmp_path / "demo.mp4"
    studio = await timeline_of(tmp_path, talk, footage.numbered(demo, 3, sound=sound))

    done = await studio.silence_cut()

    assert (done.result["cuts"], len(done.warnings)) == (1, 1)
    render = await studio.watch()
    assert footage.frame_numbers(render)[-90:] == list(range(90))
    heard = footage.samples(render)
    assert len(heard) / 48000 == pytest.approx(7.4, abs=0.07)
    assert np.abs(heard[-3 * 48000 :]).max() < 0.001
    assert footage.loudness(render)[0] == pytest.approx(-14, abs=0.5)


async def test_music_over_a_recording_with_no_speech_is_not_set_against_its_hiss(tmp_path):
    studio = await timeline_of(tmp_path, footage.video(tmp_path / "demo.mp4", 4, rate=5, sound=f"0.001*{HISS}"))
    await studio.bring(footage.sound(tmp_path / "tune.wav", 2))
    await studio.mix_audio(music="tune", loop=False, fade_in=0, fade_out=0)
    heard = footage.samples(await studio.watch())
    assert heard[:96000].std() > 100 * heard[96000:].std()


async def test_faint_speech_is_speech(tmp_path):
    footage.ffmpeg("-i", recording("example.mp4"), "-af", "volume=-30dB", "-vn", tmp_path / "a.wav")
    studio = await timeline_of(tmp_path, tmp_path / "a.wav")
    assert not (await studio.silence_cut()).warnings
    assert 10 < Timeline(studio.project).seconds < 19


async def test_a_threshold_above_all_of_a_recording_removes_none_of_it(tmp_path):
    studio = await timeline_of(tmp_path, footage.talk(tmp_path / "a.mp4"))
    assert (await studio.silence_cut(threshold_db=-1)).warnings
    assert studio.cuts == [("a", 0, 6)]


async def test_a_piece_that_is_all_pause_goes_unless_nothing_would_be_left(tmp_path):
    studio = await timeline_of(tmp_path, footage.talk(tmp_path / "a.mp4"))
    await studio.trim_clip(clip="a", start=2.5, end=3.5)
    with pytest.raises(Refusal, match="would leave nothing"):
        await studio.silence_cut()
    await studio.place_clip(asset="a", end=1, id="spoken")
    assert not (await studio.silence_cut()).warnings
    assert studio.cuts == [("spoken", 0, 1)]
