"""Whole `studiobay` commands against a running `dev`, beside one ffmpeg command and MoviePy making the same episode.

pip install -r benchmarks/requirements.txt
python -m benchmarks.render --footage talk.mp4 --chart docs/images/render.svg
"""

import argparse
import os
import re
import shutil
import statistics
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks.render_chart import chart
from benchmarks.render_rig import CRF, FFMPEG, RENDER, SPEED, dev, one_command, placed, probe, run, step, timed

CLIPS = 12
GAP = 7
"""Seconds of the source that are left out before each clip."""

TRIMS = {"aac": (1, 5, 9), "lossless": (0, 2, 4, 7, 10)}
"""The clips that are trimmed, one command each. Early ones move more of the sound, and so cost more."""

COMPARED = (0, 6, 11)
"""The clips whose SSIM is measured."""

ONE_COMMAND = "One ffmpeg command"
FIRST, AAC, LOSSLESS = "First render, with ingest", "After a trim, AAC", "After a trim, lossless sound"
UNDO, METADATA = "After an undo", "After a change of metadata"
TARGETS = {FIRST: 1, AAC: 8, LOSSLESS: 25}
LARGEST_SIZE, LARGEST_SSIM_LOSS = 1.1, 0.005


def source_of(footage, seconds, folder):
    """720p at 30 frames a second, repeated until it is long enough."""
    encoded = ("-c:v", "libx264", "-preset", "veryfast", "-crf", 18, "-pix_fmt", "yuv420p", "-g", 60, "-c:a", "aac")
    if footage is None:
        voice = "anoisesrc=c=pink:r=48000:seed=1,tremolo=f=3:d=0.9,volume='lt(mod(t,5),4)':eval=frame"
        made = ("-f", "lavfi", "-i", "testsrc2=s=1280x720:r=30", "-f", "lavfi", "-i", voice, "-ac", 2, "-t", 32)
        run(*FFMPEG, *made, *encoded, footage := folder / "generated.mp4")
    if not {"video", "audio"} <= (streams := probe(footage)).keys():
        sys.exit(f"{footage} needs both picture and sound.")
    if [streams["video"][trait] for trait in ("width", "height", "avg_frame_rate")] != [1280, 720, "30/1"]:
        fitted = "fps=30,scale=1280:720:force_original_aspect_ratio=increase,crop=1280:720,setsar=1"
        run(*FFMPEG, "-i", footage, "-t", seconds, "-vf", fitted, *encoded, footage := folder / "fitted.mp4")
    # Looped by itself, the picture keeps an even pace where the sound is a little longer or shorter.
    looped = ("-stream_loop", -1, "-an", "-i", footage, "-stream_loop", -1, "-vn", "-i", footage)
    run(*FFMPEG, *looped, "-map", "0:v:0", "-map", "1:a:0", "-t", seconds, "-c", "copy", folder / "source.mp4")
    return folder / "source.mp4"


def studiobay(folder, source, cuts):
    """The times of each case, how many files its renders encoded, and the first render."""
    times, encoded = {case: [] for case in (FIRST, AAC, LOSSLESS, UNDO, METADATA)}, {}

    def measure(case, *steps, audio):
        before = encoded_files()
        seconds, status = timed(home.run, *steps, step("render", **RENDER, audio=audio))
        times[case].append(seconds)
        encoded[case] = len(encoded_files() - before)
        report(case, seconds)
        return status

    def encoded_files():
        files = (file for kind in ("chunks", "sound") for file in home.folder.glob(f"cache/{kind}/*"))
        return {(file, file.stat().st_ino) for file in files}

    with dev(folder / "home") as home:
        first = measure(FIRST, step("ingest", src=str(source)), *placed(cuts), audio="aac")
        for case, audio in ((AAC, "aac"), (LOSSLESS, "lossless")):
            for number in TRIMS[audio]:
                start, end = cuts[number]
                trim = step("trim_clip", clip=f"clip{number}", end=end - (end - start) * (number + 1) / 31)
                last = measure(case, trim, audio=audio)
        home.command("undo", "episode", "--run", last["run"])
        measure(UNDO, audio="lossless")
        measure(METADATA, step("chapters", chapters=["0:00 Welcome"]), audio="lossless")
    return times, encoded, Path(first["render"]["path"])


def moviepy(source, cuts, to):
    """It has no loudness filter, so it does less than the others."""
    os.environ["FFMPEG_BINARY"] = shutil.which("ffmpeg")
    from moviepy import VideoFileClip, concatenate_videoclips

    with VideoFileClip(str(source), audio_fps=48000) as whole:
        episode = concatenate_videoclips([whole.subclipped(*cut) for cut in cuts])
        sound = {"audio_codec": "aac", "audio_bitrate": "128k", "audio_fps": 48000, "temp_audiofile_path": to.parent}
        episode.write_videofile(str(to), preset=SPEED, ffmpeg_params=["-crf", str(CRF)], logger=None, **sound)


def ssim(episode, source, cuts):
    scores = []
    for number in COMPARED:
        (start, end), log = cuts[number], source.with_name("ssim.log")
        inputs = ("-ss", number * (end - start), "-i", episode, "-ss", start, "-i", source)
        paired = "[0:v]settb=1/30,setpts=N[a];[1:v]settb=1/30,setpts=N[b];[a][b]ssim=stats_file=ssim.log"
        run(*FFMPEG, *inputs, "-an", "-lavfi", paired, "-t", end - start - 0.5, "-f", "null", "-", cwd=log.parent)
        scores += map(float, re.findall(r"All:(\S+)", log.read_text()))
    return statistics.mean(scores)


def report(case, seconds):
    print(f"{case}: {seconds:.2f} s", file=sys.stderr, flush=True)


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10, help="the episode's length (default: 10)")
    parser.add_argument("--footage", type=Path, metavar="FILE", help="a recording (default: a moving test pattern)")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="where to write the chart")
    clips = {"type": int, "choices": range(CLIPS + 1), "default": CLIPS, "metavar": "N"}
    parser.add_argument("--moviepy-clips", **clips, help="time MoviePy on N of the clips and scale up; 0 leaves it out")
    given = parser.parse_args()
    if given.moviepy_clips and not find_spec("moviepy"):
        parser.error("MoviePy is not installed: pip install -r benchmarks/requirements.txt")
    return given


def main():
    given = arguments()
    length = max(1, round(given.minutes * 60 / CLIPS))
    cuts = [(start, start + length) for start in range(GAP, CLIPS * (length + GAP), length + GAP)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = source_of(given.footage, cuts[-1][1] + GAP, folder)
        baseline, _ = timed(one_command, source, cuts, theirs := folder / "one-command.mp4")
        report(ONE_COMMAND, baseline)
        times, encoded, ours = studiobay(folder, source, cuts)
        size = ours.stat().st_size / theirs.stat().st_size
        picture = int(probe(ours)["video"]["bit_rate"]) / int(probe(theirs)["video"]["bit_rate"])
        our_ssim, their_ssim = (ssim(episode, source, cuts) for episode in (ours, theirs))
        peers = {ONE_COMMAND: baseline}
        if count := given.moviepy_clips:
            seconds, _ = timed(moviepy, source, cuts[:count], folder / "moviepy.mp4")
            peers["MoviePy" + (f", scaled from {count} clips" if count < CLIPS else "")] = seconds * CLIPS / count

    medians = {case: statistics.median(seconds) for case, seconds in times.items()}
    footage = given.footage.name if given.footage else "generated footage"
    title = f"{CLIPS * length / 60:g} minutes of 720p in {CLIPS} clips, from {footage}, on {os.cpu_count()} cores"
    print(f"{title}\n\n| Case | Median | Slowest | Against the ffmpeg command | Target |\n|---|---|---|---|---|")
    for peer, seconds in peers.items():
        print(f"| {peer} | {seconds:.1f} s | | {baseline / seconds:.2f} × | |")
    for case, seconds in medians.items():
        target = f"{TARGETS[case]} ×" if case in TARGETS else f"no encoding ({encoded[case]} files encoded)"
        print(f"| {case} | {seconds:.1f} s | {max(times[case]):.1f} s | {baseline / seconds:.2f} × | {target} |")
    print(f"\nSize: {size:.3f} × the ffmpeg command's (at most {LARGEST_SIZE}); the picture alone {picture:.3f} ×.")
    print(f"SSIM: {our_ssim:.4f} against {their_ssim:.4f} (at most {LARGEST_SSIM_LOSS} lower).")
    if given.chart:
        given.chart.parent.mkdir(parents=True, exist_ok=True)
        shown = {case: medians[case] for case in (FIRST, AAC, LOSSLESS, UNDO)}
        given.chart.write_text(chart(title, dict(reversed(peers.items())), shown, baseline), encoding="utf-8")
    slow = any(baseline / medians[case] < target for case, target in TARGETS.items())
    worse = size > LARGEST_SIZE or their_ssim - our_ssim > LARGEST_SSIM_LOSS
    sys.exit(bool(slow or worse or encoded[UNDO] or encoded[METADATA]))


if __name__ == "__main__":
    main()
