"""Syncing three recordings of an hour against decoding their sound, and two-member layouts against one ffmpeg command.

pip install -r benchmarks/requirements.txt
python -m benchmarks.takes --footage talk.mp4

The tools are called in one process, with an empty cache but for what `ingest` leaves. The hour's speech is synthetic,
since a looped recording has no one right offset. The footage is a 720p video with speech.
"""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.render_memory import peak_mb
from benchmarks.render_rig import CRF, ENCODED, FFMPEG, SPEED, run, timed
from tests.support.interviews import Recorder, in_turn, saved, voices
from tests.support.studio import Studio

HOUR = 3600
RECORDERS = {
    "camera.mp4": (Recorder(start=190.25, end=190.25 + HOUR, noise=-25), ("-ar", 48_000, "-ac", 2, "-b:a", "192k")),
    "room.mp3": (Recorder(start=65.4, end=65.4 + HOUR, ppm=120, noise=0), ("-ar", 44_100, "-ac", 2, "-b:a", "192k")),
    "microphone.wav": (Recorder(end=HOUR, ppm=-60), ("-ar", 48_000, "-c:a", "pcm_s24le")),
}
LAYOUTS = {
    "picture_in_picture": "[1:v]scale=358:202[small];[0:v][small]overlay=892:488[v]",
    "side_by_side": "[0:v]scale=640:360[l];[1:v]scale=640:360[r];[l][r]hstack,pad=1280:720:0:180[v]",
}
LATER = 3
ROUNDS = 3
CORES = len(os.sched_getaffinity(0))


def in_a_process(job, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def record(folder):
    talk = voices(HOUR + 200, *in_turn(HOUR + 200))
    for name, (recorder, options) in RECORDERS.items():
        plain = saved(folder / "plain.wav", recorder.record(talk))
        picture = ("-f", "lavfi", "-i", f"color=s=320x180:r=2:d={HOUR}", "-aac_coder", "fast") * name.endswith(".mp4")
        run(*FFMPEG, "-i", plain, *picture, *options, folder / name)


def synced(files):
    async def sync(studio):
        await studio.bring(*files)
        began = time.perf_counter()
        done = await studio.sync(assets=[file.stem for file in files])
        return time.perf_counter() - began, done.result

    with tempfile.TemporaryDirectory() as home:
        return asyncio.run(sync(Studio(Path(home), cores=CORES)))


def decode(files, at_once):
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(lambda file: run(*FFMPEG, "-i", file, "-vn", "-f", "null", "-"), files))


def worst_error(result):
    """Seconds, at any member's first or last sample."""
    errors = []
    for name, (recorder, _) in RECORDERS.items():
        offset, pace = result["offsets"][Path(name).stem], 1 + result["drift_ppm"][Path(name).stem] / 1e6
        errors += [offset - recorder.start, offset + HOUR * (1 + recorder.ppm / 1e6) / pace - recorder.end]
    return max(map(abs, errors))


def syncing(folder):
    files = [folder / name for name in RECORDERS]
    if not all(file.exists() for file in files):
        in_a_process(record, folder)
    rounds = [(in_a_process(synced, files), timed(decode, files, 1), timed(decode, files, 3)) for _ in range(ROUNDS)]
    ours, singly, at_once = (
        statistics.median(seconds for seconds, _ in column) for column in zip(*rounds, strict=True)
    )
    memory, error = peak_mb(in_a_process, synced, files), worst_error(rounds[0][0][1])
    print(f"| Sync, against decoding one after another | {ours:.1f} s | {singly:.1f} s | {ours / singly:.2f} | 1.5 |")
    print(f"| Sync, against decoding all at once | {ours:.1f} s | {at_once:.1f} s | {ours / at_once:.2f} | |")
    print(f"| Peak memory, with ffmpeg | {memory:.0f} MB | | | 500 MB |")
    print(f"| Worst error, at either end | {error * 1000:.1f} ms | | | 10 ms |", flush=True)
    return ours <= 1.5 * singly and memory < 500 and error <= 0.01


def rendered(*arguments):
    return asyncio.run(_rendered(*arguments))


async def _rendered(home, screen, camera, layout, seconds):
    studio = Studio(home, cores=CORES)
    await studio.bring(screen, camera)
    await studio.sync(assets=["screen", "presenter"], offsets={"screen": 0, "presenter": LATER}, sound=["screen"])
    await studio.place_clip(asset="take", start=LATER, end=LATER + seconds)
    await studio.set_layout(layout=layout, members=["screen", "presenter"])
    began = time.perf_counter()
    await studio.render(preset="720p", **ENCODED)
    return time.perf_counter() - began


def one_command(screen, camera, graph, seconds, to):
    inputs = ["-ss", LATER, "-i", screen, "-i", camera, "-filter_complex", graph, "-map", "[v]", "-map", "0:a"]
    sound = ["-c:a", "aac", "-aac_coder", "fast", "-b:a", "128k"]
    picture = ["-c:v", "libx264", "-preset", SPEED, "-crf", CRF]
    run(*FFMPEG, *inputs, "-t", seconds, *picture, *sound, "-movflags", "+faststart", to)


def laying_out(folder, footage, seconds):
    screen, camera, ratios = folder / "screen.mp4", folder / "presenter.mp4", []
    run(*FFMPEG, "-stream_loop", -1, "-i", footage, "-t", seconds + 2 * LATER, "-c", "copy", screen)
    run(*FFMPEG, "-ss", LATER, "-i", screen, "-vf", "hflip", "-preset", SPEED, "-c:a", "copy", camera)
    for layout, graph in LAYOUTS.items():
        times = []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as home:
                ours = in_a_process(rendered, Path(home), screen, camera, layout, seconds)
                times.append((ours, timed(one_command, screen, camera, graph, seconds, Path(home) / "peer.mp4")[0]))
        ours, peer = map(statistics.median, zip(*times, strict=True))
        print(f"| A render of `{layout}` | {ours:.1f} s | {peer:.1f} s | {ours / peer:.2f} | 1 |", flush=True)
        ratios.append(ours / peer)
    return max(ratios) <= 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--footage", type=Path, help="without it, only syncing is measured")
    parser.add_argument("--seconds", type=int, default=120, help="of each layout")
    parser.add_argument("--keep", type=Path, help="a folder for the recordings, which take minutes to make")
    given = parser.parse_args()
    print("| Measure | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        met = [syncing(given.keep or Path(scratch))]
        met += [laying_out(Path(scratch), given.footage, given.seconds)] if given.footage else []
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
