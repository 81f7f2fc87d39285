"""Each frame of an animation stays for as long as it does in a browser."""

from itertools import groupby

import pytest
from PIL import Image

from studiobay.video.clips import Asset
from tests.support import footage

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "avif"])
@pytest.mark.parametrize(
    "delays", [(100, 100, 100, 3000), (2000, 100), (100, 100, 40, 40, 40, 700, 100)], ids=["last", "first", "uneven"]
)
async def test_a_frame_that_is_held(studio, tmp_path, suffix, delays):
    first, *rest = (Image.new("RGB", (160, 90), (32 * number, 0, 0)) for number in range(len(delays)))
    first.save(file := tmp_path / f"a.{suffix}", save_all=True, append_images=rest, duration=list(delays), loop=0)
    await studio.bring(file)
    assert float(studio.project.get(Asset, "a").seconds) == sum(delays) / 1000
    await studio.set_format(rate=50)
    await studio.assemble()
    numbers = (footage.frames(await studio.watch())[:, 9, 16, 0] / 32).round()
    assert [(number, 20 * len(list(run))) for number, run in groupby(numbers)] == list(enumerate(delays))


@pytest.mark.parametrize("suffix", ["gif", "webp"])
async def test_a_frame_with_no_delay_lasts_a_tenth_of_a_second(studio, tmp_path, suffix):
    first, *rest = (Image.new("RGB", (160, 90), (32 * number, 0, 0)) for number in range(5))
    first.save(file := tmp_path / f"a.{suffix}", save_all=True, append_images=rest, duration=0)
    await studio.bring(file)
    assert float(studio.project.get(Asset, "a").seconds) == 0.5


@pytest.mark.parametrize("suffix", ["gif", "png"])
async def test_half_a_download_is_used_with_a_warning(studio, tmp_path, suffix):
    first, *rest = (Image.new("RGB", (160, 90), (12 * number, 0, 0)) for number in range(20))
    first.save(file := tmp_path / f"a.{suffix}", save_all=True, append_images=rest, duration=100)
    assert not (await studio.ingest(src=file.name)).warnings
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert "its end is missing" in (await studio.ingest(src=file.name, name="half")).warnings[0]
