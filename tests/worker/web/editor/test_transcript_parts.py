"""What the editor is told of the transcript."""

import json
from types import SimpleNamespace

import pytest

from studiobay_worker.web.editor.revisions import Revision
from studiobay_worker.web.editor.transcript import transcript
from studiobay_worker.web.editor.transcript_suggestions import suggestions
from tests.support.speech import SpeechStudio, give_speakers


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "One two three. Four um six. Seven eight nine.")
    return studio


async def told(studio, endpoint=transcript, **query):
    return json.loads((await endpoint(SimpleNamespace(media=studio.media), Revision(studio.project), **query)).body)


async def test_cut_words_and_title_cards_are_in_their_place_and_known_words_are_not_sent_again(studio):
    [recording] = (await told(studio))["recordings"]
    assert (recording["texts"][1], recording["times"][2:4]) == (" two", [1200, 1800])
    await studio.cut_range(start=3, end=5)
    await studio.add_title_card(text="Card", id="card", seconds=1, before="a")
    await studio.set_speed(clip="a-2", speed=2)

    now = await told(studio, have=recording["version"])
    assert now["recordings"] == [{"asset": "a", "version": recording["version"]}]
    assert now["parts"] == [
        {"asset": "", "showing": "card", "text": "Card", "muted": False, "times": [0, 0, 1, 1]},
        ["a", "a", 0, 3, 1, 0, 3, 1],
        ["a", "a", 3, 5],
        ["a", "a", 5, 9, 4, 5, 9, 2],
    ]
    await studio.correct_text(text="two", to="too")
    assert (await told(studio, have=recording["version"]))["recordings"][0]["texts"][1] == " too"


async def test_a_teaser_shows_as_cut_only_the_rest_of_its_sentence(studio):
    await studio.place_clip(asset="a", id="teaser", start=4, end=6, before="a")
    parts = [part[1:4] + ["heard"] * (len(part) > 4) for part in (await told(studio))["parts"]]
    assert parts == [["teaser", 3, 4], ["teaser", 4, 6, "heard"], ["a", 0, 9, "heard"]]


async def test_parts_of_a_recording_that_were_placed_one_by_one_do_not_show_each_other_as_cut(studio):
    await studio.trim_clip(clip="a", end=3)
    await studio.place_clip(asset="a", id="late", start=6, before="a")
    parts = [part[1:4] + ["heard"] * (len(part) > 4) for part in (await told(studio))["parts"]]
    assert parts == [["late", 6, 9, "heard"], ["a", 0, 3, "heard"], ["a", 3, 6]]


async def test_each_speaker_has_a_paragraph(studio, monkeypatch):
    give_speakers(monkeypatch, ["host"] * 6 + ["guest"] * 3)
    assert (await told(studio))["recordings"][0]["paragraphs"] == [[0, "host"], [6, "guest"]]


async def test_a_filler_is_suggested_in_each_showing(studio):
    await studio.place_clip(asset="a", id="again")
    fillers = (await told(studio, suggestions))["fillers"]
    assert [first for first, _ in fillers] == [{"asset": "a", "index": 4, "showing": it} for it in ("a", "again")]
