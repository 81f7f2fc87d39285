"""Where words lie in a frame, and that they can be read there."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from studiobay.video.anchors import Placement
from studiobay.video.style import Style
from studiobay_activities.media.lettering.colours import BLACK, WHITE, contrast, mixed
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.line_wrap import balanced, paragraphs
from studiobay_activities.media.lettering.look import Look
from studiobay_activities.media.lettering.timing import text_items
from studiobay_activities.media.presets import Canvas
from studiobay_activities.speech.burned import burned_cues
from tests.support.lettering import CANVAS, extent, frames_of, near
from tests.support.speech import SpeechStudio

WIDE, SQUARE, TALL = (Canvas(*size, Fraction(2), "fit") for size in ((640, 360), (360, 360), (360, 640)))
ACCENT, GREY = (0xFF, 0xD2, 0x3F), (128, 128, 128)


@pytest.fixture
def studio(tmp_path):
    return SpeechStudio(tmp_path)


async def items_of(studio, canvas):
    project = studio.project
    return text_items(project, Placement(project), canvas, await burned_cues(project, studio.media))


def covered(frames):
    return ~near(frames, GREY)


def test_words_can_be_read_whatever_the_colours_and_whatever_is_behind_their_plate():
    chance = random.Random(1)
    for _ in range(300):
        asked = {name: f"#{chance.randbytes(3).hex()}" for name in ("colour", "background", "accent")}
        asked |= {"colour": asked["background"]} if chance.random() < 0.2 else {}
        look = Look.of(Style(**{name: it for name, it in asked.items() if chance.random() < 0.7}))
        plates = [mixed(footage, look.background, look.opacity) for footage in (BLACK, WHITE)]
        for ink in look.colour, look.quiet, look.unlit, look.accent:
            assert min(contrast(ink, behind) for behind in (look.background, *plates)) >= 3, asked


def test_a_colour_that_is_given_alone_is_kept_and_the_other_suits_it():
    assert Look.of(Style()) == Look()
    for colour in "#000080", "#ff0000", "#ffff00", "#777777":
        assert Look.of(Style(colour=colour)).colour == Look.of(Style(background=colour)).background == colour


@pytest.mark.parametrize("text", ["AVAST, Wavy To. Yo", "שלום עולם טוב מאוד", "مرحبا بالعالم الجميل جدا"])
async def test_each_word_lights_up_in_turn_and_none_moves(studio, tmp_path, text):
    await studio.recording("a", text.replace(".", ""))
    await studio.captions(highlight=True)
    [item] = await items_of(studio, WIDE)
    frames = frames_of(tmp_path, [item], WIDE)[1:8:2]

    lit = [extent(near(frame, ACCENT, within=40)) for frame in frames]
    in_order = lit if text.isascii() else lit[::-1]
    assert all(one.right < following.left for one, following in pairwise(in_order))
    # The accent has as much red as white has, so that channel shows the letters' shapes alone.
    assert np.ptp(frames[..., 0], axis=0).max() <= 6


async def test_a_word_is_lit_on_the_same_frames_wherever_a_chunk_begins(studio, tmp_path):
    await studio.recording("a", "one two three four")
    await studio.captions(highlight=True)
    [item] = await items_of(studio, WIDE)
    assert (frames_of(tmp_path, [item.during(3, 7)], WIDE) == frames_of(tmp_path, [item], WIDE)[3:7]).all()


async def test_a_word_is_underlined_where_no_colour_would_set_it_apart(studio, tmp_path):
    await studio.recording("a", "one two")
    await studio.captions(highlight=True)
    frames = frames_of(tmp_path, await items_of(studio, WIDE), replace(WIDE, look=Look.of(Style(accent=WHITE))))
    assert (np.abs(frames[1] - frames[3]).max(axis=-1) > 100).sum() > 30


async def test_vertical_captions_are_large_and_short_and_clear_of_a_phones_buttons(studio, tmp_path):
    text = "Internationally everyone understands what WOMBATS WOULD WANT"
    await studio.recording("a", text)
    await studio.captions(burn=True)
    items, [wide] = await items_of(studio, TALL), await items_of(studio, WIDE)

    assert " ".join(item.text for item in items).split() == text.split()
    assert max(len(line) for item in items for line in item.text.split("\n")) <= 16
    assert [item.start for item in items[1:]] == [item.end for item in items[:-1]]
    assert items[0].size > 1.5 * wide.size
    taken = extent(covered(frames_of(tmp_path, items, TALL, "gray")).any(axis=0))
    assert taken.bottom <= 0.8 * 640 and taken.right <= 0.88 * 360
    assert taken.top > (640 + 360 * 9 / 16) / 2, "below a wide picture that is shown whole"
    assert [cue[2] for cue in await studio.cues()] == [wide.text]

    await studio.captions(line_length=42)
    assert [item.text for item in await items_of(studio, TALL)] == [wide.text]


@pytest.mark.parametrize("canvas", [WIDE, SQUARE, TALL], ids=["wide", "square", "vertical"])
@pytest.mark.parametrize("shape", [{}, {"lines": 3, "line_length": 10}, {"line_length": 80}], ids=str)
async def test_captions_and_titles_never_touch_and_a_title_stays_put(studio, tmp_path, canvas, shape):
    await studio.recording("a", "Yes. Considerably overcomplicated misunderstandings notwithstanding everything")
    await studio.captions(highlight=True, **shape)
    await studio.add_title(text="A guest whose name needs a second line in any frame", subtitle="Role", seconds=6)
    title, *captions = await items_of(studio, canvas)

    above, below = (covered(frames_of(tmp_path, it, canvas, "gray")) for it in ([title], captions))

    assert (above == above[0]).all()
    assert extent(above[0]).bottom < extent(below.any(axis=0)).top


def test_titles_that_are_shown_at_once_make_way_for_each_other(tmp_path):
    items = [TextItem("Name", "Role", style, 0, 1) for style in ("lower_third", "lower_third", "top", "top", "centre")]
    canvas = replace(TALL, rate=Fraction(1))
    alone = sum(covered(frames_of(tmp_path, [item], canvas, "gray")).sum() for item in items)
    assert covered(frames_of(tmp_path, items, canvas, "gray")).sum() == pytest.approx(alone, rel=0.01)


async def test_a_title_that_made_way_stays_put_in_a_chunk_that_begins_after_the_other_has_gone(studio, tmp_path):
    await studio.recording("a", "one two three four")
    await studio.add_title(text="Host", seconds=2)
    await studio.add_title(text="Guest", at=1, seconds=3)
    host, guest = await items_of(studio, WIDE)
    whole = frames_of(tmp_path, [host, guest], WIDE)
    assert (frames_of(tmp_path, [guest.during(6, 8)], WIDE) == whole[6:]).all()


@pytest.mark.parametrize("height", [360, 720, 1080])
def test_the_rule_of_a_lower_third_is_as_tall_as_its_plate(tmp_path, height):
    items = [TextItem("Name", "", "lower_third", 0, 1), TextItem("Name\nMore", "Role", "lower_third", 1, 2)]
    for frame in frames_of(tmp_path, items, replace(CANVAS, width=height * 16 // 9, height=height), "gray"):
        rule = extent(near(frame, ACCENT))
        assert rule[:2] == extent(covered(frame[:, rule.right + 1 :]))[:2]


def lines_of(text, measure):
    return ["".join(it.typed for it in line) for line in balanced(*paragraphs(text, None, bold=True), measure)]


def test_lines_are_even_and_keep_their_paragraphs_direction():
    assert lines_of("How rockets reach their orbit", 11) == ["How rockets", "reach their orbit"]
    assert lines_of("今日は、晴れです。", 3.5) == ["今日", "は、晴", "れで", "す。"]
    assert lines_of("שלום Python עולם", 2.9) == ["\u200f" + word for word in ("שלום", "Python", "עולם")]
