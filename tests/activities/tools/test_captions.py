import pytest

from studiobay.acts.authority import Authority
from studiobay.acts.cell import content_of
from studiobay.acts.tool import Forecast
from studiobay.base.model import digest
from studiobay.base.problems import Refusal, parse
from studiobay.plans.compiler import Compiler
from studiobay.plans.outline import Outline
from studiobay.video.captions import BurnedCaptions
from studiobay.video.clips import Asset, Clip
from studiobay.video.render import Render
from studiobay_activities.speech.burned import burned_cues
from studiobay_activities.speech.sidecar import caption_language
from studiobay_activities.speech.stored import references
from studiobay_activities.tools.export import Export
from tests.support import footage
from tests.support.speech import SpeechStudio


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "Hello there. Not this. Goodbye.")
    return studio


def outdates_a_render(studio, name, **given):
    tool = studio.tools[name]
    return Render.is_outdated_by(
        tool.footprint(tool.foresee(parse(tool.Args, given), Forecast(studio.project))), studio.cells
    )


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
    plain = Render.source_digest(studio.project)
    assert not outdates_a_render(studio, "captions", lines=1)
    await studio.captions(lines=1)
    assert Render.source_digest(studio.project) == plain
    assert await burned_cues(studio.project, studio.media) == []

    await studio.captions(burn=True)
    assert Render.source_digest(studio.project) != plain
    assert outdates_a_render(studio, "captions", line_length=10)
    await studio.captions(line_length=10)
    assert [cue.text for cue in await burned_cues(studio.project, studio.media)][:2] == ["Hello", "there."]

    await studio.captions(remove=True)
    assert Render.source_digest(studio.project) == plain
    assert await studio.cues() == []


async def test_highlighting_burns_captions_in_and_stays_until_it_is_turned_off(studio):
    await studio.captions(highlight=False)
    assert studio.project.find(BurnedCaptions) is None
    for args, lit in ({"highlight": True}, True), ({"burn": True, "lines": 1}, True), ({"highlight": False}, False):
        await studio.captions(**args)
        assert studio.project.get(BurnedCaptions).highlight is lit
    with pytest.raises(Refusal, match="Only captions that are burned in"):
        await studio.captions(burn=False, highlight=True)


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
    misspelt = Render.source_digest(studio.project)

    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:01,500\nHello\n")
    await studio.transcribe(src="a.srt")
    assert Render.source_digest(studio.project) != misspelt
    lit = footage.frames(await studio.watch(), 160, 90).max(axis=(1, 2, 3)) > 100
    assert list(lit.nonzero()[0]) == list(range(30, 45))


def compiled(studio, *steps):
    outline = Outline.of({"steps": [{"tool": tool, "args": args} for tool, args in steps]}, "")
    return Compiler(studio.tools, [], Forecast(studio.project)).compile(outline, Authority())


async def run_plan(studio, *steps):
    """Every step is foreseen before the first one runs, unlike calls one by one."""
    for step in compiled(studio, *steps).steps:
        tool = studio.tools[step.tool]
        ctx = studio.context(tool, args := parse(tool.Args, step.args))
        await tool.run(args, ctx)
        studio.cells = {key: text for key, text in (studio.cells | ctx.project.changes).items() if text}


@pytest.fixture
async def recorded(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.bring(footage.video(tmp_path / "a.mp4", 2))
    await studio.assemble()
    for name, text in ("wrong", "Helo to all of you"), ("right", "Hello to all of you"):
        (tmp_path / f"{name}.srt").write_text(f"1\n00:00:00,000 --> 00:00:02,000\n{text}\n")
    await studio.transcribe(src="wrong.srt")
    studio.tools["export"] = Export([tmp_path], studio.ffmpeg, studio.cache)
    return studio


BURN, RENDER, CHECK = ("captions", {"burn": True}), ("render", {}), ("export", {"to": "a.mp4"})
CORRECT, NARROW = ("transcribe", {"src": "right.srt"}), ("captions", {"line_length": 10})
REMOVE, UNBURN = ("captions", {"remove": True}), ("captions", {"burn": False})


@pytest.mark.parametrize(
    ("later", "shown"),
    [
        ([CORRECT], ["Hello to all of you"]),
        ([("transcribe", {"src": "right.srt", "reburn": False})], ["Hello to all of you"]),
        ([NARROW], ["Helo to\nall of you"]),
        ([REMOVE], []),
        ([UNBURN, NARROW], []),
    ],
)
@pytest.mark.parametrize("same_plan", [True, False])
async def test_burned_captions_are_as_the_last_step_leaves_them(recorded, later, shown, same_plan):
    for steps in [[BURN, *later]] if same_plan else [[BURN], later]:
        await run_plan(recorded, *steps)
    assert [cue.text for cue in await burned_cues(recorded.project, recorded.media)] == shown


@pytest.mark.parametrize("late", [CORRECT, NARROW, REMOVE, UNBURN])
async def test_a_plan_is_refused_only_if_it_changes_captions_that_its_render_shows(recorded, late):
    for steps in [RENDER, late], [NARROW, RENDER, late], [BURN, UNBURN, RENDER, late]:
        assert len(compiled(recorded, *steps, CHECK).steps) == len(steps) + 1
    with pytest.raises(Refusal, match="No render shows the timeline as s2_"):
        compiled(recorded, BURN, RENDER, late, CHECK)
    await recorded.captions(burn=True)
    assert compiled(recorded, RENDER, ("captions", {"language": "de"}), CHECK)
    with pytest.raises(Refusal, match="No render shows the timeline as s1_"):
        compiled(recorded, RENDER, late, CHECK)


async def test_stored_burned_captions_keep_their_digest_until_their_words_change(studio):
    await studio.recording("unused", "Never heard.", place=False)
    studio.put(BurnedCaptions(transcripts={asset: ref.words for asset, ref in references(studio.project).items()}))
    shown = {key: content_of(key, studio.cells[key]) for key in ("clip/a", "burned_captions")}
    as_stored = digest([{"cells": shown, "order": ["a"]}, {"a": studio.project.get(Asset, "a").media.sha256}])
    assert Render.source_digest(studio.project) == as_stored
    await studio.recording("unused", "Other words.", place=False)
    assert Render.source_digest(studio.project) == as_stored
    await studio.recording("a", "Hello here. Not this. Goodbye.", place=False)
    assert Render.source_digest(studio.project) != as_stored
    assert (await burned_cues(studio.project, studio.media))[0].text == "Hello here."
