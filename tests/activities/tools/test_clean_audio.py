import numpy as np
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay.video.render import Render
from studiobay.video.sound import Cleaning
from studiobay.video.timeline import Timeline
from studiobay_activities.media.audio_layout import audio_layout_of
from tests.support import footage, rooms
from tests.support.conversations import conversation, decibels, delay, said
from tests.support.rooms import RATE
from tests.support.studio import Studio


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


@pytest.fixture
def bring(studio, tmp_path):
    async def bring(**sounds):
        await studio.bring(*(rooms.saved(tmp_path / f"{name}.wav", sound) for name, sound in sounds.items()))

    return bring


def noisy(speech):
    return speech + rooms.pink(len(speech), -35) + rooms.hum(len(speech), -30, 60)


async def test_a_render_has_less_noise_and_even_speakers_at_the_same_times(studio, bring):
    talk = conversation(guest=-20)
    await bring(talk=(recorded := noisy(talk.speech)))
    await studio.assemble(style="podcast")
    done = await studio.clean_audio()
    heard = footage.samples(await studio.watch())
    assert (talk.noise(recorded) - talk.noise(heard)).min() > 20
    assert talk.gap(recorded) > 17 and talk.gap(heard) < 3
    assert delay(heard, talk.speech) == 0

    [found] = done.result["recordings"]
    assert found["hum_hz"] == 60
    assert found["noise_before_db"] == pytest.approx(-29, abs=3) and found["noise_after_db"] < -55
    assert found["level_range_before_db"] == pytest.approx(20, abs=3) and found["level_range_after_db"] < 1
    assert "dB against the speech, hum at 60 Hz, levels from 20 to 0 dB apart" in done.summary


def phrase(turn=0, level=0):
    return noisy(np.concatenate([np.zeros(RATE), said(turn, level)[: 3 * RATE], np.zeros(RATE)]))


def cleaned(studio):
    return list(studio.project.all(Cleaning))


async def test_two_recordings_come_to_one_level_and_the_quiet_one_brings_no_noise_up(studio, bring):
    await bring(host=(host := phrase()), guest=phrase(1, -20))
    await studio.assemble(style="podcast")
    await studio.clean_audio()
    first, second = np.split(footage.samples(await studio.watch()), 2)
    assert 20 * np.log10(rooms.level(first) / rooms.level(second)) == pytest.approx(0, abs=1)
    assert decibels(second[:RATE] / rooms.level(first)) < decibels(host[:RATE] / rooms.level(host)) - 10


async def test_it_holds_for_a_clip_that_is_placed_later_and_sped_up(studio, bring):
    await bring(talk=phrase())
    await studio.clean_audio()
    await studio.place_clip(asset="talk")
    await studio.set_speed(clip="talk", speed=2)
    heard = footage.samples(await studio.watch())
    assert len(heard) == 2.5 * RATE
    assert decibels(heard[: RATE // 3] / rooms.level(heard)) < -55


async def test_off_gives_back_the_render_from_before(studio, bring):
    await bring(talk=phrase())
    await studio.assemble(style="podcast")
    before = await studio.watch()
    for off in {"off": True}, {"asset": "talk", "hiss": False, "hum": False, "rumble": False, "level": False}:
        await studio.clean_audio()
        assert studio.project.find(Render) is None
        assert (await studio.clean_audio(**off)).summary == "stopped cleaning the sound of talk"
        assert studio.media.file(studio.project.get(Render).media) == before
    assert (await studio.clean_audio(off=True)).summary == "found no cleaning to stop"


async def test_it_cleans_what_speaks_in_the_episode_and_never_the_music(studio, bring):
    names = "talk", "muted", "song", "spare"
    await bring(**{name: phrase(turn) for turn, name in enumerate(names)})
    await studio.mix_audio(music="song")
    await studio.clean_audio()
    assert cleaned(studio) == ["muted", "spare", "talk"]

    await studio.clean_audio(off=True)
    await studio.place_clip(asset="talk")
    await studio.place_clip(asset="muted")
    await studio.mix_audio(clip="muted", mute=True)
    await studio.clean_audio(hum=False)
    assert studio.project.all(Cleaning) == {"talk": Cleaning(hum=False)}

    await studio.mix_audio(music="talk")
    audio = audio_layout_of(studio.project, Timeline(studio.project).layout(), studio.project.all(Asset))
    assert {(voice.bus, voice.track.cleaning) for voice in audio.voices} == {
        ("footage", Cleaning(hum=False)),
        ("music", None),
    }


async def test_a_recording_with_no_speech_is_cleaned_only_by_name(studio, bring):
    await bring(sea=rooms.pink(3 * RATE, -10))
    done = await studio.clean_audio()
    assert (done.summary, cleaned(studio)) == ("found no speech to clean", [])
    assert done.warnings == ["no speech was found in sea, so nothing was cleaned there"]
    assert (await studio.clean_audio(asset="sea")).result == {"recordings": [{"asset": "sea"}]}
    assert cleaned(studio) == ["sea"]


async def test_a_gain_that_made_up_for_a_quiet_recording_is_pointed_out(studio, bring):
    await bring(talk=phrase())
    await studio.assemble(style="podcast")
    await studio.mix_audio(gain_db=20)
    assert "`gain_db` of talk still applies" in (await studio.clean_audio()).warnings[0]
    assert not (await studio.clean_audio(level=False)).warnings


async def test_what_cannot_be_cleaned_is_refused(studio):
    studio.imagine("screen", seconds=5, sound_tracks=0)
    studio.imagine("song", seconds=5, rate=None)
    await studio.mix_audio(music="song")
    for asset, reason in (
        (None, "nothing to clean"),
        ("screen", "no sound"),
        ("song", "is the music"),
        ("x", "no asset"),
    ):
        with pytest.raises(Refusal, match=reason):
            await studio.clean_audio(asset=asset)


async def test_a_take_is_cleaned_and_not_its_members(studio, bring):
    await bring(host=phrase(), guest=phrase(1))
    await studio.sync(assets=["host", "guest"], offsets={"host": 0, "guest": 4})
    await studio.clean_audio()
    assert cleaned(studio) == ["take"]
    with pytest.raises(Refusal, match="only as a member of take"):
        await studio.clean_audio(asset="host")
