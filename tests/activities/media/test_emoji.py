"""Emoji are drawn in colour, and are laid out as letters are."""

import subprocess
import sys

import numpy as np
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.visuals import Thumbnail
from studiobay_activities.media.lettering.emoji import runs
from studiobay_activities.media.lettering.emoji_font import paints
from studiobay_activities.media.lettering.items import TextItem
from tests.support import footage
from tests.support.lettering import CANVAS, drawn, extent, near, script_of
from tests.support.speech import SpeechStudio

RED, GREEN, BLUE = (244, 67, 54), (124, 179, 66), (25, 118, 210)
"""Of 🟥, 🟩 and 🟦, in the font's palette."""
FAMILY = "👨\u200d👩\u200d👧\u200d👦"
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


def inked(frames):
    return frames.max(axis=-1) > 40


def coloured(frames):
    return np.ptp(frames, axis=-1) > 40


def in_new_process(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


def test_emoji_have_the_fonts_colours(tmp_path):
    for frame, colour in zip(drawn(tmp_path, "🟥", "🟩", "🟦"), (RED, GREEN, BLUE), strict=True):
        assert near(frame[176:184, 316:324], colour, within=3).all()


def test_an_emoji_stands_a_little_above_and_below_the_capitals_and_does_not_move_them(tmp_path):
    plain, beside = drawn(tmp_path, "H", "H 🟥")
    letter, emoji = extent(near(beside, 255, within=60)), extent(coloured(beside))

    assert (letter.top, letter.bottom) == extent(near(plain, 255, within=60))[:2]
    assert 1.3 < emoji.height / letter.height < 1.6
    assert abs((letter.top - emoji.top) - (emoji.bottom - letter.bottom)) <= 3
    assert abs(emoji.width - emoji.height) <= 2
    assert emoji.left > letter.right


def test_a_sequence_is_one_picture_and_not_that_of_its_first_character(tmp_path):
    sequences = ["👍🏿", "\u261d🏽", FAMILY, "👩🏽\u200d🚀", "🇯🇵", SCOTLAND, "🏳\ufe0f\u200d🌈"]
    sequences += ["1\ufe0f\u20e3", "#\u20e3", "\u2764\ufe0f", "©\ufe0f"]
    [one] = drawn(tmp_path, "|😀|")
    wholes = drawn(tmp_path, *(f"|{sequence}|" for sequence in sequences))
    firsts = drawn(tmp_path, *(f"|{sequence[0]}|" for sequence in sequences))

    for sequence, whole, first in zip(sequences, wholes, firsts, strict=True):
        assert extent(inked(whole)).width == extent(inked(one)).width, sequence
        assert (np.abs(whole - first).max(axis=-1) > 30).sum() > 200, sequence


def test_every_emoji_of_the_font_is_found_whole():
    # The font also has the parts of keycaps, and private codes from before Unicode had flags.
    emoji = [one for one in paints() if not one.isascii() and one != "\u20e3" and one < "\U000f0000"]

    assert len(emoji) > 3900
    for one in emoji:
        assert [run.emoji for run in runs(f"a{one}\ufe0fb")] == ["", one, ""]


def test_a_sequence_that_the_font_lacks_is_shown_as_its_parts(tmp_path):
    joined, apart = drawn(tmp_path, "🟥\u200d🟦", "🟥🟦")
    assert coloured(joined).any() and (joined == apart).all()


def test_digits_and_symbols_in_the_text_style_are_white(tmp_path):
    frames = drawn(tmp_path, "1", "#", "*", "©", "™", "\u2764", "\u2764\ufe0e", "\u26a1\ufe0e", "\u25b6\ufe0e")
    assert near(frames, 255, within=60).any(axis=(1, 2)).all()
    assert not coloured(frames).any()


def test_the_text_after_an_emoji_keeps_its_size_weight_and_colour(tmp_path):
    [plain, after] = drawn(tmp_path, "🟥\nAfter", "H\nAfter")
    assert extent(inked(plain[184:])) == pytest.approx(extent(inked(after[184:])), abs=1)
    assert plain[184:].sum(axis=(0, 1)) == pytest.approx(after[184:].sum(axis=(0, 1)), rel=0.01)


@pytest.mark.parametrize(("word", "rightward"), [("word", True), ("שלום", False), ("مرحبا", False)])
def test_emoji_follow_the_direction_of_the_words(tmp_path, word, rightward):
    [frame] = drawn(tmp_path, f"🟥 {word} 🟩🟦")
    parts = (near(frame, RED), near(frame, 255), near(frame, GREEN), near(frame, BLUE))

    lefts = [extent(part).left for part in parts]

    assert lefts == sorted(lefts, reverse=not rightward)


def test_emoji_wrap_and_none_is_lost_or_split(tmp_path):
    one, many = drawn(tmp_path, "🇫🇷", "🇫🇷" * 30)
    assert extent(inked(many)).height > 1.8 * extent(inked(one)).height
    assert many.sum() / one.sum() == pytest.approx(30, abs=0.4)


def test_the_box_of_a_caption_is_even_and_goes_round_its_emoji(tmp_path):
    plain, frame = drawn(tmp_path, "H", "🟥 H 🟥", style="caption", background="white")
    box, emoji = extent(frame.min(axis=-1) < 200), extent(coloured(frame))

    assert box[:2] == extent(plain.min(axis=-1) < 200)[:2]
    assert min(emoji.left - box.left, box.right - emoji.right, emoji.top - box.top, box.bottom - emoji.bottom) >= 3
    assert np.ptp(frame[box.top + 1, box.left + 2 : box.right - 2], axis=0).max() <= 2


def test_too_many_emoji_at_once_are_refused():
    def titles(starts):
        return [TextItem("🇪🇨" * 40, "", "top", start, start + 1) for start in starts]

    assert script_of(titles([0, 1]), CANVAS).count("Dialogue") == 2
    with pytest.raises(Refusal, match="over 100,000 shapes"):
        script_of(titles([0, 0]), CANVAS)


async def test_titles_and_thumbnails_have_emoji(studio, tmp_path):
    await studio.add_title_card(text="a 🟥", subtitle="b 🟩", seconds=0.04)
    await studio.add_title(text="c 🟦", style="lower_third")
    [frame] = footage.frames(await studio.watch(crf=10), 640, 360)
    assert [near(frame, colour).sum() > 100 for colour in (RED, GREEN, BLUE)] == [True] * 3
    assert studio.rendered.result["notes"] == []

    await studio.bring(footage.still(tmp_path / "black.png", "black"))
    await studio.thumbnail(asset="black", text="🟥")
    [picture] = footage.frames(studio.media.file(studio.project.get(Thumbnail).media), 640, 360)
    assert near(picture[176:184, 316:324], RED, within=6).all()


async def test_a_burned_caption_shows_its_emoji_for_just_its_frames(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.bring(footage.video(tmp_path / "a.mp4", 3, rate=2, picture="color"))
    await studio.place_clip(asset="a")
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nStop 🟥\n", encoding="utf-8")
    await studio.transcribe(src="a.srt")
    await studio.captions(burn=True)
    frames = footage.frames(await studio.watch(crf=10), 640, 360)

    with_words = near(frames, 255, within=60).any(axis=(1, 2))
    assert with_words.any() and not with_words.all()
    assert (near(frames, RED).any(axis=(1, 2)) == with_words).all()


async def test_an_emoji_fades_with_its_words(studio):
    await studio.set_format(rate=5)
    card = await studio.add_title_card(text="H\n🟥", seconds=2)
    await studio.fade_clip(clip=card.result["clip"], fade_in=1)
    frames = footage.frames(await studio.watch(crf=10), 640, 360)

    words, emoji = (frames[:, near(frames[-1], colour), 0].mean(axis=1) for colour in (255, RED))
    assert 0.2 < words[2] / words[-1] < 0.6
    assert emoji / emoji[-1] == pytest.approx(words / words[-1], abs=0.05)


async def test_an_emoji_newer_than_the_font_is_a_box_and_is_named(studio):
    await studio.add_title_card(text="\U0001faff", seconds=0.04)
    assert near(footage.frames(await studio.watch(), 640, 360), 255, within=80).any()
    assert "the emoji font is older than \U0001faff" in studio.rendered.warnings[0]


def test_text_without_emoji_loads_nothing_for_them():
    loaded = in_new_process("""
import sys
from studiobay_activities.media.lettering.drawing import Canvas, Design, Places, TextItem, arranged, script
canvas, item = Canvas(640, 360, 1, "fit"), TextItem("#1 “Привет” © שלום", "こんにちは…", "card", 0, 1)
script(arranged([item], Design(Places.on(canvas), canvas.look, {})), canvas)
print(*sys.modules)""")

    assert {"regex", "numpy", "fontTools.fontBuilder"}.isdisjoint(loaded)


def test_threads_that_read_the_font_for_the_first_time_get_the_same_shapes():
    counts = in_new_process("""
import sys
from concurrent.futures import ThreadPoolExecutor
from studiobay_activities.media.lettering.emoji_shapes import shapes
sys.setswitchinterval(1e-5)
print(*map(len, ThreadPoolExecutor(8).map(shapes, "😀" * 8)))""")

    assert len(counts) == 8 and len(set(counts)) == 1
