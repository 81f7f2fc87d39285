import numpy as np
import pytest

from studiobay_activities.media.cleaning.steps import hums_in
from tests.support import rooms
from tests.support.conversations import NOISY, conversation, decibels, delay, recorded, said
from tests.support.rooms import RATE

NONE = {"hiss": False, "hum": False, "rumble": False, "level": False}


@pytest.mark.parametrize("scene", NOISY)
async def test_every_pause_is_quieter_and_every_turn_as_loud_with_no_delay(clean, scene):
    talk, sound = recorded(scene)
    heard = await clean(sound)
    assert (talk.noise(sound) - talk.noise(heard)).min() > 20
    assert talk.gap(heard) < 1
    assert delay(heard, talk.speech) == 0


@pytest.mark.parametrize("room", [rooms.noise, rooms.pink, rooms.fan, rooms.rumble])
async def test_the_speech_itself_comes_nearer_to_what_was_said(clean, room):
    talk = conversation()
    noise = room(len(talk.speech), -6)
    left = await clean(talk.speech + noise, level=False) - talk.speech
    assert all(decibels(left[turn]) < decibels(noise[turn]) - 3 for turn in talk.turns)


async def test_what_is_left_of_the_noise_does_not_ring(clean):
    """Ringing is chance peaks that stand out from what is around them, more than any does in plain noise."""
    talk = conversation()
    hiss = rooms.noise(len(talk.speech), -15)

    def highest_peak(sound):
        frames = sound[talk.turns[2]][: 250 * 1024].reshape(-1, 1024) * np.hanning(1024)
        above_the_voice = np.abs(np.fft.rfft(frames))[:, 300:]
        return np.quantile(above_the_voice, 0.9999) / np.quantile(above_the_voice, 0.75)

    assert highest_peak(await clean(talk.speech + hiss)) < 1.5 * highest_peak(hiss)


@pytest.mark.parametrize("mains", [49.6, 50, 60, 60.3])
async def test_hum_goes_from_beneath_the_words_too(clean, mains):
    talk = conversation()
    hum = rooms.drifting_hum(len(talk.speech), -10, mains)
    left = await clean(talk.speech + hum, **NONE | {"hum": True}) - talk.speech
    assert all(decibels(left[turn]) < decibels(hum) - 15 for turn in talk.turns)


async def test_hum_that_starts_and_stops_is_followed(clean):
    talk = conversation()
    hum = rooms.during(rooms.hum(len(talk.speech), -15), 0.2, 0.85)
    left = await clean(talk.speech + hum, **NONE | {"hum": True}) - talk.speech
    assert all(decibels(left[pause]) < decibels(hum) - 20 for pause in talk.pauses)


async def test_no_hum_is_found_in_a_voice_a_fan_a_beat_or_a_note_with_rests(clean):
    speech = conversation().speech
    seconds = np.arange(len(speech)) / RATE
    note = np.sin(2 * np.pi * 200 * seconds) * (seconds % 3 < 2) / 10 + rooms.pink(len(speech), -35)
    for sound in speech, speech + rooms.fan(len(speech), -15), rooms.music(len(speech), 0), note:
        assert not any(await hums_in(clean.job, clean.file(sound)))


async def test_a_loud_whine_goes_but_a_tone_by_itself_stays(clean):
    talk = conversation()
    tone = rooms.at_level(np.sin(2 * np.pi * 1000 * np.arange(len(talk.speech)) / RATE), -10)
    sound = talk.speech + tone + rooms.noise(len(tone), -40)
    assert (talk.noise(sound) - talk.noise(await clean(sound))).min() > 20
    assert decibels(await clean(tone, level=False)) == pytest.approx(decibels(tone), abs=0.1)


async def test_each_part_takes_only_its_own_noise(clean):
    talk = conversation()
    length, pause = len(talk.speech), talk.pauses[-1]
    sound = talk.speech + rooms.noise(length, -25) + rooms.rumble(length, -20)

    def between(low, high, wave):
        spectrum = np.abs(np.fft.rfft(wave[pause] * np.hanning(len(wave[pause]))))
        return decibels(spectrum[slice(*np.searchsorted(np.fft.rfftfreq(len(wave[pause]), 1 / RATE), (low, high)))])

    for part, gone, kept in ("hiss", (500, 9000), (20, 100)), ("rumble", (20, 100), (500, 9000)):
        heard = await clean(sound, **NONE | {part: True})
        assert between(*gone, heard) < between(*gone, sound) - 20
        assert between(*kept, heard) == pytest.approx(between(*kept, sound), abs=0.5)


@pytest.mark.parametrize(("rumble", "change"), [(True, -25), (False, -60)])
async def test_a_clean_recording_loses_only_what_lies_below_the_voice(clean, rumble, change):
    speech = conversation().speech
    heard = await clean(speech, rumble=rumble)
    assert decibels(heard / (heard @ speech / (speech @ speech)) - speech) < decibels(speech) + change


@pytest.mark.parametrize("sound", [rooms.music, rooms.applause])
async def test_music_and_applause_are_not_taken_for_noise(clean, sound):
    host, rest, middle = said(0, 0), np.zeros(RATE), sound(6 * RATE, -3)
    whole = np.concatenate([host, rest, middle, rest, host])
    heard = await clean(whole + rooms.pink(len(whole), -40), level=False, rumble=False)
    assert decibels(heard[len(host) + RATE :][: len(middle)] - middle) < decibels(middle) - 25


async def test_digital_silence_stays_silent_and_hides_no_noise(clean):
    talk, sound = recorded("pink noise at -10 dB")
    heard = await clean(np.concatenate([np.zeros(20 * RATE), sound]))
    assert not heard[: 20 * RATE - RATE // 10].any()
    assert (talk.noise(sound) - talk.noise(heard[20 * RATE :])).min() > 10


async def test_each_voice_keeps_its_place_between_the_channels(clean):
    talk = conversation(guest=-20)
    right = np.ones(len(talk.speech))
    for turn, share in zip(talk.turns, (0.25, 2) * 3, strict=True):
        right[turn] = share
    hiss = rooms.noise(len(right), -45)
    heard = await clean(np.stack([talk.speech + hiss, talk.speech * right + hiss[::-1]], axis=1))
    for turn in talk.turns:
        assert decibels(heard[turn, 1]) - decibels(heard[turn, 0]) == pytest.approx(decibels(right[turn]), abs=0.2)
