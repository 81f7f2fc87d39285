"""What `clean_audio` does to real speech with noise added, beside ffmpeg's own filters.

python -m benchmarks.cleaning [WHISPER_SIZE]

Ours is measured in the render. Words are those that `transcribe` gives, so it needs `make install-speech`. The
reference is model-labelled: it is what the same Whisper hears in the speech with no noise added.
"""

import asyncio
import re
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from studiobay.video.sound import Cleaning
from studiobay_activities.media.cleaning.steps import denoised, levelled
from studiobay_activities.media.job import media_job
from studiobay_activities.media.reading.pcm import RAW
from tests.support import footage, rooms
from tests.support.conversations import NOISY, conversation, delay, recorded
from tests.support.rooms import RATE
from tests.support.speech import SpeechStudio
from tests.support.speech_models import converted_whisper
from tests.support.studio import Studio

PEER = "highpass=f=70,afftdn=nr=30:nf=-30,dynaudnorm=f=100:g=7:m=30:t=0.01"
"""The best of nine settings that were tried on these scenes, some with `speechnorm`."""
LEAST_REDUCTION, MOST_GAP = 10, 3
APART = "guest at -20 dB, pink noise at -35"
"""This scene is run again with a recording for each turn."""
MINUTES = (10, 120)


async def ours(folder, files):
    studio = Studio(folder)
    await studio.bring(*files)
    await studio.assemble(style="podcast")
    await studio.clean_audio()
    return footage.samples(await studio.watch())


def peer(files):
    return np.concatenate(
        [np.frombuffer(footage.ffmpeg("-i", it, "-af", PEER, "-f", "f32le", "-"), "<f4") for it in files]
    )


async def words_in(sound, whisper):
    with tempfile.TemporaryDirectory() as folder:
        studio = SpeechStudio(Path(folder), whisper=whisper)
        await studio.bring(rooms.saved(Path(folder, "heard.wav"), sound))
        await studio.transcribe(language="en")
        return re.findall(r"[\w']+", " ".join(word.text for word in studio.words("heard")).lower())


def misheard(words, reference):
    """Those changed, added or left out."""
    row = list(range(len(reference) + 1))
    for count, word in enumerate(words, 1):
        above, row = row, [count]
        for index, said in enumerate(reference):
            row.append(min(above[index] + (word != said), above[index + 1] + 1, row[-1] + 1))
    return row[-1]


async def scenes(whisper):
    reference, missed = await words_in(conversation().speech, whisper), False
    print(f"Ours / the peer's. The reference has {len(reference)} words.\n")
    print("| Scene | Less noise, in the worst pause | Turns apart | Delay, samples | Misheard before | After |")
    print("|---" * 6 + "|")
    for name, apart in [*((name, False) for name in NOISY), (APART, True)]:
        talk, sound = recorded(name)
        # On the frame grid, so that the episode is as long as the sound.
        cuts = [turn.start // (RATE // 30) * (RATE // 30) for turn in talk.turns[1:]] if apart else []
        with tempfile.TemporaryDirectory() as folder:
            files = [rooms.saved(Path(folder, f"{n}.wav"), part) for n, part in enumerate(np.split(sound, cuts))]
            results = await ours(Path(folder), files), peer(files)
        delays = [delay(it, talk.speech) for it in results]
        results = [np.roll(it, -late) for it, late in zip(results, delays, strict=True)]
        less, gaps = [(talk.noise(sound) - talk.noise(it)).min() for it in results], [*map(talk.gap, results)]
        before, *after = [misheard(await words_in(it, whisper), reference) for it in (sound, *results)]
        missed |= less[0] < LEAST_REDUCTION or gaps[0] > MOST_GAP or delays[0] != 0 or after[0] > before
        print(
            f"| {name}{', a recording for each turn' * apart} | {less[0]:.0f} / {less[1]:.0f} dB"
            f" | {gaps[0]:.1f} / {gaps[1]:.1f} dB | {delays[0]} / {delays[1]} | {before} | {after[0]} / {after[1]} |",
            flush=True,
        )
    return missed


async def cost(minutes):
    """From samples to samples, in stereo whose channels differ, with every kind of noise."""
    sound = recorded("guest at -20 dB, hiss, hum and rumble")[1]
    stereo = np.rint(np.stack([sound, sound * 0.8], axis=1) * 32767).astype("<i2").tobytes()
    with tempfile.TemporaryDirectory() as folder:
        studio = Studio(Path(folder))
        with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
            with (file := job.scratch(".pcm")).open("wb") as long:
                long.writelines([stereo] * round(minutes * 60 * RATE / len(sound)))
            tracemalloc.start()
            began = time.perf_counter()
            await levelled(job, await denoised(job, file, Cleaning()))
            between, peak = time.perf_counter(), tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            footage.ffmpeg(*RAW, "-i", file, "-af", PEER, *RAW, job.scratch())
            own, other = between - began, time.perf_counter() - between
    print(f"| {minutes} | {own:.1f} s | {other:.1f} s | {own / other:.2f} | {peak / 1e6:.0f} MB |", flush=True)


def main():
    missed = asyncio.run(scenes(converted_whisper(sys.argv[1] if sys.argv[1:] else "small")))
    print(f"\nTarget: {LEAST_REDUCTION} dB less noise, turns within {MOST_GAP} dB, no delay, no more misheard words.\n")
    print("| Minutes | Ours | Peer | Ratio | Most that ours allocates |\n|---|---|---|---|---|")
    for minutes in MINUTES:
        asyncio.run(cost(minutes))
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
