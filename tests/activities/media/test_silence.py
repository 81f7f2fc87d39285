from fractions import Fraction

import numpy as np
import pytest

from studiobay_activities.media.cache import Cache
from studiobay_activities.media.job import media_job
from studiobay_activities.media.levels import read_levels, write_levels
from studiobay_activities.media.silence import has_speech, silent_spans
from tests.support import rooms
from tests.support.footage import real_ffmpeg
from tests.support.rooms import RATE

MARGIN = 0.2


@pytest.fixture
def measured(tmp_path):
    async def measure(sound):
        np.round(sound.repeat(2) * 23170).astype("<i2").tofile(samples := tmp_path / "samples")
        with media_job(real_ffmpeg(), Cache(tmp_path / "cache", None), None) as job:
            await write_levels(job, samples, table := tmp_path / "levels")
        return read_levels(table)

    return measure


@pytest.fixture
def silences(measured):
    async def find(*parts, room=None, threshold=None):
        sound = np.concatenate(parts)
        levels = await measured(sound if room is None else sound + rooms.pink(len(sound), room))
        return np.array(silent_spans(levels, Fraction(len(sound), RATE), Fraction(7, 10), threshold), float)

    return find


def pause(seconds):
    return np.zeros(round(seconds * RATE))


def chord(seconds, notes, overtones=8):
    t = np.arange(round(seconds * RATE)) / RATE
    return sum(np.sin(2 * np.pi * note * n * t + n * note) / n for note in notes for n in range(1, overtones + 1))


def phrase(words, decibels=0, pitch=120):
    """Each word is a vowel of falling pitch and then a weaker s. It lasts half a second, with the gap after it."""
    t = np.arange(RATE * 3 // 10) / RATE
    turns = 2 * np.pi * pitch * (t - t * t / 4)
    vowel = sum(np.sin(n * turns) / (1 + ((n * pitch - 500) / 400) ** 2) for n in range(1, 25))
    vowel *= np.sqrt(np.sin(np.pi * t / 0.3))
    word = [rooms.at_level(vowel, decibels), rooms.noise(RATE * 3 // 20, decibels - 12, -1, 2000), pause(0.05)]
    return np.tile(np.concatenate(word), words)


def spans(*expected, within=0.06):
    return pytest.approx(np.array(expected), abs=within)


@pytest.mark.parametrize("scene", rooms.SCENES.values(), ids=rooms.SCENES)
async def test_no_word_is_silence_and_every_pause_is(silences, scene):
    parts = [part for turn in range(6) for part in (phrase(4, pitch=110 + 20 * turn) * scene.gain(turn), pause(2))]
    found = await silences(scene.record(np.concatenate(parts)))
    removed = np.zeros(2400, bool)
    for start, end in found:
        removed[round((start + MARGIN) * 100) : round((end - MARGIN) * 100)] = True
    turns = removed.reshape(6, 400)
    assert not turns[:, :195].any()
    assert turns[:, 200:].mean(axis=1).min() > 0.4


@pytest.mark.parametrize(("level", "room"), [(-20, -28), (-32, -45), (-40, None)])
@pytest.mark.parametrize("gap", [0, 0.2, 1.5])
async def test_one_quiet_word_after_a_loud_speaker_is_kept(silences, level, room, gap):
    found = await silences(phrase(6), pause(gap), phrase(1, level, 200), pause(2), phrase(6), room=room)
    assert found[-1] == pytest.approx([3.4 + gap, 5.5 + gap], abs=0.15)


async def test_a_breath_is_part_of_its_pause(silences):
    breath = rooms.noise(RATE // 2, -36, 0.5, 1000)
    assert await silences(phrase(4), pause(1), breath, pause(1), phrase(4), room=-55) == spans((1.95, 4.5))


async def test_a_whisper_is_not(silences):
    whisper = np.tile(np.concatenate([rooms.noise(RATE // 3, -20, 0.5, 1000), pause(1 / 6)]), 6)
    assert await silences(phrase(4), pause(1), whisper, phrase(4), room=-40) == spans((1.95, 3))


MUSIC = {"a tone": ([440], 1), "a triad": ([220, 277.2, 329.6], 5), "a dense chord": ([65.4, 130.8, 196, 247, 370], 12)}


@pytest.mark.parametrize("music", MUSIC.values(), ids=MUSIC)
async def test_held_notes_are_not_silence_even_far_below_the_speech(silences, music):
    held = rooms.at_level(chord(12, *music), -22)
    assert await silences(phrase(4), pause(2), held, phrase(4), room=-50) == spans((1.95, 4), within=0.1)
    assert not len(await silences(held))


@pytest.mark.parametrize(("level", "pauses"), [(-10, 0), (-25, 1)])
async def test_a_note_that_never_stops_is_noise_only_if_it_is_quiet(silences, level, pauses):
    talk = np.concatenate([phrase(4), pause(2), phrase(4)])
    assert len(await silences(talk + rooms.at_level(chord(6, [240]), level))) == pauses


@pytest.mark.parametrize(("seconds", "level"), [(30, -4), (8, -15)])
async def test_applause_is_not_silence(silences, seconds, level):
    assert not len(await silences(phrase(4), rooms.pink(seconds * RATE, level), phrase(4), room=-50))


async def test_a_stated_threshold_is_one_level_for_the_whole_recording(silences):
    parts = phrase(4), pause(1), phrase(4, -30), phrase(4)
    assert await silences(*parts, room=-45, threshold=-42) == spans((1.95, 5))
    assert not len(await silences(*parts, room=-45, threshold=-75))


@pytest.mark.parametrize("room", [rooms.pink, rooms.hum, rooms.rumble])
async def test_a_faint_voice_is_speech_and_its_room_alone_is_not(measured, room):
    voice = np.concatenate([pause(20), phrase(2, -28), pause(20)])
    assert has_speech(await measured(voice + (noise := room(len(voice), -32))))
    assert not has_speech(await measured(noise))


@pytest.mark.parametrize("samples", [0, 1, 300, 2500])
async def test_sound_that_ends_at_once_is_followed_by_silence(measured, samples):
    levels = await measured(chord(samples / RATE, [440], 1) / 4)
    assert np.array(silent_spans(levels, Fraction(2), Fraction(1)), float) == spans((samples / RATE, 2), within=0.02)
