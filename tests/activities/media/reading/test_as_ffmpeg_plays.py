"""Containers crossed with pixel formats and channel layouts: we show and play what ffmpeg itself does."""

from itertools import cycle

import numpy as np
import pytest

from tests.support import footage

pytestmark = pytest.mark.slow

X264 = ("libx264", "-preset", "veryfast", "-crf", 8, "-g", 4)
FAST_VPX = ("-deadline", "realtime", "-crf", 4, "-b:v", "4M")
# For each container: its picture codecs with the pixel formats that each holds, its sound codec, and its layouts.
CONTAINERS = {
    "mp4": (
        {X264: "yuv420p yuvj420p yuv422p10le yuv444p gray", ("libx264rgb", "-crf", 8): "rgb24"},
        "aac",
        "mono stereo 5.1 7.1",
    ),
    "mov": (
        {
            ("prores",): "yuv422p10le",
            ("qtrle",): "rgb24 rgb555be gray",
            ("png",): "pal8 rgb48be",
            ("rawvideo",): "uyvy422",
        },
        "pcm_s24le",
        "mono stereo quad 5.1",
    ),
    "mkv": ({("ffv1",): "yuv410p yuv440p yuv444p16le gbrp10le bgr0 gray16le"}, "flac", "mono stereo 3.0 5.0 7.1"),
    "webm": ({("libvpx-vp9", *FAST_VPX): "yuv420p yuv420p10le gbrp"}, "libopus", "mono stereo 5.1"),
    "ts": ({X264: "yuv420p yuv422p", ("mpeg2video", "-q:v", 2): "yuv420p"}, "ac3", "mono stereo 5.1(side)"),
    "flv": ({X264: "yuv420p", ("flashsv",): "bgr24"}, "aac", "mono stereo"),
    "avi": (
        {("mjpeg", "-q:v", 2): "yuvj422p", ("rawvideo",): "bgr24 pal8 yuyv422 nv12", ("huffyuv",): "rgb24"},
        "pcm_s16le",
        "mono stereo 5.1",
    ),
    "B-frames.avi": ({("mpeg4", "-q:v", 2, "-bf", 2): "yuv420p", X264: "yuv420p"}, "pcm_s16le", "stereo"),
    "mpg": ({("mpeg2video", "-q:v", 2, "-bf", 2): "yuv420p", ("mpeg1video", "-q:v", 2): "yuv420p"}, "mp2", "stereo"),
    "nut": ({("rawvideo",): "rgb565le gray yuv411p"}, "pcm_f32le", "mono stereo"),
}
SECONDS = 0.6
PICTURE = (
    "testsrc2,format=rgb24,scale=8:6:flags=area,hue=H=4*t:s=0.7,format=rgb24,scale=192:108:flags=neighbor,setsar=1"
)
CHANNELS = {"mono": 1, "stereo": 2, "3.0": 3, "quad": 4, "5.0": 5, "5.1": 6, "5.1(side)": 6, "7.1": 8}


def recording(file, codec, pixels, sound_codec, layout):
    """Each loudspeaker has its own pitch. The subwoofer is silent, since we treat it differently on purpose."""
    tones = (
        f"0.1*sin(2*PI*{300 + 170 * n}*t)" if n != 3 or ".1" not in layout else "0" for n in range(CHANNELS[layout])
    )
    sound = ("-f", "lavfi", "-i", f"aevalsrc='{'|'.join(tones)}':c={layout}:s=48000:d={SECONDS}")
    options = (*sound, "-c:v", *codec, "-pix_fmt", pixels, "-c:a", sound_codec)
    return footage.video(file, SECONDS, picture=PICTURE, sound=None, options=options)


def colours(file):
    """Of the middle of each patch, in each frame."""
    exact = "accurate_rnd+full_chroma_inp+full_chroma_int"
    scaled = f"scale=flags={exact},format=rgb24,scale=24:18:flags=area+{exact}"
    raw = footage.ffmpeg("-i", file, "-vf", scaled, "-fps_mode", "passthrough", "-f", "rawvideo", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, 18, 24, 3)[:, 1::3, 1::3].astype(int)


def spectra(stereo):
    """Of each side, as shares of the strongest pitch, since a render has a loudness of its own."""
    middle = stereo[4800:24000] * np.hanning(19200)[:, None]
    found = abs(np.fft.rfft(middle, axis=0))
    return found / found.max()


def played(file):
    return np.frombuffer(footage.ffmpeg("-i", file, "-vn", "-ac", 2, "-ar", 48000, "-f", "s16le", "-"), "<i2").reshape(
        -1, 2
    )


@pytest.mark.parametrize("container", CONTAINERS)
async def test_our_frames_and_sound_are_ffmpegs(studio, tmp_path, container):
    codecs, sound_codec, layouts = CONTAINERS[container]
    pictures = [(codec, pixels) for codec, formats in codecs.items() for pixels in formats.split()]
    files = [
        recording(
            tmp_path / f"{number} {pixels} {layout[:3].replace('.', '')}.{container}",
            codec,
            pixels,
            sound_codec,
            layout,
        )
        for number, ((codec, pixels), layout) in enumerate(zip(pictures, cycle(layouts.split())))
    ]
    await studio.bring(*files)
    await studio.set_format(rate=30)
    await studio.assemble()
    render = await studio.watch(crf=4)
    ours = zip(np.split(colours(render), len(files)), np.split(played(render), len(files)), strict=True)
    for file, (frames, sound) in zip(files, ours, strict=True):
        assert np.quantile(abs(frames - colours(file)), 0.99) <= 6, file.name
        assert abs(spectra(sound) - spectra(played(file))).max() < 0.05, file.name
