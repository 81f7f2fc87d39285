"""What a render takes from the cache, and that the cache never shows in the result."""

import asyncio
import shutil

import pytest

from studiobay_activities.media.job import media_job
from tests.support import footage
from tests.support.bay import eventually
from tests.support.speech import SpeechStudio
from tests.support.studio import Studio

SUBTITLES = "1\n00:00:01,000 --> 00:00:02,000\nFirst\n\n2\n00:00:10,000 --> 00:00:11,000\n{}\n"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Three chunks long."""
    return footage.video(tmp_path_factory.mktemp("footage") / "a.mp4", 18, picture="smptebars", options=footage.GOP)


@pytest.fixture
async def studio(tmp_path, source):
    studio = SpeechStudio(tmp_path)
    await studio.bring(source)
    await studio.assemble()
    return studio


async def chunks_encoded(studio):
    await studio.watch()
    return studio.rendered.result["chunks_encoded"]


async def test_an_edit_encodes_only_the_chunks_that_it_touches(studio):
    assert await chunks_encoded(studio) == 3
    await studio.trim_clip(clip="a", start=1)
    assert await chunks_encoded(studio) == 1
    await studio.add_title(text="Hello", at=9, seconds=2)
    assert await chunks_encoded(studio) == 1
    await studio.mix_audio(loudness=-20)
    assert await chunks_encoded(studio) == 0


async def test_a_blur_or_a_zoom_encodes_only_the_chunks_under_it_wherever_they_go(studio):
    await studio.watch()
    await studio.blur(asset="a", box=[0.1, 0.1, 0.2, 0.2], start=1, end=3)
    assert await chunks_encoded(studio) == 1
    await studio.zoom(asset="a", box=[0.1, 0.1, 0.5, 0.5], start=9, end=12)
    assert await chunks_encoded(studio) == 1
    await studio.trim_clip(clip="a", start=2)
    assert await chunks_encoded(studio) == 1


async def test_mending_one_burned_caption_encodes_only_the_chunk_under_it(studio, tmp_path):
    (tmp_path / "a.srt").write_text(SUBTITLES.format("Secnod"))
    await studio.transcribe(src="a.srt")
    await studio.captions(burn=True)
    await studio.watch()
    (tmp_path / "a.srt").write_text(SUBTITLES.format("Second"))
    await studio.transcribe(src="a.srt")
    assert await chunks_encoded(studio) == 1


async def test_ffmpeg_is_not_even_started_after_an_undo_or_a_change_of_metadata(studio, monkeypatch):
    first, cells = await studio.watch(audio="aac"), studio.cells
    await studio.trim_clip(clip="a", end=17)
    assert await studio.watch(audio="aac") != first
    monkeypatch.setattr(studio.ffmpeg, "run", None)
    studio.cells = cells
    assert await studio.watch(audio="aac") == first
    await studio.chapters(chapters=["0:00 Hello"])
    assert await studio.watch(audio="aac") == first


@pytest.mark.slow
@pytest.mark.parametrize("audio", ["aac", "lossless"])
async def test_the_bytes_are_the_same_cached_or_not_and_on_any_number_of_cores(studio, tmp_path, audio):
    await studio.trim_clip(clip="a", start=7, end=10)
    await studio.watch(audio=audio, speed="veryfast")
    await studio.trim_clip(clip="a", start=7.5)
    warm = await studio.watch(audio=audio, speed="veryfast")
    assert studio.rendered.result["chunks_reused"] == 1

    other = Studio(tmp_path / "other", cores=1)
    other.cells = studio.cells
    shutil.copytree(studio.media.root, other.media.root, ignore=shutil.ignore_patterns(warm.name))
    assert (await other.watch(audio=audio, speed="veryfast")).read_bytes() == warm.read_bytes()


async def test_a_render_that_was_collected_is_joined_again(studio):
    await studio.trim_clip(clip="a", end=1)
    (render := await studio.watch()).unlink()
    assert await chunks_encoded(studio) == 0
    assert render.exists()


async def test_two_renders_of_one_timeline_at_once_agree(studio):
    await studio.trim_clip(clip="a", end=1)
    one, other = await asyncio.gather(studio.watch(), studio.watch())
    assert one == other


@pytest.mark.parametrize("first_fails", [False, True])
async def test_jobs_that_want_one_entry_at_once_make_it_once_unless_that_fails(studio, monkeypatch, first_fails):
    made, asked, making = [], [], studio.cache.making
    monkeypatch.setattr(studio.cache, "making", lambda name: asked.append(name) or making(name))

    async def make(to):
        made.append(to)
        await eventually(lambda: len(asked) == 2)
        if first_fails and len(made) == 1:
            raise ConnectionError
        to.write_text("content")

    async def wanted():
        with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
            return (await job.cached("things/*.txt", "key", make)).read_text()

    results = await asyncio.gather(wanted(), wanted(), return_exceptions=True)
    assert (results.count("content"), len(made)) == ((1, 2) if first_fails else (2, 1))


async def test_progress_only_grows(studio):
    await studio.watch()
    assert studio.last.fractions == sorted(studio.last.fractions)
    assert 0.9 < studio.last.fractions[-1] <= 1
