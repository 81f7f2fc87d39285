import asyncio
import tracemalloc

import numpy as np
import pytest

from studiobay_activities.media.cleaning import spectra
from studiobay_activities.media.cleaning.stretches import write
from studiobay_activities.media.sliding import averaged
from tests.support import rooms
from tests.support.rooms import RATE


def room(seconds):
    return np.resize(rooms.pink(5 * RATE, -20) + rooms.hum(5 * RATE, -20), seconds * RATE)


@pytest.mark.parametrize("length", [0, 1, 511, 2049, 17 * RATE + 1])
async def test_spectra_that_are_not_changed_give_the_same_bytes(clean, length):
    file = clean.file(np.random.default_rng(1).uniform(-1, 1, (length, 2)))
    await write(spectra.resynthesised(file, lambda *it: spectra.spectra_of(file, *it)), again := clean.job.scratch())
    assert again.read_bytes() == file.read_bytes()


@pytest.mark.parametrize("length", [0, 1, 241, 3001, RATE + 1])
async def test_the_shortest_sound_keeps_its_length_and_silence_its_silence(clean, length):
    assert len(await clean(rooms.music(2 * RATE, 0)[:length])) == length
    assert not (await clean(np.zeros(length))).any()


async def test_the_same_samples_give_the_same_bytes(clean):
    sound = room(20) + rooms.during(rooms.music(20 * RATE, 0), 0.2, 0.6)
    first, second = [await clean.cleaned(clean.file(sound)) for _ in range(2)]
    assert first != second and first.read_bytes() == second.read_bytes()


async def test_memory_does_not_grow_with_the_samples(clean):
    peaks = []
    for file in clean.file(room(32)), clean.file(room(96)):
        tracemalloc.start()
        await clean.cleaned(file)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < file.stat().st_size / 3


async def test_a_cancellation_ends_the_work_after_one_stretch(clean):
    loop, made = asyncio.get_running_loop(), []

    def stretches():
        for number in range(100):
            made.append(number)
            loop.call_soon_threadsafe(writing.cancel)
            yield np.zeros((2, 10), np.float32)

    writing = asyncio.ensure_future(write(stretches(), clean.job.scratch()))
    with pytest.raises(asyncio.CancelledError):
        await writing
    assert made == [0]


@pytest.mark.parametrize("reach", [0, 1, 2, 6, 56])
def test_an_average_is_centred(reach):
    values = np.random.default_rng(1).random(200, np.float32)
    expected = np.convolve(np.pad(values, reach, mode="edge"), np.ones(2 * reach + 1), "valid") / (2 * reach + 1)
    assert averaged(values, reach) == pytest.approx(expected, rel=1e-5)
