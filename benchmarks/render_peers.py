"""The same edits, made without StudioBay."""

import re
import subprocess

from benchmarks.render_rig import CRF, FFMPEG, SPEED, run

_AAC = ("-ac", 2, "-c:a", "aac", "-aac_coder", "fast", "-b:a", "128k")
_LUFS = -14


def lean_command(source, cuts, to, drawn="null"):
    """One ffmpeg with StudioBay's encoder settings. It is told the gain, so it measures nothing."""
    inputs = [part for start, end in cuts for part in ("-ss", start, "-t", round(end - start, 3), "-i", source)]
    streams = "".join(f"[{number}:v][{number}:a]" for number in range(len(cuts)))
    graph = f"{streams}concat=n={len(cuts)}:v=1:a=1[seen][heard];[seen]{drawn}[v];[heard]volume=3dB[a]"
    picture = ("-map", "[v]", "-c:v", "libx264", "-preset", SPEED, "-crf", CRF)
    run(*FFMPEG, *inputs, "-filter_complex", graph, *picture, "-map", "[a]", *_AAC, "-movflags", "+faststart", to)


def smartcut(program, source, cuts, to):
    run(program, source, to, "--keep", ",".join(str(edge) for cut in cuts for edge in cut))


def set_loudness(file, to):
    """The least that does it: one pass to measure, and one to apply a gain, with no limiter. The picture is copied."""
    measuring = ("ffmpeg", "-nostdin", "-nostats", "-vn", "-i", file, "-af", "ebur128=framelog=verbose", "-f", "null")
    log = subprocess.run([*measuring, "-"], capture_output=True, text=True, check=True).stderr
    gain = _LUFS - float(re.findall(r"I:\s+(\S+) LUFS", log)[-1])
    run(*FFMPEG, "-i", file, "-c:v", "copy", "-af", f"volume={gain:.1f}dB", *_AAC, "-movflags", "+faststart", to)


def auto_editor(program, source, to):
    """With the fast AAC coder. It encodes the picture at x264's `medium`, and has no option for another preset."""
    sound = ("-b:a", "128k", "--extras", "-aac_coder fast")
    run(program, source, "--my-ffmpeg", "--no-open", "--progress", "none", *sound, "-o", to)
