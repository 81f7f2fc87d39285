"""The typeface is the same on every machine, and any text fits the frame."""

import io
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pymupdf_fonts
import pytest
from fontTools.ttLib import TTFont

from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.look import Look
from studiobay_activities.media.lettering.typeface import FAMILY, fonts_in
from studiobay_activities.media.presets import Canvas
from tests.support import footage
from tests.support.fonts import only_fonts_in
from tests.support.lettering import CANVAS, frames_of, script_of
from tests.support.studio import Studio

LONG = [
    "word " * 60,
    "W" * 300,
    "Щ" * 149 + " " + "@" * 150,
    "WWWWWWWWWWWWWW " * 20,
    "no\u00a0break\u3000" * 33,
    "line\n" * 60,
    "a\n" * 150,
    "x" + " " * 298 + "x",
    "שלום עולם " * 30,
    "ششش" * 100,
    "กำลัง" * 60,
    "ԱՄՓՈՓՈՒՄ" * 37,
    "⬜" * 300,
    "🇯🇵 a " * 60,
]


@pytest.fixture
def system_fonts(tmp_path, monkeypatch):
    """Gives ffmpeg a system with only these font files."""

    def install(*files):
        (folder := tmp_path / f"system{len(files)}").mkdir()
        for number, content in enumerate(files):
            (folder / f"{number}.ttf").write_bytes(content)
        only_fonts_in(folder, monkeypatch)

    return install


def namesake(code):
    """Another typeface, under the name of ours."""
    font = TTFont(io.BytesIO(pymupdf_fonts.myfont(code)))
    for record in font["name"].names:
        if record.nameID in (1, 4, 16):
            record.string = FAMILY
    font.save(file := io.BytesIO())
    return file.getvalue()


async def lettered(folder):
    studio = Studio(folder)
    await studio.add_title_card(text="Title Привет Ελλάδα", subtitle="שלום مرحبا ไทย नमस्ते \\ 😀 \u2714", seconds=0.04)
    render = await studio.watch()
    assert studio.rendered.result["notes"] == []
    return render


async def test_text_is_the_same_whatever_fonts_the_system_has(tmp_path, system_fonts):
    usual = await lettered(tmp_path / "a")
    assert (footage.frames(usual, 320, 180) > 200).mean() > 0.005

    system_fonts()
    assert (await lettered(tmp_path / "it's: a, [b]; \\c=é %d")).read_bytes() == usual.read_bytes()
    system_fonts(namesake("fimo"), namesake("fimbo"))
    assert (await lettered(tmp_path / "c")).read_bytes() == usual.read_bytes()


async def test_system_fonts_fill_in_and_a_letter_is_drawn_once_its_font_is_installed(studio, system_fonts):
    await studio.add_title_card(text="a ♞", seconds=0.04)
    system_fonts()
    boxed = await studio.watch()
    assert "no font has ♞" in studio.rendered.result["notes"][0]

    system_fonts(pymupdf_fonts.myfont("symbol2"))
    assert await studio.watch() != boxed
    assert studio.rendered.result["notes"] == []


@pytest.mark.parametrize("size", [(640, 360), (360, 640), (360, 360)], ids=["wide", "vertical", "square"])
def test_the_longest_text_of_any_kind_stays_inside_the_frame_in_every_style(tmp_path, monkeypatch, size):
    styles = ("card", "centre", "top", "lower_third", "caption")
    shown = [[(text, subtitle, style)] for text in LONG for subtitle in ("", text) for style in styles]
    shown += [[(text, text, style) for style in styles[2:]] for text in LONG]
    shown += [[(text, "", f"thumbnail_{place}")] for text in LONG for place in ("top", "centre", "bottom")]
    lines = [TextItem(*one, frame, frame + 1) for frame, together in enumerate(shown) for one in together]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.ass").write_text(script_of(lines, Canvas(*size, Fraction(1), "fit")), encoding="utf-8")
    graph = f"color=black:{size[0]}x{size[1]}:1:d={len(shown)},ass=a.ass:shaping=complex:fontsdir={fonts_in(tmp_path)}"

    raw = footage.ffmpeg("-f", "lavfi", "-i", graph, "-pix_fmt", "gray", "-f", "rawvideo", "-")

    for together, ink in zip(shown, np.frombuffer(raw, np.uint8).reshape(-1, size[1], size[0]) > 4, strict=True):
        assert ink.any() and ink.sum() == ink[12:-12, 12:-12].sum(), together


@pytest.mark.parametrize("style", ["card", "caption"])
def test_what_looks_like_markup_has_the_ink_of_all_its_characters(tmp_path, style):
    texts = [r"a\Nb", r"a\nb", r"a\hb", r"{\an8}a", "{a}", "}{", r"\{a\}", r"\\N", "a\\", "a\\\nb", "<i>a</i>", "&lt;"]
    texts += ["\\🟥", "{🟥}", "%{n}", "a\n[Fonts]\n;b"]
    characters = sorted(set("".join(texts)) - {"\n"})
    items = [TextItem(text, "", style, frame, frame + 1) for frame, text in enumerate(characters + texts)]
    frames = frames_of(tmp_path, items, replace(CANVAS, look=Look(background="#000000")))
    ink = dict(zip(characters + texts, frames.sum(axis=(1, 2, 3)), strict=True))

    assert all(ink[character] for character in characters)
    for text in texts:
        assert ink[text] == pytest.approx(sum(ink.get(character, 0) for character in text), rel=0.02), text
