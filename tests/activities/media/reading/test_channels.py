"""Sound is heard on both sides, in mono too, and unclipped. Good stereo is left as it is."""

import numpy as np
import pytest

from studiobay_activities.media.job import media_job
from studiobay_activities.media.reading.decode import samples, sound_choices, speech_wav
from studiobay_activities.media.reading.placing import write_placed
from tests.support import footage

RATE = 8000


def voice(seconds=10, seed=0):
    """Bursts of noise, with pauses."""
    count = seconds * RATE
    return np.random.default_rng(seed).uniform(-0.3, 0.3, count) * (np.arange(count) % RATE < 0.7 * RATE)


def placed(folder, left, right, times=None, zero=0):
    """`times` is the timestamp of each frame of 100 samples."""
    np.stack([left, right], axis=1).astype("<f4").tofile(decoded := folder / "decoded")
    times = range(0, len(left), 100) if times is None else times
    (frames := folder / "frames").write_text("".join(f"0, {time}, {time}, 100, 800, 0x0\n" for time in times))
    choices = write_placed(decoded, frames, RATE, zero, folder / "raw")
    return *(np.fromfile(folder / "raw", "<i2").reshape(-1, 2).T / 32768), " ".join(choices)


def alike(one, other, within=0.001):
    return np.abs(one - other).max() < within


HISS = np.random.default_rng(9).normal(0, 0.001, 10 * RATE)
SECOND_HALF = np.arange(10 * RATE) >= 4.8 * RATE


@pytest.mark.parametrize(
    "dead", [0 * HISS, HISS, voice() / 50, 0 * HISS + 0.009], ids=["silent", "hiss", "crosstalk", "offset"]
)
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_dead_channel_is_filled_from_the_live_one(tmp_path, dead, side):
    left, right, choices = placed(tmp_path, *((dead, voice()) if side == "left" else (voice(), dead)))
    assert alike(left, right) and alike(left, voice(), 0.01)
    assert f"its {side} channel is dead" in choices


@pytest.mark.parametrize("fault", [0, -1], ids=["dead", "inverted"])
@pytest.mark.parametrize(("seconds", "start", "end"), [(4, 1.8, 4), (2, 0.8, 2), (16, 5.8, 9.8)])
def test_mending_a_short_fault_leaves_the_rest_as_it_is(tmp_path, fault, seconds, start, end):
    wave, time = voice(seconds), np.arange(seconds * RATE) / RATE
    faulty = (time >= start) & (time < end)
    left, right, _ = placed(tmp_path, wave, wave * np.where(faulty, fault, 1))
    settled = time % 1 >= 0.1  # A change of mending takes a tenth of a second.
    assert alike(left[~faulty & settled], wave[~faulty & settled]) and alike(
        right[~faulty & settled], wave[~faulty & settled]
    )
    assert seconds == 2 or alike(right[settled], wave[settled])


def test_a_channel_that_dies_part_way_is_filled_from_there(tmp_path):
    left, right, _ = placed(tmp_path, voice(), voice(seed=1) * ~SECOND_HALF)
    assert alike(left, voice()) and alike(right, np.where(SECOND_HALF, voice(), voice(seed=1)))


@pytest.mark.parametrize(
    "right", [-voice(), -voice() / 2 + HISS, voice() * np.where(SECOND_HALF, -1, 1)], ids=["all", "weaker", "half"]
)
def test_a_side_of_the_wrong_polarity_is_inverted(tmp_path, right):
    left, mended, choices = placed(tmp_path, voice(), right)
    assert np.corrcoef(left, mended)[0, 1] > 0.99 and "inverted" in choices


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (voice(), voice(seed=1)),
        (voice(), voice() / 8),
        (voice() * SECOND_HALF, voice() * ~SECOND_HALF),
        (voice(), voice() * (np.arange(10 * RATE) // RATE != 5)),
        (voice() + voice(seed=1), voice() - 1.2 * voice(seed=1)),
        (0 * HISS, 0 * HISS),
    ],
    ids=["apart", "panned", "in turns", "a moment on one side", "wide", "silence"],
)
def test_good_stereo_is_left_as_it_is(tmp_path, left, right):
    *sides, choices = placed(tmp_path, left, right)
    assert alike(np.array(sides), np.array([left, right]), 1 / 32768) and not choices


@pytest.mark.parametrize("peak", [1.2, 4, 1000])
def test_sound_above_full_scale_is_turned_down_and_not_clipped(tmp_path, peak):
    sine = np.sin(np.arange(2 * RATE) * np.pi / 10)
    left, _, choices = placed(tmp_path, peak * sine, peak * sine)
    assert alike(left, sine) and ("above full scale" in choices) == (peak > 2)


def test_one_shout_or_a_damaged_sample_does_not_turn_down_the_rest(tmp_path):
    wave = voice()
    wave[RATE : RATE + 800] = 50 * np.sin(np.arange(800) * np.pi / 10)
    wave[[3 * RATE, 3 * RATE + 5, 4 * RATE]] = np.nan, np.inf, 1e30
    left, _, _ = placed(tmp_path, wave, wave)
    assert alike(left[RATE : RATE + 800], wave[RATE : RATE + 800] / 50)
    assert alike(left[5 * RATE :], wave[5 * RATE :]) and abs(left[2 * RATE :]).max() < 0.31


def test_samples_go_where_their_timestamps_say_but_jitter_moves_none(tmp_path):
    wave, times = voice(3), np.arange(0, 3 * RATE, 100)
    times[20:24] += RATE // 10
    times[80:] += RATE // 5
    times[84:] += RATE // 5
    times[200:] += 5 * RATE
    left, _, _ = placed(tmp_path, wave, wave, times, zero=0.1)
    gap = np.zeros(RATE // 5)
    pieces = (wave[800:8000], gap, wave[8000:8400], gap, wave[8400:20000], np.zeros(5 * RATE), wave[20000:])
    assert alike(left, np.concatenate(pieces))


async def heard(studio, file):
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        ref = await studio.media.add(file)
        stereo = np.fromfile(await samples(job, ref, "a"), "<i2").reshape(-1, 2).T / 32768
        mono = np.fromfile(await speech_wav(job, ref, "a"), "<i2", offset=44) / 32768
        return stereo, mono, " ".join(await sound_choices(job, ref, "a"))


@pytest.mark.parametrize(
    ("name", "layout", "options"),
    [
        ("left.wav", "stereo|c0=c0", ()),
        ("right.mp3", "stereo|c1=c0", ()),
        ("opposed.m4a", "stereo|c0=c0|c1=-1*c0", ()),
        ("subwoofer.wav", "5.1|LFE=c0", ()),
        ("rear.flac", "5.1|BR=c0", ()),
        ("third of three.wav", "2.1|c2=c0", ()),
        ("one side alone.mov", "FL|c0=c0", ("-c:a", "pcm_s16le")),
        ("centre and subwoofer.wav", "FC+LFE|c0=c0", ()),
        ("fourth of ten.mka", "10c|c3=c0", ("-c:a", "pcm_s16le")),
        ("fourth of six.mka", "5.1|c3=c0", ("-c:a", "pcm_s16le")),
    ],
    ids=lambda value: value if "." in value and "|" not in value else "",
)
async def test_a_voice_on_any_channel_is_heard_on_both_sides_and_by_the_recogniser(
    studio, tmp_path, name, layout, options
):
    if layout.startswith("10c"):
        file = footage.sound(tmp_path / name, 1, "|".join(["0", "0", "0", footage.TONE, *"000000"]), options)
    else:
        file = footage.sound(tmp_path / name, 1, options=("-af", f"pan={layout}", *options))
    (left, right), mono, _ = await heard(studio, file)
    assert alike(left, right, 0.005) and min(left.std(), mono.std()) > 0.02


async def test_a_render_says_what_was_mended_also_when_it_comes_from_the_cache(studio, tmp_path):
    options = ("-af", "pan=stereo|c0=c0", "-c:a", "pcm_f32le")
    await studio.bring(footage.sound(tmp_path / "a.wav", 1, "4*sin(2*PI*440*t)", options))
    await studio.assemble(style="podcast")
    sound = footage.samples(await studio.watch())[4800:-4800]
    assert abs(sound).max() / sound.std() == pytest.approx(2**0.5, abs=0.01)
    first = studio.rendered.summary
    await studio.watch()
    for summary in (first, studio.rendered.summary):
        assert "a: its right channel is dead" in summary and "a: it goes above full scale" in summary
