import shutil
import struct
from fractions import Fraction

import pytest

from studiobay.acts.tool import Forecast
from studiobay.base.problems import Refusal
from studiobay.video.chapters import Chapter
from studiobay.video.timeline import Timeline
from studiobay_activities.media.sound_files.riff import around_samples
from studiobay_activities.media.sound_files.tags import Tags
from studiobay_activities.tools.deliverables import ExportArgs
from tests.support import footage
from tests.support.podcast import ODD, SoundStudio, colour_of, probed, probed_chapters, tags_of
from tests.support.recordings import recording

each_format = pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".wav", ".flac"])


@pytest.fixture
def studio(tmp_path):
    return SoundStudio(tmp_path)


@each_format
async def test_title_cover_and_chapters_are_read_back_as_they_were_written(studio, tmp_path, suffix):
    await studio.record(footage.sound(tmp_path / "talk.wav", 3), footage.still(tmp_path / "art.png"))
    await studio.chapters(chapters=[{"title": ODD, "at": 0}, {"title": "Two\n[CHAPTER]\0lines", "at": 1.5}])
    file = await studio.exported(f"ep{suffix}", title=ODD)

    title, chapters, cover = tags_of(file)
    assert (title, chapters) == (ODD, [(0, ODD), (1.5, "Two [CHAPTER] lines")])
    assert (cover.format, cover.size, colour_of(cover)) == ("JPEG", (1400, 1400), "red")
    found = probed(file)
    assert (found["format"]["tags"]["title"], probed_chapters(file)) == (title, chapters)
    assert [it["disposition"]["attached_pic"] for it in found["streams"] if it["codec_type"] == "video"] == [1]
    assert not studio.derived


@each_format
async def test_a_first_chapter_that_starts_late_keeps_its_time(studio, suffix):
    await studio.record()
    await studio.chapters(chapters=[{"title": "語" * 84 + "ab語語", "at": 1}, {"title": "End", "at": 2}])
    file = await studio.exported(f"ep{suffix}")
    for chapters in tags_of(file)[1], probed_chapters(file):
        assert [(at, title[:3]) for at, title in chapters[-2:]] == [(1, "語語語"), (2, "End")]


@each_format
@pytest.mark.parametrize("target", [-23, -9])
async def test_real_speech_has_the_loudness_that_was_asked_for_and_safe_peaks(studio, suffix, target):
    await studio.record(recording("new-commentary.mp3"))
    await studio.mix_audio(loudness=target)
    loudness, peak = footage.loudness(await studio.exported(f"ep{suffix}"))
    assert (loudness, peak <= -1) == (pytest.approx(target, abs=0.5), True)


@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".wav"])
async def test_hiss_that_a_codec_dulls_and_that_peaks_between_samples_is_corrected(studio, tmp_path, suffix):
    hiss = f"(random(0)-0.5)*(0.2+0.8*lt(mod(t,1),0.05))*{footage.bursts([(0, 2), (3, 5)], '1')}"
    await studio.record(footage.sound(tmp_path / "talk.wav", 5, f"{footage.bursts([(0, 2), (3, 5)])}/10+{hiss}"))
    await studio.mix_audio(loudness=-11)
    loudness, peak = footage.loudness(await studio.exported(f"ep{suffix}"))
    assert (loudness, peak <= -1) == (pytest.approx(-11, abs=0.5), True)


@each_format
async def test_the_sound_starts_and_ends_where_the_timeline_does(studio, tmp_path, suffix):
    await studio.record(footage.sound(tmp_path / "talk.wav", 3, footage.bursts([(1, 3)])))
    await studio.trim_clip(clip="talk", start=0.5, end=2.7)
    file, length = await studio.exported(f"ep{suffix}"), round(Timeline(studio.project).seconds * 48000)
    samples = footage.samples(file)
    # ffmpeg 5 decodes the whole of AAC's last frame, whatever length the file states.
    assert (footage.streams(file)["audio"]["duration_ts"] if suffix == ".m4a" else len(samples)) == length
    assert footage.onset(samples) == pytest.approx(0.5, abs=0.001)


@each_format
async def test_the_bytes_are_the_same_with_or_without_the_cache(studio, tmp_path, suffix):
    await studio.record(footage.sound(tmp_path / "talk.wav", 2), footage.still(tmp_path / "art.png"))
    await studio.chapters(chapters=["0:00 One", "0:01 Two"])
    first, cached = await studio.exported(f"a{suffix}"), await studio.exported(f"b{suffix}")
    shutil.rmtree(studio.cache.root)
    assert first.read_bytes() == cached.read_bytes() == (await studio.exported(f"c{suffix}")).read_bytes()


async def test_an_edit_is_heard_in_the_next_export(studio):
    await studio.record()
    await studio.exported("ep.mp3")
    await studio.mix_audio(loudness=-20)
    assert footage.loudness(await studio.exported("ep.mp3"))[0] == pytest.approx(-20, abs=0.5)


async def test_the_cover_is_the_named_still_or_the_thumbnail_or_the_backdrop_or_none(studio, tmp_path):
    async def cover(**args):
        picture = tags_of(await studio.exported("ep.mp3", **args))[2]
        return picture and colour_of(picture)

    await studio.record()
    await studio.bring(*(footage.still(tmp_path / f"{name}.png", name) for name in ("red", "green", "blue")))
    assert (await cover(), tags_of(studio.exports / "ep.mp3")[0]) == (None, "bench")
    await studio.set_backdrop(asset="red")
    assert await cover() == "red"
    await studio.thumbnail(asset="green")
    assert await cover() == "green"
    await studio.thumbnail(asset="green", text=".", place="top")
    assert (await cover(), await cover(cover="blue")) == ("green", "blue")
    with pytest.raises(Refusal, match="`talk` is not a still"):
        await cover(cover="talk")


async def test_a_recordings_own_cover_art_is_kept(studio):
    await studio.record(recording("with-attached-pic.mp3"))
    assert tags_of(await studio.exported("ep.flac"))[2].size == (1400, 1400)


async def test_a_video_gives_its_sound_and_a_silent_one_is_refused(studio, tmp_path):
    await studio.record(footage.video(tmp_path / "talk.mp4"))
    assert list(footage.streams(await studio.exported("EP.MP3"))) == ["audio"]
    await studio.mix_audio(mute=True)
    with pytest.raises(Refusal, match="has no sound"):
        await studio.exported("ep.mp3")


async def test_an_export_over_the_original_recording_is_undone(studio):
    original = footage.sound(studio.exports / "talk.wav", 2)
    content = original.read_bytes()
    await studio.record(original)
    assert (await studio.exported("talk.wav")).read_bytes() != content
    await studio.tools["export"].undo(studio.last.inverse, studio.last)
    assert original.read_bytes() == content


async def test_a_title_for_a_file_that_has_none_is_refused(studio):
    with pytest.raises(Refusal, match=r"no title in \.mp4 files.*\.mp3, \.m4a, \.wav or \.flac"):
        await studio.export(to="ep.mp4", title="One")


async def test_the_gate_of_an_export_with_only_a_path_is_about_only_that(studio):
    tool = studio.tools["export"]
    args = tool.foresee(ExportArgs(to="ep.mp4"), Forecast(studio.project))
    assert await tool.subject(args, studio.context(tool, args)) == {"to": "ep.mp4"}


async def test_a_wav_has_cue_points_for_sound_editors(studio):
    await studio.record()
    await studio.chapters(chapters=["0:00 One", "0:02 Two"])
    content = (await studio.exported("ep.wav")).read_bytes()
    assert struct.unpack_from("<I", content, 4) == (len(content) - 8,)
    (without_id3 := studio.exports / "cues.wav").write_bytes(content[: content.rindex(b"id3 ")])
    assert probed_chapters(without_id3) == [(0, "One"), (2, "Two")]


def test_a_wav_past_4_gb_states_its_whole_length(tmp_path):
    hours, file = 7, tmp_path / "long.wav"
    length, chapters = hours * 3600 * 48000, [Chapter(Fraction(0), "One"), Chapter(Fraction(25000), "Late")]
    before, after = around_samples(Tags("Long", chapters=chapters), length)
    with file.open("wb") as sparse:
        sparse.write(before)
        sparse.seek(length * 4, 1)
        sparse.write(after)
    found = probed(file)
    assert struct.unpack_from("<4s16xQ", before) == (b"RF64", file.stat().st_size - 8)
    assert (found["streams"][0]["duration_ts"], found["format"]["tags"]["title"]) == (length, "Long")
    assert probed_chapters(file) == [(0, "One"), (25000, "Late")]
    file.unlink()
