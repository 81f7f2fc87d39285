"""A proxy gives the preview the frames that the recording itself gives."""

import pytest

from studiobay.video.clips import Asset
from studiobay.video.timeline import Timeline
from studiobay_activities.media import proxies
from studiobay_activities.media.job import media_job
from studiobay_activities.media.preview import PreviewPicture
from studiobay_activities.tools.render import canvas_for
from tests.support import footage
from tests.support.studio import Studio

UNEVEN = "settb=1/90000,setpts='(N/30+0.013*sin(N)+gt(N,40)*0.9)/TB'"
SOURCES = {
    "a.mp4": {"rate": "30000/1001", "options": footage.GOP},
    "fast.mkv": {"rate": 60, "options": footage.GOP},
    "late.ts": {"rate": 25, "options": (*footage.GOP, "-output_ts_offset", 500)},
    "uneven.mp4": {"then": UNEVEN, "options": (*footage.GOP, "-fps_mode", "vfr", "-enc_time_base:v", "1:90000")},
}


async def shown(studio, folder, with_proxy):
    project = studio.project
    layout, [(name, asset)] = Timeline(project).layout(), project.all(Asset).items()
    picture = await PreviewPicture.of(project, layout, canvas_for(project, layout, None, None)[1], studio.media)
    with media_job(studio.ffmpeg, type(studio.cache)(folder), studio.media) as job:
        small = await proxies.proxy(job, asset.media, name, (96, 96), studio.ffmpeg) if with_proxy else None
        if small:
            (await job.original(asset.media)).unlink()  # So nothing else can be what is read.
        streams = [
            await picture.encoded(job, it, {asset.media: small} if small else {}) for _, it in picture.chunks_from(0)
        ]
        (whole := folder / "whole.h264").write_bytes(b"".join(streams))
    assert bool(small) == with_proxy
    return footage.frame_numbers(whole)


@pytest.mark.parametrize("name", SOURCES)
async def test_a_proxy_shows_the_same_frames(tmp_path, monkeypatch, name):
    monkeypatch.setattr(proxies, "_QUICK_PIXEL_RATE", 0)
    monkeypatch.setattr("studiobay_activities.media.preview.BOX", (192, 192))
    studio = Studio(tmp_path)
    await studio.bring(footage.numbered(tmp_path / name, 4, **SOURCES[name]))
    await studio.set_format(rate=30)
    for start, end in (0, 1.1), (1.7, 3.9):
        await studio.place_clip(asset=name.partition(".")[0], start=start, end=end)

    direct = await shown(studio, tmp_path / "direct", False)

    assert len(set(direct)) > 70
    assert await shown(studio, tmp_path / "small", True) == direct
