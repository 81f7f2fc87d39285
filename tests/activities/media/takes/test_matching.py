import numpy as np
import pytest

from studiobay_activities.media.job import media_job
from studiobay_activities.media.takes.matching import Doubt, match
from studiobay_activities.media.takes.sketch import sketch
from tests.support import footage
from tests.support.interviews import RATE, Recorder, in_turn, saved, spoken_in, voices

TALK = voices(200, *in_turn(200))
OTHER_TALK = voices(200, *in_turn(200), seed=1)


@pytest.fixture
def matched(studio, tmp_path):
    async def of(*sounds):
        files = [it if hasattr(it, "suffix") else saved(tmp_path / f"{n}.wav", it) for n, it in enumerate(sounds)]
        with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
            return match(*[await sketch(job, await studio.media.add(file), file.name) for file in files])

    return of


def error_of(line, one, other, time):
    """Seconds by which it misplaces that moment of `one`."""
    return abs(time + line.lag_at(time) - (one.start + time - other.start) * (1 + other.ppm / 1e6))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (Recorder(), Recorder(start=130.123)),
        (Recorder((0, None), start=125.5), Recorder(noise=5, echo=2, ppm=80)),
        (Recorder((0, -18), delays=(0, 0.004)), Recorder((-18, 0), start=12, delays=(0.004, 0), ppm=-50)),
        (Recorder(), Recorder(start=20, ppm=1000, noise=-10)),
        (Recorder(end=100), Recorder(start=96, noise=-15)),
        (Recorder((-40, -40), noise=-70), Recorder(start=3.001, end=9)),
    ],
    ids=["minutes apart", "noise louder than speech", "leaks", "pulled down", "4 s in common", "faint and short"],
)
async def test_recordings_of_one_talk_line_up_at_both_ends(matched, one, other):
    line = await matched(one.record(TALK), other.record(TALK))
    assert max(error_of(line, one, other, time) for time in (0, (one.end or 200) - one.start)) < 0.003


@pytest.mark.parametrize("noise", [-20, 0])
async def test_real_speech_lines_up_with_a_noisy_room(matched, noise):
    speech, room = spoken_in("example.mp4")[None], Recorder((0,), start=3.3, noise=noise, echo=1.5, ppm=100)
    line = await matched(Recorder((0,)).record(speech), room.record(speech))
    assert error_of(line, Recorder(), room, 17) < 0.002


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp3", ("-ar", 44_100)),
        ("a.opus", ()),
        ("a.flac", ("-ar", 96_000, "-ac", 6)),
        ("opposed.wav", ("-af", "pan=stereo|c0=c0|c1=-1*c0")),
        ("right.wav", ("-af", "pan=stereo|c1=c0")),
        ("tracks.mkv", ("-filter_complex", "asplit[a][b];[a]volume=0", "-map", "[b]", "-c:a", "flac")),
        ("gap.mkv", ("-af", "aselect='not(between(t,4,6))'", "-c:a", "flac")),
    ],
)
async def test_any_rate_codec_and_fault_keeps_the_clock_that_a_render_has(matched, tmp_path, name, options):
    one, other = Recorder(end=40), Recorder(start=7.25, end=40)
    file = footage.converted(saved(tmp_path / "plain.wav", other.record(TALK)), tmp_path / name, *options)
    assert error_of(await matched(one.record(TALK), file), one, other, 30) < 0.002


async def test_sound_that_is_not_speech_lines_up_too(matched):
    random, times = np.random.default_rng(1), np.arange(60 * RATE) / RATE
    beeps = np.repeat(random.random(300) < 0.3, RATE // 5) * 0.2 * np.sin(2 * np.pi * 1000 * times)
    for sound in beeps, 0.1 * random.standard_normal(len(times)):
        other = Recorder((0,), start=7.313, noise=-20)
        assert error_of(await matched(sound, other.record(sound[None])), Recorder(), other, 30) < 0.003


async def test_recordings_with_nothing_in_common_do_not_match(matched):
    jingle = np.concatenate([TALK[:, : 10 * RATE], OTHER_TALK[:, 10 * RATE :]], axis=1)
    host = Recorder((0, None)).record(TALK)
    for other in Recorder((None, 0)).record(TALK), Recorder().record(OTHER_TALK), host * 0:
        assert await matched(host, other) is None
    found = await matched(host, Recorder().record(jingle))
    assert found is None or isinstance(found, Doubt)


async def test_one_real_voice_saying_other_words_does_not_match(matched):
    speech = spoken_in("example.mp4")
    assert await matched(speech[: 8 * RATE], speech[8 * RATE :]) is None
    assert await matched(speech, speech[::-1]) is None


@pytest.mark.parametrize(("at", "lost"), [(120, 0.05), (120, 0.5), (120, 20), (8, 3), (8, 60), (184, 0.05), (184, 3)])
async def test_a_recorder_that_was_paused_has_no_one_offset(matched, at, lost):
    whole = Recorder().record(TALK)
    paused = np.delete(Recorder(start=5).record(TALK), slice(at * RATE, round((at + lost) * RATE)))
    for found in await matched(whole, paused), await matched(paused, whole):
        assert "slip apart" in found.reason


async def test_a_walk_in_a_short_clip_is_not_drift(matched):
    assert (await matched(Recorder().record(TALK), Recorder(start=50, end=70, ppm=300).record(TALK))).drift == 0


async def test_sound_that_repeats_is_not_guessed_at(matched):
    loop = np.tile(TALK[:, : 24 * RATE], 5)
    assert "more than one offset" in (await matched(Recorder().record(loop), Recorder(start=7).record(loop))).reason
    tone = 0.2 * np.sin(2 * np.pi * 440 * np.arange(20 * RATE) / RATE)
    found = await matched(tone, tone[RATE:])
    assert found is None or isinstance(found, Doubt)
