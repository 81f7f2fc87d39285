import asyncio

import pytest

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay_activities.transfer.s3 import S3Folder
from studiobay_activities.transfer.sources import Sources
from studiobay_engine.files.checking import CheckedFile
from studiobay_engine.files.folder import MediaFolder
from studiobay_engine.files.writing import sha256_of


@pytest.mark.parametrize(
    ("src", "why"),
    [
        ("s3://other/raw/a.mp4", "outside `media_roots`"),
        ("s3://studio/raw-private/a.mp4", "outside `media_roots`"),
        ("s3://studio/RAW/a.mp4", "outside `media_roots`"),
        ("s3://studio/raw", "outside `media_roots`"),
        ("s3://studio/raw/../secret.mp4", "not a usable S3 URL"),
        ("s3://studio/raw//a.mp4", "not a usable S3 URL"),
        ("s3://studio/raw/a\n.mp4", "not a usable S3 URL"),
        ("s3://studio/raw/\udcff.mp4", "not a usable S3 URL"),
        ("s3://studio/raw/" + "a" * 2000, "not a usable S3 URL"),
        ("s3://", "not a usable S3 URL"),
    ],
    ids=lambda value: ascii(value)[:36],
)
async def test_a_url_outside_the_roots_is_refused_before_any_request(tmp_path, monkeypatch, src, why):
    monkeypatch.delattr(S3Folder, "_open")
    sources = Sources(MediaFolder(tmp_path), tmp_path, ["inbox", "s3://studio/raw/"])
    with pytest.raises(Refusal, match=why):
        sources.check(src)
    with pytest.raises(Refusal, match=why):
        await sources.fetch(src)


@pytest.mark.slow
async def test_a_url_under_a_root_is_fetched_whatever_its_name(s3_url, tmp_path):
    name = "week 1/Leçon #2 100%20+[final]?.MOV"
    (file := tmp_path / "take").write_bytes(b"footage")
    with CheckedFile(file, MediaRef(sha256=sha256_of(file))) as content:
        await S3Folder(s3_url).upload(name, content)
    sources = Sources(media := MediaFolder(tmp_path / "media"), tmp_path, [s3_url])
    sources.check(f"{s3_url}/{name}")
    ref = await sources.fetch(f"{s3_url}/{name}")
    assert (ref.suffix, media.file(ref).read_bytes()) == (".mov", b"footage")
    assert await asyncio.to_thread(sources.sha256, f"{s3_url}/{name}") == ref.sha256
    with pytest.raises(Refusal, match="There is no file"):
        sources.check(f"{s3_url}/missing.mov")
    with pytest.raises(Refusal, match="There is no file"):
        await sources.fetch(f"{s3_url}/missing.mov")
