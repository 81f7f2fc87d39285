import json

import pytest

from studiobay.base.problems import Refusal
from tests.support.speech import SpeechStudio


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
        assert len(json.dumps(result)) < 16_000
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
            "within": "A saga undoes steps.",
        },
        {"asset": "b", "start": 0.2, "end": 3.8, "text": "Steps of a workflow.", "in_cut": None},
    ]


async def test_search_finds_what_was_cut_and_nothing_that_was_never_said(studio):
    (found,) = (await studio.search_footage(query="welcome", asset="a")).result["passages"]
    assert (found["start"], found["in_cut"]) == (0.2, None)
    assert (await studio.search_footage(query="kubernetes")).result == {"passages": [], "found": 0}
    with pytest.raises(Refusal, match="no asset `c`"):
        await studio.search_footage(query="welcome", asset="c")
