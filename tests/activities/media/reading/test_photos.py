"""A photo comes out upright and in the colours that a viewer shows."""

import os
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageOps, PngImagePlugin

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from tests.support import colour_profiles as icc
from tests.support import footage

pytestmark = pytest.mark.slow
pillow_heif.register_heif_opener()

RED = (200, 59, 39)
ADOBE = icc.rgb_profile("Adobe RGB (1998)", icc.ADOBE_RGB, lambda value: value**2.2)
P3 = icc.rgb_profile("Display P3", icc.DISPLAY_P3, icc.srgb_light)
PRO_PHOTO = icc.rgb_profile("ProPhoto RGB", icc.PRO_PHOTO, lambda value: value**1.8)
QUARTERS = np.array([[(200, 40, 40), (40, 180, 60)], [(40, 60, 200), (220, 220, 220)]], np.uint8)


def red_in(primaries, value_of):
    """The numbers that mean `RED` in another space."""
    xyz = np.transpose(icc.SRGB) @ [icc.srgb_light(value / 255) for value in RED]
    return tuple(round(255 * value_of(light)) for light in np.linalg.solve(np.transpose(primaries), xyz))


IN_ADOBE = red_in(icc.ADOBE_RGB, lambda light: light ** (1 / 2.2))
IN_P3 = red_in(icc.DISPLAY_P3, lambda light: 1.055 * light ** (1 / 2.4) - 0.055)
IN_PRO_PHOTO = red_in(icc.PRO_PHOTO, lambda light: light ** (1 / 1.8))


def plain(colour, mode="RGB"):
    return Image.new(mode, (160, 90), colour)


def chunks(**contents):
    info = PngImagePlugin.PngInfo()
    for name, content in contents.items():
        info.add(name.encode(), content)
    return {"pnginfo": info}


def exif(tags):
    (made := Image.Exif()).update(tags)
    return {"exif": made.tobytes()}


ADOBE_POINTS = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)
CAMERA_ADOBE = exif({ExifTags.IFD.Exif: {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}})
P3_BY_NUMBER = {"save_nclx_profile": True, "color_primaries": 12, "transfer_characteristics": 13}
MOVING = {"save_all": True, "append_images": [plain("black")], "duration": 500}
COLOURED = {
    "indexed.png": (plain((32, 192, 64)).quantize(), {}, (32, 192, 64)),
    "indexed.bmp": (plain((32, 192, 64)).quantize(), {}, (32, 192, 64)),
    "indexed.gif": (plain((32, 192, 64)).quantize(), {}, (32, 192, 64)),
    "grey.png": (plain(40, "L"), {}, (40, 40, 40)),
    "16 bits.png": (plain(40 * 257, "I;16"), {}, (40, 40, 40)),
    "16 bits.tiff": (plain(200 * 257, "I;16"), {}, (200, 200, 200)),
    "one bit.tiff": (plain(1, "1"), {}, (255, 255, 255)),
    "adobe.jpg": (plain(IN_ADOBE), {"icc_profile": ADOBE}, RED),
    "adobe.webp": (plain(IN_ADOBE), {"icc_profile": ADOBE, "quality": 100}, RED),
    "adobe indexed.png": (plain(IN_ADOBE).quantize(), {"icc_profile": ADOBE}, RED),
    "adobe by exif.jpg": (plain(IN_ADOBE), CAMERA_ADOBE, RED),
    "adobe by points.png": (plain(IN_ADOBE), chunks(cHRM=ADOBE_POINTS, gAMA=struct.pack(">I", 45470)), RED),
    "screenshot.png": (plain((*IN_P3, 255), "RGBA"), {"icc_profile": P3}, RED),
    "p3 by number.png": (plain(IN_P3), chunks(cICP=bytes((12, 13, 0, 1))), RED),
    "iphone.heic": (plain(IN_P3), {"icc_profile": P3}, RED),
    "p3 by number.heic": (plain(IN_P3), P3_BY_NUMBER, RED),
    "p3.avif": (plain(IN_P3), {"icc_profile": P3}, RED),
    "prophoto.tiff": (plain(IN_PRO_PHOTO), {"icc_profile": PRO_PHOTO}, RED),
    "linear.png": (plain((55, 55, 55)), chunks(gAMA=struct.pack(">I", 100_000)), (128, 128, 128)),
    "grabbed frame.png": (plain(RED), chunks(gAMA=struct.pack(">I", 50_994)), RED),
    "linear by profile.png": (
        plain((55,) * 3),
        {"icc_profile": icc.rgb_profile("sRGB linear", icc.SRGB, float)},
        (128,) * 3,
    ),
    "srgb.png": (plain(RED), {"icc_profile": icc.rgb_profile("Default", icc.SRGB, icc.srgb_light)}, RED),
    "adobe animated.png": (plain(IN_ADOBE), {"icc_profile": ADOBE, **MOVING}, RED),
    "linear grey.jpg": (plain(55, "L"), {"icc_profile": icc.grey_profile("Linear", float)}, (128, 128, 128)),
    "press.jpg": (plain((255, 0, 0, 0), "CMYK"), {"icc_profile": icc.press_profile("Press", (47, 56, 45))}, RED),
    "lab.tiff": (plain((120, 128 + 56, 128 + 45), "LAB"), {}, RED),
    "bad profile.jpg": (plain(RED), {"icc_profile": b"not a profile"}, RED),
}


async def shown(studio, files):
    """A frame of each file, and the summary of its ingest."""
    summaries = {}
    for number, file in enumerate(files):
        summaries[file.name] = (await studio.ingest(src=file.name, name=f"photo-{number}")).summary
        await studio.place_clip(asset=f"photo-{number}", end=0.1)
    await studio.set_format(rate=30)
    frames = footage.frames(await studio.watch(crf=10))[1::3]
    return dict(zip(summaries, frames, strict=True)), summaries


async def test_colours_are_those_that_the_file_says_its_numbers_mean(studio, tmp_path):
    for name, (image, options, _) in COLOURED.items():
        image.save(tmp_path / name, **options)
    frames, summaries = await shown(studio, [tmp_path / name for name in COLOURED])
    wrong = {
        name: seen for name, (*_, colour) in COLOURED.items() if abs((seen := frames[name][9, 16]) - colour).max() > 5
    }
    assert not wrong
    assert "converted from Adobe RGB (1998)" in summaries["adobe.jpg"]
    assert "profile cannot be used" in summaries["bad profile.jpg"]
    assert ";" not in summaries["indexed.png"] + summaries["srgb.png"]


async def test_a_photo_is_upright_however_the_camera_was_held(studio, tmp_path):
    upright, files = Image.fromarray(QUARTERS).resize((160, 90), Image.Resampling.NEAREST), []
    for code, suffix in [
        *((code, "jpg") for code in range(1, 9)),
        *((6, it) for it in ("png", "webp", "tiff", "heic", "avif")),
    ]:
        # Turning by 6 is undone by 8. The others undo themselves.
        stored = upright.copy()
        stored.getexif()[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(code, code)
        stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(stored)))
        files.append(tmp_path / f"{code}.{suffix}")
        stored.save(files[-1], **exif({ExifTags.Base.Orientation: code}))
    frames, _ = await shown(studio, files)
    assert not [name for name, frame in frames.items() if abs(frame[4::9, 8::16] - QUARTERS).max() > 12]
    assert {asset.describe() for asset in studio.project.all(Asset).values()} == {"still, 160×90"}


async def test_cover_art_has_its_own_colours_and_a_broken_one_does_not_spoil_the_sound(studio, tmp_path):
    plain(IN_ADOBE).save(art := tmp_path / "art.jpg", icc_profile=ADOBE)
    sound = footage.sound(tmp_path / "s.wav", 0.3)
    footage.ffmpeg("-i", sound, "-i", art, "-map", 0, "-map", 1, "-c:v", "copy", good := tmp_path / "good.mp3")
    (tmp_path / "bad.mp3").write_bytes(good.read_bytes().replace(b"\xff\xc0\0\x11\x08", b"\xff\xc0\0\x11\x63", 1))
    assert "cover art cannot be read" in (await studio.ingest(src="bad.mp3")).warnings[0]
    frames, _ = await shown(studio, [good])
    assert abs(frames["good.mp3"][9, 16] - RED).max() <= 5


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "heic", "avif"])
async def test_a_photo_that_is_cut_off_is_refused_as_that(studio, tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8)
    Image.fromarray(noise).save(file := tmp_path / f"a.{suffix}")
    os.truncate(file, file.stat().st_size // 2)
    with pytest.raises(Refusal, match=f"a.{suffix} is cut off"):
        await studio.ingest(src=file.name)


async def test_a_jpeg_with_a_mistyped_tag_and_no_end_marker_is_shown_whole(studio, tmp_path):
    orientation, resolution_as_text = struct.pack(">HHIH2x", 274, 3, 1, 6), struct.pack(">HHI4s", 282, 2, 3, b"72")
    tags = b"Exif\0\0MM\0*\0\0\0\x08\0\x02" + orientation + resolution_as_text + bytes(4)
    sideways = Image.fromarray(np.rot90(QUARTERS)).resize((90, 160), Image.Resampling.NEAREST)
    sideways.save(file := tmp_path / "a.jpg", exif=tags)
    os.truncate(file, file.stat().st_size - 2)
    frames, _ = await shown(studio, [file])
    assert abs(frames["a.jpg"][4::9, 8::16] - QUARTERS).max() <= 6


async def test_a_raw_photo_is_refused_rather_than_shown_as_its_preview(studio, tmp_path):
    plain(RED).save(tmp_path / "a.dng", "TIFF", tiffinfo={ExifTags.Base.DNGVersion: bytes((1, 4, 0, 0))})
    with pytest.raises(Refusal, match="RAW photo"):
        await studio.ingest(src="a.dng")
