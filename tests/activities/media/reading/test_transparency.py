"""What is clear in a file lets the picture beneath show, and is black where there is none."""

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from tests.support import footage

pytestmark = pytest.mark.slow
pillow_heif.register_heif_opener()

RED, BLUE, HALF = (255, 0, 0), (32, 96, 192), (144, 48, 96)
# Red on the left, half-clear red in the middle, and green that must not be seen on the right.
THIRDS = "color,format=rgba,geq=r='255*lt(X,108)':g='255*gte(X,108)':b=0:a='255*lt(X,54)+128*between(X,54,107)'"
VPX = ("-pix_fmt", "yuva420p", "-auto-alt-ref", 0, "-deadline", "realtime", "-b:v", "1M")
BY_FFMPEG = {
    "vp9.webm": ("-c:v", "libvpx-vp9", *VPX),
    "vp8.webm": ("-c:v", "libvpx", *VPX),
    "vp9.mkv": ("-c:v", "libvpx-vp9", *VPX),
    "prores.mov": ("-c:v", "prores_ks", "-pix_fmt", "yuva444p10le"),
    "animation.mov": ("-c:v", "qtrle"),
    "png.mov": ("-c:v", "png"),
    "ffv1.mkv": ("-c:v", "ffv1", "-pix_fmt", "yuva420p"),
    "utvideo.avi": ("-c:v", "utvideo", "-pix_fmt", "gbrap"),
    "raw.avi": ("-c:v", "rawvideo", "-pix_fmt", "bgra"),
    "moving.apng": (),
}


def thirds(number=0):
    row = [(255, 0, number, 255)] * 54 + [(255, 0, 0, 128)] * 54 + [(0, 255, 0, 0)] * 52
    return Image.fromarray(np.array([row] * 90, np.uint8))


def made(folder):
    files = [
        footage.video(folder / name, 0.2, picture=THIRDS, sound=None, options=options)
        for name, options in BY_FFMPEG.items()
    ]
    for name in ("still.png", "still.webp", "still.tiff", "still.heic", "still.avif"):
        files.append(folder / name)
        thirds().save(files[-1], quality=100) if name != "still.tiff" else thirds().save(files[-1])
    for name in ("moving.webp", "moving.avif", "moving.gif"):
        files.append(folder / name)
        thirds().save(files[-1], save_all=True, append_images=[thirds(2)], duration=100, disposal=2, quality=100)
    return files


async def test_in_every_format_that_holds_it(studio, tmp_path):
    files = made(tmp_path)
    await studio.bring(footage.still(tmp_path / "blue.png", "0x2060C0"))
    await studio.place_clip(asset="blue", end=len(files) / 10)
    for number, file in enumerate(files):
        await studio.ingest(src=file.name, name=f"it-{number}")
        await studio.add_overlay(asset=f"it-{number}", at=number / 10, end=0.1, place="full")
        await studio.place_clip(asset=f"it-{number}", end=0.1)
    over, alone = np.split(footage.frames(await studio.watch(crf=10), 320, 180)[1::3, 90], 2)
    for file, over_blue, over_black in zip(files, over, alone, strict=True):
        # GIF has no half-clear pixels.
        places = [0, 2] if file.suffix == ".gif" else [0, 1, 2]
        assert abs(over_blue[54::108] - (RED, HALF, BLUE))[places].max() <= 8, file.name
        assert abs(over_black[54::108] - (RED, (128, 0, 0), (0, 0, 0)))[places].max() <= 8, file.name
        if "still.png" in file.name or "png.mov" in file.name:
            assert over_blue[:, 1].max() <= BLUE[1] + 12, "The clear pixels' green shows at the edge."


@pytest.mark.parametrize("name", ["a.avi", "a.bmp"])
async def test_a_fourth_channel_that_is_all_zeros_is_only_padding(studio, tmp_path, name):
    options = ("-pix_fmt", "bgra", *(("-c:v", "rawvideo") if name == "a.avi" else ("-frames:v", 1, "-update", 1)))
    padded = "color,format=rgba,geq=r=255:g=0:b=0:a=0"
    await studio.bring(footage.video(tmp_path / name, 0.1, picture=padded, sound=None, options=options))
    await studio.place_clip(asset="a", end=0.1)
    assert abs(footage.frames(await studio.watch()) - RED).max() <= 6


async def test_an_overlay_that_starts_out_clear_is_not_taken_for_padding(studio, tmp_path):
    appearing = "color,format=rgba,geq=r=255:g=0:b=0:a='255*gte(N,3)'"
    await studio.bring(footage.video(tmp_path / "a.mov", 0.2, picture=appearing, sound=None, options=("-c:v", "qtrle")))
    await studio.assemble()
    assert (footage.frames(await studio.watch())[:, 9, 16, 0] > 128).tolist() == [False] * 3 + [True] * 3
