import pytest

from studiobay.problems import Refusal, parse
from studiobay.timeline import Clip
from studiobay.tool import Forecast
from studiobay_activities.speech.burned import burned_cues
from studiobay_activities.speech.sidecar import caption_language
from tests.support import footage
from tests.support.speech import SpeechStudio


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "Hello there. Not this. Goodbye.")
    return studio


def outdates_a_render(studio, name, **given):
    tool = studio.tools[name]
    return tool.footprint(tool.foresee(parse(tool.Args, given), Forecast.of(studio.project))).changes_what_is_shown


async def test_captions_follow_cuts_made_after_them(studio):
    assert (await studio.cues(), caption_language(studio.project)) == ([], "")
    await studio.captions()
    assert not any(key.startswith("clip/") for key in studio.last.project.reads)
    await studio.cut_text(text="not this", margin=0.2)
    assert await studio.cues() == [(0.2, 2.1, "Hello there."), (2.2, 3, "Goodbye.")]
    await studio.move_clip(clip="a")
    assert await studio.cues() == [(0.2, 1.2, "Goodbye."), (1.2, 3, "Hello there.")]


async def test_a_muted_clip_has_no_captions(studio):
    await studio.captions()
    studio.put(studio.project.get(Clip, "a").but(muted=True), "a")
    assert await studio.cues() == []


async def test_the_language_is_the_one_most_spoken_unless_set(studio):
    await studio.recording("b", "Hallo", language="de")
    await studio.captions()
    assert caption_language(studio.project) == "en"
    await studio.captions(language="PT_br")
    assert caption_language(studio.project) == "pt-BR"


async def test_only_burned_captions_call_for_a_new_render(studio):
    plain = studio.project.timeline_digest()
    assert not outdates_a_render(studio, "captions", lines=1)
    await studio.captions(lines=1)
    assert studio.project.timeline_digest() == plain
    assert await burned_cues(studio.project, studio.media) == []

    await studio.captions(burn=True)
    assert studio.project.timeline_digest() != plain
    assert outdates_a_render(studio, "captions", line_length=10)
    await studio.captions(line_length=10)
    assert [cue.text for cue in await burned_cues(studio.project, studio.media)][:2] == ["Hello", "there."]

    await studio.captions(remove=True)
    assert studio.project.timeline_digest() == plain
    assert await studio.cues() == []


async def test_captions_need_a_transcript(tmp_path):
    with pytest.raises(Refusal, match="Run `transcribe` first"):
        await SpeechStudio(tmp_path).captions()


async def test_corrected_words_reach_the_picture_and_only_while_they_are_said(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.bring(footage.video(tmp_path / "a.mp4", 2, picture="color=black"))
    await studio.assemble()
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHelo\n")
    assert not outdates_a_render(studio, "transcribe", src="a.srt")
    await studio.transcribe(src="a.srt")
    await studio.captions(burn=True)
    misspelt = studio.project.timeline_digest()

    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:01,500\nHello\n")
    await studio.transcribe(src="a.srt")
    assert studio.project.timeline_digest() != misspelt
    lit = footage.frames(await studio.watch(), 160, 90).max(axis=(1, 2, 3)) > 100
    assert list(lit.nonzero()[0]) == list(range(30, 45))
