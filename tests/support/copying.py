"""Recordings that a render can copy from, and ways to tell what it did."""

import json
import subprocess

from tests.support import footage
from tests.support.footage import NUMBER_BITS

X264 = ("-c:v", "libx264", "-preset", "veryfast", "-g", 30, "-sc_threshold", 0)
"""A keyframe each second, and B-frames."""


def recording(
    path, seconds=4, *options, size=(640, 360), rate=30, first=0, then="null", encoder=X264, program="ffmpeg"
):
    """Its top half shows each frame's number, from `first`. The rest moves, so no frame survives encoding unchanged."""
    (width, height), timing = size, f"r={rate}:d={seconds}"
    number = f"geq=lum='16+219*mod(floor((N+{first})/pow(2,X)),2)':cb=128:cr=128"
    graph = (
        f"color=s={NUMBER_BITS}x2:{timing},format=yuv444p,{number},scale={width}:{height // 2}:flags=neighbor,"
        f"setsar=1,format=yuv420p[top];testsrc2=s={width}x{height // 2}:{timing}[rest];[top][rest]vstack,"
        f"setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv,{then}"
    )
    inputs = ("-f", "lavfi", "-i", f"sine=r=48000:d={seconds}", "-filter_complex", graph)
    # AAC's priming would start the picture late in a container that has no edit list.
    sound = ("-c:a", "aac" if path.suffix in (".mp4", ".mov") else "flac")
    output(program, "-y", *inputs, *encoder, *sound, *options, path)
    return path


def output(program, *arguments):
    """What ffmpeg prints. It must give no warning."""
    ran = subprocess.run([program, "-nostdin", "-v", "warning", *map(str, arguments)], capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()
    return ran


def pictures(file, *before, program="ffmpeg", quietly=True):
    """A hash of each decoded frame. With `quietly`, the decoder must give no warning."""
    ran = output(program, *before, "-i", file, "-an", "-fps_mode", "passthrough", "-f", "framemd5", "-")
    assert not (quietly and ran.stderr), ran.stderr.decode()
    return [line.split()[-1] for line in ran.stdout.splitlines() if not line.startswith(b"#")]


def packets(file):
    """Each frame's bytes, in the order of showing."""
    asked = ("-select_streams", "v", "-show_entries", "packet=pts,pos,size", "-of", "json", file)
    listed, content = (
        json.loads(subprocess.check_output(["ffprobe", "-v", "error", *asked]))["packets"],
        file.read_bytes(),
    )
    return [content[int(it["pos"]) :][: int(it["size"])] for it in sorted(listed, key=lambda it: it["pts"])]


def copied(render, *sources):
    """The numbers of the frames that are a source's own, after checking that all are evenly timed."""
    times = sorted(footage.packet_times(render))
    assert all(abs(time - number * times[-1] / (len(times) - 1)) < 1e-5 for number, time in enumerate(times))
    own = {picture for source in sources for picture in pictures(source, quietly=False)}
    return [n for n, picture in zip(footage.frame_numbers(render), pictures(render), strict=True) if picture in own]


async def cut(studio, asset, *spans, rate=30):
    """Places those spans of frames, and gives the frames."""
    for start, end in spans:
        await studio.place_clip(asset=asset, start=float(start / rate), end=float(end / rate))
    return [number for span in spans for number in range(*span)]
