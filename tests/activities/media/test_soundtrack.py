"""AAC in pieces: what an edit encodes again, where the sound lies, and that the joins cannot be heard."""

import shutil
import tracemalloc
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from studiobay.video.sound import Music
from studiobay_activities.media.aac_grid import on_frames
from studiobay_activities.media.audio_layout import AudioLayout, Track, Voice
from studiobay_activities.media.job import media_job
from studiobay_activities.media.mastering import master
from studiobay_activities.media.mixer import mix_levels, mixer_for, mixer_of
from studiobay_activities.media.mp4.writing import write_mp4
from studiobay_activities.media.soundtrack import soundtrack
from tests.support import footage
from tests.support.recordings import recording
from tests.support.studio import Studio

SECOND, FRAME = 48_000, 1024
PEAKY = "0.03*sin(2*PI*220*t)*sin(2*PI*3*t)+0.8*sin(2*PI*3000*t)*lt(mod(t,0.37),0.004)"
CHORD = "0.2*sin(2*PI*220*t)+0.1*sin(2*PI*1333*t)+0.05*sin(2*PI*5111*t)"
NOISE = "0.2*(random(0)-0.5)"


async def track_of(studio, expression, seconds, name="a"):
    file = footage.sound(studio.cache.root.with_name(f"{name}.wav"), seconds, expression)
    return Track(await studio.media.add(file))


def episode(track, *clips):
    """Of those seconds of the track, one after another."""
    voices, at = [], 0
    for start, end in np.rint(np.array(clips) * SECOND).astype(int).tolist():
        voices.append(Voice(track, "footage", at, at + end - start, start - at))
        at += end - start
    return AudioLayout(at, tuple(voices), -14, None)


def names(audio):
    return {voice.track.media: "a" for voice in audio.voices}


def job_of(studio):
    return media_job(studio.ffmpeg, studio.cache, studio.media)


async def planned(studio, audio):
    with job_of(studio) as job:
        return (await soundtrack(job, audio, names(audio), "aac")).pieces


async def encoded(studio, audio):
    with job_of(studio) as job:
        sound = await soundtrack(job, audio, names(audio), "aac")
        await write_mp4(file := studio.cache.root.with_name("a.m4a"), [sound.track(await sound.files(sound.pieces))])
    return file


async def before_encoding(studio, audio):
    with job_of(studio) as job:
        levels = await mix_levels(job, audio, names(audio))
        levels = replace(levels, audio=on_frames(levels.audio))
        mixer = await mixer_of(job, levels, master(levels, job.scratch()))
        return np.frombuffer(b"".join(mixer.play(0, audio.length)), "<i2")[::2] / 32768


async def test_an_early_trim_changes_only_the_pieces_at_edges(studio):
    track, later = await track_of(studio, PEAKY, 60), [(15.3, 29), (31.1, 44), (45.7, 59)]
    before = {piece.entry for piece in await planned(studio, episode(track, (0, 14), *later))}
    trimmed = episode(track, (0, 13.9), *later)
    new = [piece for piece in await planned(studio, trimmed) if piece.entry not in before]
    assert new
    for piece in new:
        assert piece.start < trimmed.voices[0].end or piece.end - piece.start < SECOND
        assert any(piece.start - SECOND < voice.end < piece.end + SECOND for voice in trimmed.voices)


async def test_sound_stays_within_11_ms_of_its_place_over_many_cuts(studio):
    track = await track_of(studio, "0.5*sin(2*PI*2000*t)*between(mod(t,0.5),0.1,0.15)", 10)
    clips = [(number % 19 / 2 + number % 3 / 30, number % 19 / 2 + 0.2 + number % 7 / 30) for number in range(150)]
    audio = episode(track, *clips)
    heard = np.abs(footage.samples(await encoded(studio, audio)))
    loud = np.flatnonzero(heard > heard.max() / 3)
    onsets = loud[np.diff(loud, prepend=-SECOND) > 1000]
    exact = [(number % 19 / 2 + 0.1) * SECOND - voice.shift for number, voice in enumerate(audio.voices)]
    assert onsets == pytest.approx(exact, abs=0.011 * SECOND)


async def test_nothing_that_was_cut_is_heard_and_no_edge_clicks(studio):
    track = await track_of(studio, "if(between(t,1,1.5),0.1*cos(2*PI*97*t),0.9*sin(2*PI*5000*t))", 2)
    for start in (1.001, 1.012):  # One is moved back past the episode's start, and one forward.
        heard = await before_encoding(studio, episode(track, *[(start, 1.499)] * 12))
        steepest_of_the_tone = np.abs(heard).max() * 2 * np.pi * 97 / SECOND
        assert np.abs(np.diff(np.pad(heard, 1))).max() < 2 * steepest_of_the_tone


def test_music_stays_in_place_and_a_voice_within_another_keeps_in_step():
    track = Track(None)
    clip, overlay = Voice(track, "footage", 5000, 90_000, 300), Voice(track, "footage", 9000, 20_000, 700)
    music = (Voice(track, "music", 0, 50_001, 0), Voice(track, "music", 50_001, 99_000, -50_001))
    moved = on_frames(AudioLayout(99_000, (clip, overlay, *music), -14, None)).voices
    assert [voice.shift for voice in moved[:2]] == [0, 400]
    assert moved[2:] == music


@pytest.mark.parametrize("sound", [CHORD, PEAKY, NOISE, None], ids=["tones", "transients", "noise", "speech"])
async def test_joins_are_no_worse_than_one_long_encoding(studio, tmp_path, sound):
    track = await track_of(studio, sound, 14) if sound else Track(await studio.media.add(recording("example.mp4")))
    audio = episode(track, *[(number * 0.77, number * 0.77 + 1.7) for number in range(16)])
    exact = await before_encoding(studio, audio)
    exact.repeat(2).astype("<f4").tofile(raw := tmp_path / "raw")
    options = ("-c:a", "aac", "-aac_coder", "fast", "-b:a", 128_000)
    footage.ffmpeg("-f", "f32le", "-ar", SECOND, "-ac", 2, "-i", raw, *options, whole := tmp_path / "whole.m4a")
    joins = [piece.start for piece in (await planned(studio, audio))[1:]]
    assert len(joins) > 20

    def errors(file):
        error = footage.samples(file)[: len(exact)] - exact
        return np.array([error[join - FRAME : join + FRAME] for join in joins])

    ours, theirs = errors(await encoded(studio, audio)), errors(whole)
    assert ours.std() < 1.25 * theirs.std()
    assert np.abs(ours).max() < 1.5 * np.abs(theirs).max()


@pytest.mark.parametrize("target", [-14, -16.2, -23.4])
async def test_loudness_is_within_half_a_unit_of_the_target(studio, target):
    track = Track(await studio.media.add(recording("example.mp4")))
    audio = replace(episode(track, (1, 7.1), (20, 26), (9.3, 15)), loudness=target)
    assert footage.loudness(await encoded(studio, audio))[0] == pytest.approx(target, abs=0.5)


async def test_the_bytes_are_the_same_warm_cold_and_piece_by_piece_on_one_core(studio, tmp_path):
    track, later = await track_of(studio, PEAKY, 20), [(5.3, 9), (10.1, 19)]
    await encoded(studio, episode(track, (0, 4), *later))
    audio = episode(track, (0.3, 4), *later)
    warm = (await encoded(studio, audio)).read_bytes()

    shutil.copytree(studio.media.root, (other := Studio(tmp_path / "other", cores=1)).media.root, dirs_exist_ok=True)
    with job_of(other) as job:
        sound = await soundtrack(job, audio, names(audio), "aac")
        for piece in sound.pieces:
            await sound.files([piece])
    assert (await encoded(other, audio)).read_bytes() == warm
    shutil.rmtree(other.cache.root)
    assert (await encoded(other, audio)).read_bytes() == warm


async def test_any_stretch_of_a_ducked_and_limited_mix_is_as_in_the_whole(studio):
    speech, tune = await track_of(studio, f"({PEAKY})*lt(mod(t,4),2)", 9), await track_of(studio, CHORD, 9, "tune")
    audio = episode(speech, (0, 4.3), (4.9, 9))
    audio = replace(audio, voices=(*audio.voices, Voice(tune, "music", 0, audio.length, 0)), music=Music(asset="tune"))
    with job_of(studio) as job:
        mixer = await mixer_for(job, audio, names(audio))
        spans = pairwise([*range(0, audio.length, 4321), audio.length])
        assert b"".join(part for span in spans for part in mixer.play(*span)) == b"".join(mixer.play(0, audio.length))


async def test_planning_needs_no_samples_and_damaged_ones_are_never_heard(studio):
    audio = episode(track := await track_of(studio, CHORD, 20), (12, 15))
    whole = (await encoded(studio, audio)).read_bytes()
    [samples] = studio.cache.root.glob("samples/*")
    with samples.open("r+b") as file:
        file.seek(13 * SECOND * 4)
        file.write(bytes(40_000))
    shutil.rmtree(studio.cache.root / "sound")
    assert (await encoded(studio, audio)).read_bytes() == whole

    samples.unlink()
    await planned(studio, episode(track, (1, 5)))
    assert not samples.exists()


async def test_planning_a_longer_episode_takes_little_more_memory(studio):
    track, peaks = await track_of(studio, PEAKY, 30), []
    await planned(studio, episode(track, (0, 1)))
    for minutes in (10, 100):
        tracemalloc.start()
        await planned(studio, episode(track, *[(0, 30)] * (2 * minutes)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 4e6
