"""A recording with several sound tracks: each sound in them is heard, and heard once."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay_activities.media.job import media_job
from studiobay_activities.media.reading.correlation import RATE
from studiobay_activities.media.reading.decode import samples, speech_wav
from studiobay_activities.media.reading.tracks import add_up, distinct
from tests.support import footage
from tests.support.recordings import REPOSITORY, recording

SECOND = 48000
TIME = np.arange(5 * SECOND) / SECOND


def voice(pitch, start, end):
    """Harmonics that glide and swell."""
    phase = 2 * np.pi * pitch * (TIME + 0.03 * np.sin(pitch / 40 * TIME))
    swell = (1.2 + np.sin(pitch / 11 * TIME)) * ((start <= TIME) & (end > TIME))
    return 0.04 * swell * sum(np.sin(number * phase) / number for number in range(1, 12))


HOST, GUEST = voice(120, 0, 2), voice(205, 3, 5)
GAME = 0.02 * np.random.default_rng(1).standard_normal(len(TIME))
GAME = np.convolve(GAME, np.hanning(15), "same") / 3
NOTHING = np.zeros(len(TIME))
SURROUND = [GAME, GAME, HOST, NOTHING, GUEST, GUEST]


def stereo(wave):
    return [wave, wave]


def recorded(folder, *tracks, starts=(), suffix=".mp4", codec="aac"):
    """Each track is a wave, for stereo, or a list of channels. They are coded apart, at different rates."""
    inputs, outputs = [], []
    for number, track in enumerate(tracks):
        channels, start = track if isinstance(track, list) else stereo(track), dict(starts).get(number, 0)
        np.stack(channels, axis=1)[round(start * SECOND) :].astype("<f4").tofile(raw := folder / f"{number}.raw")
        inputs += ["-f", "f32le", "-ar", SECOND, "-ac", len(channels), "-i", raw]
        outputs += ["-map", number, f"-filter:a:{number}", f"asetpts=PTS+{start}/TB"]
        outputs += [f"-b:a:{number}", f"{len(channels) * (64 - 8 * (number % 3))}k"]
    footage.ffmpeg(*inputs, *outputs, "-c:a", codec, "-aac_coder", "fast", file := folder / f"a{suffix}")
    return file


async def decoded(studio, file, track=None):
    await studio.bring(file)
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        raw = await samples(job, studio.project.get(Asset, file.stem).media, file.stem, track)
        return np.fromfile(raw, "<i2").reshape(-1, 2).mean(axis=1) / 32768


def gains(heard, *sounds):
    """Each is looked for within a codec's delay of its place."""
    size = 2 * len(sounds[0])
    matches = (np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(sound, size).conj()) for sound in sounds)
    return [np.roll(match, 2400)[:4800].max() / (sound @ sound) for match, sound in zip(matches, sounds, strict=True)]


CASES = {
    "a track each": ([HOST, GUEST, GAME], [1, 1, 1]),
    "the mix first": ([HOST + GUEST, HOST, GUEST], [1, 1, 0]),
    "the mix last": ([GUEST, HOST, HOST + GUEST], [1, 1, 0]),
    "a mix with its own balance": ([HOST, 0.4 * HOST + 0.7 * GUEST, GUEST], [0.4, 0.7, 0]),
    "a faint mix": ([0.1 * (HOST + GUEST), HOST, GUEST], [1, 1, 0]),
    "a mix and one part of it": ([GAME, 0.5 * (HOST + GAME)], [0.5, 0, 0.5]),
    "a mix of some": ([HOST + GAME, HOST, GUEST, GAME], [1, 1, 1]),
    "two mixes and their parts": ([HOST + GAME, GUEST + GAME, HOST, GUEST, GAME], [1, 1, 1]),
    "two mixes that cannot be parted": ([HOST + GAME, GUEST + GAME], [1, 1, 2]),
    "copies": ([HOST] * 4, [1, 0, 0]),
    "copies at other gains": ([0.5 * HOST, HOST, -0.3 * HOST], [1, 0, 0]),
    "a copy that a codec has delayed": ([HOST + GUEST, np.roll(HOST, 2112), np.roll(GUEST, -1024)], [1, 1, 0]),
    "mono beside stereo": ([[1.4 * (HOST + GUEST)], [2 * HOST, 2 * GUEST]], [1, 1, 0]),
    "surround beside its downmix": ([SURROUND, GAME + 0.7 * (HOST + GUEST)], [0.7, 0.7, 1]),
    "silent tracks": ([NOTHING, GUEST, NOTHING], [0, 1, 0]),
    "only silent tracks": ([NOTHING, NOTHING], [0, 0, 0]),
    "microphones that hear each other": ([HOST + 0.3 * GUEST, GUEST + 0.3 * HOST], [1.3, 1.3, 0]),
    "a guest who leaks into the host's microphone": ([HOST + 0.1 * GUEST, GUEST], [1, 1.1, 0]),
}


@pytest.mark.parametrize(("tracks", "wanted"), CASES.values(), ids=CASES)
async def test_each_sound_is_heard_once(studio, tmp_path, tracks, wanted):
    heard = await decoded(studio, recorded(tmp_path, *tracks))
    assert gains(heard, HOST, GUEST, GAME) == pytest.approx(wanted, abs=0.15)


@pytest.mark.parametrize(
    ("tracks", "starts"),
    [([HOST, GUEST], {1: 2.5}), ([HOST + GUEST, GUEST], {1: 2.5}), ([HOST + GUEST, HOST, GUEST], {0: 1})],
    ids=["the guest", "a part", "the mix"],
)
async def test_a_track_that_starts_late_keeps_its_place(studio, tmp_path, tracks, starts):
    heard = await decoded(studio, recorded(tmp_path, *tracks, starts=starts, suffix=".mkv"))
    assert gains(heard, HOST, GUEST) == pytest.approx([1, 1], abs=0.15)


async def test_real_voices_that_overlap_are_told_from_their_mix(studio, tmp_path):
    host, guest = (
        np.resize(footage.samples(recording(name)), 9 * SECOND) / 2 for name in ("example.mp4", "new-commentary.mp3")
    )
    heard = await decoded(studio, recorded(tmp_path, guest, host + guest))
    assert gains(heard, host, guest) == pytest.approx([1, 1], abs=0.1)


async def test_loud_tracks_are_turned_down_together_and_do_not_clip(studio, tmp_path):
    low, high = (0.9 * np.sin(2 * np.pi * pitch * TIME) for pitch in (300, 470))
    heard = (await decoded(studio, recorded(tmp_path, low, high, suffix=".mov", codec="alac")))[: len(TIME)]
    of_low, of_high = gains(heard, low, high)
    assert 0.4 < of_low == pytest.approx(of_high, abs=0.01)
    assert (heard - of_low * low - of_high * high)[SECOND:-SECOND].std() < 0.01


async def test_a_track_that_ffmpeg_has_no_decoder_for_is_left_out_unless_it_is_picked(studio, tmp_path):
    both = ("-i", recorded(tmp_path, HOST, GUEST), "-map", 0, "-c:a:0", "copy", "-c:a:1", "alac")
    footage.ffmpeg(*both, phone := tmp_path / "phone.mov")
    phone.write_bytes(phone.read_bytes().replace(b"alac", b"apac"))
    assert gains(await decoded(studio, phone), HOST) == pytest.approx([1], abs=0.1)
    with pytest.raises(Refusal, match="phone cannot be read"):
        await decoded(studio, phone, 2)


async def test_the_guest_is_rendered_kept_by_the_silence_cut_and_given_to_the_recogniser(studio, tmp_path):
    await studio.bring(recorded(tmp_path, HOST, GUEST))
    await studio.set_format(rate=5)
    await studio.assemble(style="podcast")

    async def speakers(**settings):
        heard = footage.samples(await studio.watch(**settings))
        return [gain > 0.5 for gain in gains(heard, HOST, GUEST)]

    assert await speakers() == await speakers(audio="aac") == [True, True]
    await studio.mix_audio(track=2)
    assert await speakers() == [False, True]
    assert (await studio.mix_audio(track="All")).summary == "mixed the sound: every clip on all tracks"
    assert await speakers() == [True, True]
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        wav = await speech_wav(job, studio.project.get(Asset, "a").media, "a")
        assert gains(footage.samples(wav), HOST, GUEST) == pytest.approx([1, 1], abs=0.1)
    await studio.silence_cut()
    assert np.array([cut[1:] for cut in studio.cuts]) == pytest.approx(np.array([(0, 2.2), (2.8, 5)]), abs=0.05)


def test_comparing_and_mixing_take_no_more_memory_for_a_longer_recording(tmp_path):
    def peak(seconds):
        one, other = np.random.default_rng(0).integers(-9000, 9000, (2, 2 * seconds * RATE), np.int16)
        files = [tmp_path / name for name in ("part.pcm", "mix.pcm")]
        one.tofile(files[0])
        (one + other).tofile(files[1])
        tracemalloc.start()
        try:
            assert distinct(files) == [1]
            add_up(files, tmp_path / "sum")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(160) < 1.1 * peak(40)


@pytest.mark.skipif(sys.platform != "linux", reason="Others count memory in other units.")
def test_the_silence_before_a_late_track_is_not_held_in_memory(tmp_path):
    recorded(tmp_path, HOST, GUEST)
    late = ("-itsoffset", 600, "-i", tmp_path / "a.mp4", "-map", "0:0", "-map", "1:1", "-c", "copy")
    footage.ffmpeg("-i", tmp_path / "a.mp4", *late, tmp_path / "late.mkv")
    decode = """
import asyncio, pathlib, resource, sys
from studiobay_activities.media.reading.decode import samples
from studiobay_activities.media.job import media_job
from tests.support.studio import Studio

async def main(folder):
    studio = Studio(folder)
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        raw = await samples(job, await studio.media.add(folder / "late.mkv"), "late", 2)
        print(raw.stat().st_size // 192000, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)

asyncio.run(main(pathlib.Path(sys.argv[1])))
"""
    printed = subprocess.check_output([sys.executable, "-c", decode, tmp_path], cwd=REPOSITORY)
    seconds, megabytes = map(int, printed.split())
    assert (seconds, megabytes < 250) == (605, True), megabytes
