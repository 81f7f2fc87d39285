import json

import pytest

from studiobay.base.problems import Refusal
from studiobay_activities.speech.transcript_text import transcript_text
from tests.support.speech import SpeechStudio, give_speakers


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "Welcome back. A saga undoes steps. The end.")
    await studio.recording("b", "Steps of a workflow. Nothing else.", place=False)
    await studio.trim_clip(clip="a", start=2)
    return studio


async def test_the_cut_is_read_in_episode_time_with_the_source_times_to_edit_by(studio):
    assert (await studio.read_transcript(end=4)).result == {
        "passages": [{"start": 0.2, "end": 3.8, "text": "A saga undoes steps.", "clip": "a", "source": [2.2, 5.8]}],
        "next": None,
        "not_transcribed": [],
    }


async def test_a_recording_is_read_uncut(studio):
    first, *_ = (await studio.read_transcript(asset="a")).result["passages"]
    assert first == {"start": 0.2, "end": 1.8, "text": "Welcome back."}


async def test_a_cut_with_no_transcript_says_so_rather_than_seeming_silent(studio):
    del studio.cells["transcript/a"]
    assert (await studio.read_transcript()).result == {"passages": [], "next": None, "not_transcribed": ["a"]}


async def test_pages_fit_in_a_result_and_give_every_sentence_once(studio):
    sentences = [f"Предложение номер {number}." for number in range(300)]
    await studio.recording("long", " ".join(sentences), place=False)
    pages, start = [], 0
    while start is not None:
        result = (await studio.read_transcript(asset="long", start=start)).result
        assert len(json.dumps(result, ensure_ascii=False).encode()) < 16_000
        pages.append([row["text"] for row in result["passages"]])
        start = result["next"]
    assert len(pages) > 1
    assert [text for page in pages for text in page] == sentences


async def test_search_gives_the_exact_phrase_first_and_says_where_the_cut_has_it(studio):
    assert (await studio.search_footage(query="Undoes steps")).result["passages"] == [
        {
            "asset": "a",
            "start": 4.2,
            "end": 5.8,
            "text": "undoes steps.",
            "in_cut": 2.2,
            "in_cut_end": 3.8,
            "within": "A saga undoes steps.",
        },
        {"asset": "b", "start": 0.2, "end": 3.8, "text": "Steps of a workflow.", "in_cut": None},
    ]


async def test_search_finds_what_was_cut_and_nothing_that_was_never_said(studio):
    (found,) = (await studio.search_footage(query="welcome", asset="a")).result["passages"]
    assert (found["start"], found["in_cut"]) == (0.2, None)
    nothing = (await studio.search_footage(query="kubernetes")).result
    assert (nothing["passages"], nothing["found"], "nearest" in nothing) == ([], 0, False)
    with pytest.raises(Refusal, match="no asset `c`"):
        await studio.search_footage(query="welcome", asset="c")


def marked(result):
    def line(row):
        return " ".join(f"[{it['text']}]" if it["cut"] else it["text"] for it in row.get("parts", ())) or row["text"]

    return [(row["start"], line(row)) for row in result["passages"]]


async def test_what_was_cut_is_shown_where_it_was(studio):
    await studio.cut_text(text="undoes")
    result = (await studio.read_transcript(cuts=True)).result
    assert marked(result) == [(0.2, "[Welcome back.]"), (0.2, "A saga [undoes] steps."), (3.44, "The end.")]
    assert [row["text"] for row in result["passages"]] == ["", "A saga steps.", "The end."]
    assert result["not_in_cut"] == ["b"]
    whole = (await studio.read_transcript(asset="a", cuts=True)).result
    assert marked(whole) == [(0.2, "[Welcome back.]"), (2.2, "A saga [undoes] steps."), (6.2, "The end.")]


async def test_words_that_were_moved_are_not_cut_and_a_cut_is_shown_once(studio):
    await studio.trim_clip(clip="a", end=6)
    await studio.place_clip(asset="a", end=2)
    await studio.place_clip(asset="a", start=2, end=6)
    lines = [text for _, text in marked((await studio.read_transcript(cuts=True)).result)]
    assert lines == ["A saga undoes steps.", "[The end.]", "Welcome back.", "A saga undoes steps."]


async def test_a_long_cut_is_shown_by_its_ends(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", " ".join(f"Line {number}." for number in range(100)))
    await studio.trim_clip(clip="a", end=2)
    lines = [text for _, text in marked((await studio.read_transcript(cuts=True)).result)]
    assert lines == ["Line 0.", "[Line 1.]", "[… 97 more lines …]", "[Line 99.]"]


async def test_pages_give_every_cut_line_once_though_it_takes_no_time(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", " ".join(f"Line {number}. Oh. No." for number in range(200)))
    await studio.cut_text(text="oh no", occurrence="all")
    lines, start = [], 0
    while start is not None:
        result = (await studio.read_transcript(cuts=True, start=start)).result
        lines, start = lines + [text for _, text in marked(result)], result["next"]
    assert lines == [line for number in range(200) for line in (f"Line {number}.", "[Oh.]", "[No.]")]


async def test_speakers_part_lines_and_cues_and_are_named(tmp_path, monkeypatch):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "so it was no way um. Yes.")
    give_speakers(monkeypatch, ["Ann", None, "Ann", "Bob", "Bob", "Bob", "Bob"])
    await studio.cut_fillers()
    await studio.captions()
    rows = (await studio.read_transcript(end=4)).result["passages"]
    assert [(row["speaker"], row["text"]) for row in rows] == [("Ann", "so it was"), ("Bob", "no way Yes.")]
    assert [text for _, _, text in await studio.cues()] == ["so it was", "no way Yes."]
    assert (await studio.search_footage(query="no way")).result["passages"][0]["speaker"] == "Bob"
    assert await transcript_text(studio.project, studio.media) == "0:00.2  Ann: so it was\n\n0:03.2  Bob: no way Yes.\n"


async def test_the_text_file_needs_a_transcript_of_the_cut(studio):
    del studio.cells["transcript/a"]
    with pytest.raises(Refusal, match="Run `transcribe` first"):
        await transcript_text(studio.project, studio.media)


async def test_search_offers_what_is_spelt_like_a_phrase_that_is_not_said(studio):
    (near,) = (await studio.search_footage(query="work flaw")).result["nearest"]
    assert (near["asset"], near["start"], near["text"]) == ("b", 3.2, "workflow.")
