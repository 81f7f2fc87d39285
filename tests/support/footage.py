"""Tiny generated footage, and ways to see and hear what came out. PATH chooses the ffmpeg build."""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from studiobay_activities.media.ffmpeg import Ffmpeg

TONE = "0.2*sin(2*PI*440*t)"
QUICK = ("-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p")
GOP = ("-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", "-g", 40, "-sc_threshold", 0)
"""Reordered frames and several keyframes, as cameras make them."""
NUMBER_BITS = 12


@cache
def real_ffmpeg(cores=2):
    return Ffmpeg(lambda: Path(shutil.which("ffmpeg")), cores)


def ffmpeg(*arguments):
    """Run it, and give what it wrote to standard output."""
    ran = subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()
    return ran.stdout


def video(path, seconds=2, *, size="160x90", rate=30, picture="testsrc2", sound=TONE, options=QUICK):
    """`picture` is a lavfi source, with any filters after it; `sound` is an expression in `t`, or None."""
    source, comma, filters = picture.partition(",")
    source += f"{':' if '=' in source else '='}s={size}:r={rate}:d={seconds}"
    heard = _sound_input(sound, seconds) if sound else ()
    return _made(path, "-f", "lavfi", "-i", source + comma + filters, *heard, *options)


def talk(path, seconds=6, speaking=((0, 2), (4, 6)), **traits):
    """A video with a tone during the `speaking` spans, and silence between them."""
    return video(path, seconds, sound=bursts(speaking), **traits)


def numbered(path, seconds=2, **traits):
    """A video whose every frame shows its own number in binary, for `frame_numbers` to read back."""
    size = traits.pop("size", "160x90")
    bars = f"geq=lum='16+219*mod(floor(N/pow(2,X)),2)':cb=128:cr=128,scale={size}:flags=neighbor,setsar=1"
    filters = ",".join(filter(None, (f"color,format=yuv444p,{bars}", traits.pop("then", ""))))
    return video(path, seconds, size=f"{NUMBER_BITS}x2", picture=filters, **traits)


def sound(path, seconds=2, expression=TONE, options=()):
    return _made(path, *_sound_input(expression, seconds), *options)


def still(path, colour="red", size="160x90"):
    return _made(path, "-f", "lavfi", "-i", f"color={colour}:s={size},format=rgba", "-frames:v", 1, "-update", 1)


def turned(source, path, degrees):
    """A copy whose header tells players to turn it anticlockwise, as a phone's does."""
    if b"display_rotation" in ffmpeg("-h", "full"):
        return _made(path, "-display_rotation", degrees, "-i", source, "-c", "copy")
    return _made(path, "-i", source, "-c", "copy", "-metadata:s:v", f"rotate={degrees}")


def converted(source, path, *options):
    return _made(path, "-i", source, *options)


def bursts(spans, tone=TONE):
    return f"{tone}*({'+'.join(f'gte(t,{start})*lt(t,{end})' for start, end in spans) or 0})"


def streams(path):
    """What ffprobe says of the first `video` and `audio` streams."""
    listed = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", str(path)])
    return {stream["codec_type"]: stream for stream in reversed(json.loads(listed)["streams"])}


def packet_times(path):
    """When each frame is shown, in the order of decoding."""
    asked = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "packet=pts_time", "-of", "json"]
    return [float(packet["pts_time"]) for packet in json.loads(subprocess.check_output([*asked, path]))["packets"]]


def frames(path, width=32, height=18):
    """Every frame, scaled down, as an array of frame, row, column and RGB."""
    import numpy as np

    scaled = f"format=yuv444p,scale={width}:{height}:flags=area+accurate_rnd+full_chroma_int"
    raw = ffmpeg("-i", path, "-vf", scaled, "-fps_mode", "passthrough", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3).astype(int)


def frame_numbers(path):
    bits = frames(path, NUMBER_BITS, 2)[:, 0, :, 1] > 128
    return [sum(int(bit) << place for place, bit in enumerate(frame)) for frame in bits]


def samples(path):
    """The left channel at 48 kHz, between −1 and 1."""
    import numpy as np

    return np.frombuffer(ffmpeg("-i", path, "-vn", "-af", "pan=mono|c0=c0", "-ar", 48000, "-f", "f32le", "-"), "<f4")


def onset(samples):
    """The second at which they first reach half their peak."""
    return (abs(samples) > abs(samples).max() / 2).argmax() / 48000


def pitch(samples):
    import numpy as np

    return abs(np.fft.rfft(samples)).argmax() * 48000 / len(samples)


def loudness(path):
    """Integrated LUFS and true peak in dB, by ffmpeg's own meter."""
    meter = ["ffmpeg", "-nostdin", "-i", str(path), "-vn", "-af", "ebur128=peak=true", "-f", "null", "-"]
    summary = subprocess.run(meter, capture_output=True, text=True, check=True).stderr.rpartition("Summary:")[2]
    return tuple(float(re.search(rf"{label}:\s+(\S+)", summary)[1]) for label in ("I", "Peak"))


def _sound_input(expression, seconds):
    return "-f", "lavfi", "-i", f"aevalsrc='{expression}':s=48000:d={seconds}"


def _made(path, *arguments):
    path.parent.mkdir(parents=True, exist_ok=True)
    ffmpeg(*arguments, f"file:{path}")
    return path
