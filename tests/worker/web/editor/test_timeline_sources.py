"""What the timeline asks the server for: frames, waveforms and tracks."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from tests.support import footage
from tests.support.bay import step
from tests.support.review import fetch
from tests.support.secrets import BOX, with_secret

pytestmark = pytest.mark.slow

HLG = ("-pix_fmt", "yuv420p10le", "-color_trc", "arib-std-b67", "-color_primaries", "bt2020", "-colorspace", "bt2020nc")


async def ask(page, path, headers=None, **query):
    url = page.url(f"editor/{path}", project="p", token=page.site.operator_token, **query)
    while (answer := await fetch(url, accept="application/json", **headers or {})).code == 202:
        pass
    return answer


async def latest(page, path):
    revision = json.loads((await ask(page, "status")).body)["revision"]
    return json.loads((await ask(page, path, revision=revision)).body)


async def files(page):
    return {asset["name"]: asset["sha256"] for asset in (await latest(page, "cut"))["assets"]}


def pixels(answer):
    assert answer.code == 200, answer.body
    return np.asarray(Image.open(io.BytesIO(answer.body))).astype(int)


async def test_each_kind_of_asset_gives_frames_and_a_waveform_or_says_that_it_has_none(page):
    inbox = page.bay.home / "inbox"
    talk = footage.talk(inbox / "talk.mp4", 3, speaking=[(1, 2)], picture="color=blue")
    footage.turned(talk, inbox / "turned.mp4", 90)
    footage.video(inbox / "hdr.mp4", 1, picture="color=red", options=("-preset", "ultrafast", *HLG))
    footage.still(inbox / "still.png")
    footage.sound(inbox / "voice.wav", 1)
    ingests = [step("ingest", src=f"inbox/{file.name}") for file in sorted(inbox.iterdir())]
    await page.bay.edit(*ingests, step("sync", assets=["hdr", "talk"], offsets={"hdr": 0, "talk": 1}, picture="hdr"))
    file = await files(page)

    for name, at, shape, strongest in [
        ("talk", 1, (108, 192), 2),
        ("talk", 999, (108, 192), 2),
        ("turned", 0, (108, 60), 2),
        ("hdr", 0.5, (108, 192), 0),
        ("still", 0, (108, 192), 0),
        ("take", 0.5, (108, 192), 0),
        ("take", 3, (108, 192), 2),
    ]:
        frame = pixels(await ask(page, "frame", source=file[name], at=at))
        assert (frame.shape[:2], frame.mean(axis=(0, 1)).argmax()) == (shape, strongest), (name, at)

    wave = np.frombuffer((await ask(page, "waveform", source=file["talk"])).body, np.uint8)
    assert max(*wave[:90], *wave[210:]) < 20 < 200 < min(wave[110:190])
    assert len((await ask(page, "waveform", source=file["take"])).body) == pytest.approx(400, abs=2)
    for path, source in ("frame", file["voice"]), ("waveform", file["still"]), ("waveform", "unknown"):
        refused = await ask(page, path, source=source, at=0)
        assert (refused.code, b"has no such recording" in refused.body) == (400, True)
    assert (await ask(page, "frame", source=file["talk"], at="soon")).code == 400


async def test_the_browsers_copies_outlast_a_cut_but_no_frame_outlasts_a_blur(page):
    await page.bay.edit(step("ingest", src=page.bay.footage(make=with_secret, seconds=1)), step("assemble"))
    source = (await files(page))["a"]
    bare, wave = await ask(page, "frame", source=source, at=0.5), await ask(page, "waveform", source=source)

    async def again(path, answer):
        return (await ask(page, path, {"if_none_match": answer.headers["etag"]}, source=source, at=0.5)).code

    await page.bay.edit(step("cut_range", start=0, end=0.2), step("zoom", asset="a", box=BOX))
    assert (await again("frame", bare), await again("waveform", wave)) == (304, 304)
    await page.bay.edit(step("blur", asset="a", box=BOX))
    assert (await again("frame", bare), await again("waveform", wave)) == (400, 304)
    blurs = (await latest(page, "tracks"))["blurs"][source]
    hidden = await ask(page, "frame", source=source, at=0.5, blurs=blurs)
    assert np.ptp(pixels(hidden), axis=2).max() < 60 < np.ptp(pixels(bare), axis=2).max()


async def test_tracks_are_where_they_fall_in_the_episode(page):
    await page.bay.edit(
        *page.cut(8),
        step("ingest", src=page.bay.footage("tune.wav", 1, footage.sound)),
        step("blur", asset="a", box=BOX, start=1, end=5),
        step("zoom", asset="a", box=BOX, start=2, end=3),
        step("add_title", text="Hello", at=4, seconds=2),
        step("mix_audio", music="tune", music_at=1),
        step("chapters", chapters=["0:00 One", "0:05 Two"]),
        step("cut_range", start=2, end=3),
    )
    tracks = await latest(page, "tracks")
    times = {item["kind"]: item["times"] for item in tracks["items"]}
    assert times == {"title": [[3, 5]], "music": [[1, 7]], "blur": [[1, 4]]}
    assert tracks["chapters"] == [{"at": 0, "title": "One"}, {"at": 4, "title": "Two"}]
