import numpy as np
import pytest

from tests.support import rooms
from tests.support.conversations import conversation, decibels, said
from tests.support.rooms import RATE


def rest(seconds):
    return np.zeros(round(seconds * RATE))


@pytest.fixture
def gains(clean):
    async def gains(*parts):
        """Of each part, against the first's, with no noise taken out."""
        sound = np.concatenate(parts)
        sound = sound + rooms.pink(len(sound), -55)
        heard = await clean(sound, hiss=False, hum=False, rumble=False)
        edges = np.cumsum([len(part) for part in parts[:-1]])
        found = [decibels(b) - decibels(a) for a, b in zip(np.split(sound, edges), np.split(heard, edges), strict=True)]
        return np.array(found) - found[0]

    return gains


@pytest.mark.parametrize("guest", [-30, -20, -8, 12])
@pytest.mark.parametrize("gap", [0, 0.3])
async def test_speakers_are_evened_however_quickly_they_answer(clean, guest, gap):
    talk = conversation(guest, [gap] * 6)
    assert talk.gap(await clean(talk.speech / 2)) < 1


async def test_a_faint_recording_is_evened_too(clean):
    talk = conversation(guest=-20)
    assert talk.gap(await clean(talk.speech / 15)) < 1


async def test_a_room_that_echoes_hides_no_speaker(clean):
    talk = conversation(guest=-20)
    echo = rooms.noise(RATE // 2, 0, 0.5, 500) * np.exp(-np.arange(RATE // 2) / 3500)
    sound = np.fft.irfft(np.fft.rfft(talk.speech, 1 << 21) * np.fft.rfft(echo, 1 << 21))[: len(talk.speech)]
    assert talk.gap(await clean(rooms.at_level(sound, 0))) < 3


async def test_the_first_word_of_a_loud_turn_is_no_louder_than_the_rest(gains):
    first, others = np.split(said(2, 0), [RATE // 4])
    assert await gains(said(0, 0), said(1, -20), first, others) == pytest.approx([0, 20, 0, 0], abs=1)


async def test_a_single_word_gets_its_own_level(gains):
    hello = said(1, 0)[: RATE * 6 // 10]
    found = await gains(said(0, 0), rest(0.4), hello / 10, rest(0.4), said(2, 0), said(3, -20), hello, said(1, -20))
    assert found[[2, 5, 6, 7]] == pytest.approx([20, 20, 0, 20], abs=3)


async def test_pauses_breaths_and_applause_are_not_raised_with_a_guest(gains):
    guest, breath = said(1, -20), rooms.noise(RATE * 2 // 5, -36, 1, 1500) * np.hanning(RATE * 2 // 5)
    clapping = rooms.applause(4 * RATE, -6)
    found = await gains(said(0, 0), guest, rest(0.15), breath, rest(0.1), guest, rest(1), guest, clapping, guest)
    assert found[[1, 5, 7, 9]].min() > 18 and found[[3, 6, 8]].max() < 2


async def test_music_behind_a_speaker_does_not_swell_in_the_pauses(gains):
    parts = [said(0, 0), rest(0.2), rest(2), rest(0.2), said(2, 0)]
    music = np.split(rooms.music(sum(map(len, parts)), -18), np.cumsum([len(part) for part in parts[:-1]]))
    assert (await gains(*map(np.add, parts, music)))[2] < 2


@pytest.mark.parametrize("room", [rooms.pink, rooms.rumble, rooms.fan, rooms.applause])
async def test_sound_with_no_speech_is_not_raised(clean, room):
    sound = room(10 * RATE, -20)
    assert decibels(await clean(sound)) <= decibels(sound)


async def test_a_raised_speaker_does_not_clip(clean):
    talk = conversation(guest=-20)
    sound = talk.speech.copy()
    sound[talk.turns[1].start + RATE] = 0.2
    heard = await clean(sound)
    assert np.abs(heard).max() < 0.85 and talk.gap(heard) < 1
