"""Loudness, cuts that do not click, and the mix."""

import numpy as np
import pytest

from tests.support import footage
from tests.support.recordings import recording

SPEECHLIKE = "sin(2*PI*220*t)*sin(2*PI*3*t)*(0.6+0.4*sin(2*PI*0.3*t))"


async def play(studio, tmp_path, expression, seconds=6, name="a"):
    await studio.bring(footage.sound(tmp_path / f"{name}.wav", seconds, expression))
    await studio.set_format(rate=5)
    await studio.place_clip(asset=name)


def level(heard, frequency, start, end):
    """Decibels of that tone between those seconds."""
    part = heard[round(start * 48000) : round(end * 48000)]
    return 20 * np.log10(abs(np.mean(part * np.exp(2j * np.pi * frequency * np.arange(len(part)) / 48000))) + 1e-9)


@pytest.mark.parametrize(
    "expression",
    [f"0.004*{SPEECHLIKE}", f"0.99*{SPEECHLIKE}", f"0.03*{SPEECHLIKE}+0.8*sin(2*PI*3000*t)*lt(mod(t,2),0.004)"],
    ids=["faint", "loud", "peaky"],
)
@pytest.mark.parametrize("audio", ["aac", "lossless"])
async def test_any_recording_comes_out_at_minus_14_lufs_without_clipping(studio, tmp_path, expression, audio):
    await play(studio, tmp_path, expression)
    loudness, peak = footage.loudness(await studio.watch(audio=audio))
    assert loudness == pytest.approx(-14, abs=0.5)
    assert peak <= (-1 if audio == "lossless" else 0)
    assert studio.rendered.result["loudness"] == pytest.approx(loudness, abs=0.3)


async def test_real_speech_comes_out_at_the_target_that_is_set(studio):
    await studio.bring(recording("new-commentary.mp3"))
    await studio.set_format(rate=5)
    await studio.assemble(style="podcast")
    await studio.mix_audio(loudness=-16)
    assert footage.loudness(await studio.watch(audio="aac"))[0] == pytest.approx(-16, abs=0.5)


async def test_cuts_in_mid_wave_do_not_click(studio, tmp_path):
    await studio.bring(footage.sound(tmp_path / "a.wav", 3, "0.3*cos(2*PI*97*t)"))
    for start in (0, 1.1, 0.3, 2.2):
        await studio.place_clip(asset="a", start=start, end=start + 0.5)
    heard = np.pad(footage.samples(await studio.watch()), 1)
    steepest_of_the_tone = np.abs(heard).max() * 2 * np.pi * 97 / 48000
    assert np.abs(np.diff(heard)).max() < 1.5 * steepest_of_the_tone


async def test_a_split_that_removes_nothing_cannot_be_heard(studio, tmp_path):
    await play(studio, tmp_path, footage.TONE, 2)
    whole = footage.samples(await studio.watch())
    await studio.split_clip(clip="a", at=1)
    assert np.array_equal(footage.samples(await studio.watch()), whole)


@pytest.mark.slow
async def test_music_loops_fades_and_ducks_under_speech(studio, tmp_path):
    await play(studio, tmp_path, footage.bursts([(4, 6)]), 14)
    await studio.bring(footage.sound(tmp_path / "tune.wav", 3, "0.9*sin(2*PI*700*t)"))
    await studio.mix_audio(music="tune")
    render = await studio.watch()
    heard = footage.samples(render)
    alone = level(heard, 700, 1.5, 2.5)
    assert alone - level(heard, 440, 4.5, 5.5) == pytest.approx(-8, abs=1.5)
    assert level(heard, 700, 4.5, 5.5) - alone == pytest.approx(-12, abs=0.5)
    assert level(heard, 700, 10, 11) == pytest.approx(alone, abs=0.5)
    assert max(level(heard, 700, 0, 0.1), level(heard, 700, 13.9, 14)) < alone - 15
    assert footage.loudness(render)[0] == pytest.approx(-14, abs=0.5)

    await studio.mix_audio(loop=False)
    assert not footage.samples(await studio.watch())[7 * 48000 :].any()
    await studio.remove_music()
    assert not footage.samples(await studio.watch())[: 3 * 48000].any()


async def test_a_clip_has_its_own_gain_and_can_be_muted(studio, tmp_path):
    await play(studio, tmp_path, footage.TONE)
    await studio.split_clip(clip="a", at=2, id="b")
    await studio.split_clip(clip="b", at=4, id="c")
    await studio.mix_audio(clip="b", gain_db=-6)
    await studio.mix_audio(clip="c", mute=True)
    heard = footage.samples(await studio.watch())
    assert level(heard, 440, 2.5, 3.5) - level(heard, 440, 0.5, 1.5) == pytest.approx(-6, abs=0.1)
    assert not heard[4 * 48000 :].any()


@pytest.mark.parametrize("sound", [None, "0"], ids=["no track", "silent track"])
@pytest.mark.parametrize("audio", ["aac", "lossless"])
async def test_footage_with_nothing_to_hear_gets_a_silent_track(studio, tmp_path, sound, audio):
    await studio.bring(footage.video(tmp_path / "a.mp4", 1, sound=sound))
    await studio.assemble()
    render = await studio.watch(audio=audio)
    assert footage.streams(render)["audio"]["duration"] == "1.000000"
    assert not footage.samples(render).any()
    assert studio.rendered.result["loudness"] is None
