import json
import random

import pytest
from pydantic_ai import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart, UserPromptPart

from studiobay_activities.models.abridging import abridged
from studiobay_activities.models.prompt_facts import as_data
from studiobay_activities.models.shortening import Shortener, Shortening

LINES = [f"[{n}.0-{n}.9] This is the sentence numbered {n}." for n in range(100)]
OPENING = ModelRequest([UserPromptPart("Request: Trim it\n\n" + as_data({"transcript_of_the_cut": LINES}))])


def turn(tool, args=None, **result):
    text = json.dumps({"done": f"did {tool}", **result})
    return [ModelResponse([ToolCallPart(tool, args or {}, "id")]), ModelRequest([ToolReturnPart(tool, text, "id")])]


def edit(entry):
    return turn("cut_text", {"text": f"word {entry}"}, entry=entry, cuts=[[1, 2]] * 5)


def page(start=None, **more):
    return turn("read_transcript", start and {"start": start}, passages=LINES, **more)


def shortener(*turns):
    return Shortener([OPENING, *(message for pair in turns for message in pair)], with_pictures=False)


def whole(sent):
    return [len(json.loads(message.parts[0].content).get("passages", ())) == len(LINES) for message in sent[2::2]]


def test_every_page_of_the_latest_reading_stays_through_any_number_of_edits():
    turns = [page(next=50), page(50), edit(1), page(next=40), page(40), *map(edit, range(2, 30))]
    conversation = shortener(*turns)

    sent = conversation.sent(conversation.without_outdated(Shortening()))

    assert whole(sent)[:5] == [False, False, False, True, True]
    assert json.loads(sent[6].parts[0].content) == {"done": "did cut_text", "entry": 1}
    assert sent[0].parts[0].content == OPENING.parts[0].content


def test_the_opening_transcript_goes_only_while_a_whole_later_one_is_there():
    conversation = shortener(page(), edit(1), edit(2))
    shortening = conversation.without_outdated(Shortening())

    assert LINES[0] not in conversation.sent(shortening)[0].parts[0].content
    assert LINES[0] in conversation.sent(shortening.but(results_before=2))[0].parts[0].content


def test_what_was_sent_changes_seldom_so_that_a_cache_holds():
    turns, shortening, sent, changes = [], Shortening(), [], 0
    for number in range(1, 61):
        turns.append(turn("read_timeline", clips=LINES[:10]) if number % 3 == 0 else edit(number))
        conversation = shortener(*turns)
        shortening = conversation.without_outdated(shortening)
        before, sent = sent, [message.parts[0].__dict__.get("content") for message in conversation.sent(shortening)]
        changes += sent[: len(before)] != before

    assert 2 <= changes <= 8


@pytest.mark.parametrize("seed", range(20))
def test_it_fits_any_room_and_keeps_the_request_and_every_calls_reply(seed):
    chance = random.Random(seed)
    conversation = shortener(*(chance.choice([page(n), edit(n)]) for n in range(1, chance.randint(1, 40))))
    room = chance.choice([2500, 4000, 8000, 30_000])

    shortening = conversation.within(Shortening(), room)

    opening, *rest = conversation.sent(shortening)
    assert conversation.size(shortening) <= room
    assert opening.parts[0].content.startswith("Request: Trim it")
    assert json.loads(opening.parts[0].content.splitlines()[-1])["transcript_of_the_cut"][0] == LINES[0]
    assert [type(message) for message in rest] == [ModelResponse, ModelRequest] * (len(rest) // 2)


def test_turns_that_are_left_out_are_recalled_by_their_edits():
    conversation = shortener(edit(7), page(), *map(edit, range(8, 30)))

    opening = conversation.sent(conversation.within(Shortening(), 5000))[0].parts[0].content

    assert '"entry":7' in opening and "did read_transcript" not in opening


def test_a_new_reading_is_whole_again_once_there_is_room():
    conversation = shortener(page(1), edit(1), page(2))

    sent = conversation.sent(conversation.within(Shortening(longest=700, results_before=1), 20_000))

    assert whole(sent)[-1]


def test_tools_that_are_called_by_name_do_not_outdate_each_other():
    def used(name):
        return turn("use_tool", {"name": name}, passages=LINES)

    conversation = shortener(used("read_regions"), edit(1), used("measure_render"), edit(2))

    assert whole(conversation.sent(Shortening(outdated_as_of=4))) == [True, False, True, False]


def test_an_abridged_page_says_what_it_lacks_and_does_not_lead_past_it():
    result = json.loads(abridged(json.dumps({"passages": LINES, "next": 100}), 1000))

    *kept, note = result.pop("passages")
    assert (kept, result) == (LINES[: len(kept)], {})
    assert note.startswith(f"{100 - len(kept)} more are left out")
