import shutil

import numpy as np
import pytest
from fontTools.ttLib import TTCollection, TTFont
from PIL import Image

from studiobay.base.problems import Refusal
from studiobay.video.render import Render
from studiobay.video.style import Style
from studiobay.video.visuals import Thumbnail
from studiobay_activities.media.lettering.typeface import bundled
from tests.support import footage
from tests.support.fonts import bars, only_fonts_in
from tests.support.lettering import extent, near
from tests.support.studio import Studio

PINK, NAVY, CREAM = (255, 64, 160), (16, 32, 96), (255, 240, 192)


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


def logo(path, colour=PINK):
    picture = Image.new("RGBA", (120, 60))
    picture.paste((*colour, 255), (10, 10, 110, 50))
    picture.save(path)
    return path.name


async def frames(studio):
    return footage.frames(await studio.watch(crf=8), 640, 360)


async def card(studio, text, subtitle=""):
    """The ink of a card that is shown alone."""
    await studio.add_title_card(text=text, subtitle=subtitle, seconds=0.04, id="card")
    [frame] = await frames(studio)
    await studio.remove_clip(clip="card")
    return frame.min(axis=-1) > 128


async def test_cards_titles_and_thumbnails_have_the_colours_and_the_logo(studio, tmp_path):
    await studio.bring(footage.still(tmp_path / "green.png", "green"))
    await studio.set_style(colour="#FFF0C0", background="102060", logo=logo(tmp_path / "logo.png"))
    await studio.set_format(rate=1)
    await studio.add_title_card(text="Card", seconds=1)
    await studio.place_clip(asset="green", end=2)
    await studio.add_title(text="Name", at=1, seconds=1)
    await studio.thumbnail(at=2, text="Words")
    *lettered, bare = await frames(studio)
    lettered += [*footage.frames(studio.media.file(studio.project.get(Thumbnail).media), 640, 360)]

    for frame in lettered:
        assert min(near(frame, colour, within=16).sum() for colour in (PINK, NAVY, CREAM)) > 100
        shown = extent(near(frame, PINK, within=30))
        assert shown.width / shown.height == pytest.approx(2.5, rel=0.15)
    assert near(bare, (0, 128, 0)).all()

    await studio.set_style(watermark=True)
    on_card, _, marked = await frames(studio)
    assert (on_card == lettered[0]).all()
    assert near(marked, PINK).sum() == near(marked[:60, 540:], PINK).sum() > 100


async def test_a_logo_that_would_be_lost_in_the_background_gets_a_panel(studio, tmp_path):
    await studio.set_style(background="#102060", logo=logo(tmp_path / "logo.png", NAVY))
    panel = (await card(studio, "."))[:190]
    inside = panel[slice(*extent(panel)[:2]), slice(*extent(panel)[2:])]
    assert inside.shape[1] > 100 and 0.25 < 1 - inside.mean() < 0.75


async def test_a_logo_is_as_large_whatever_clear_margin_it_was_saved_with(studio, tmp_path):
    Image.new("RGB", (100, 40), "white").save(tmp_path / "tight.png")
    (sheet := Image.new("RGBA", (900, 900))).paste("white", (700, 30, 800, 70))
    sheet.save(tmp_path / "sheet.png")
    await studio.set_style(logo="tight.png")
    tight = await card(studio, "A")
    await studio.set_style(logo="sheet.png")
    assert (await card(studio, "A") == tight).all()


async def test_colours_that_cannot_be_read_together_are_mended_and_it_says_so(studio):
    done = await studio.set_style(colour="#202020", background="black")
    assert done.warnings == [f"#202020 cannot be read on #000000, so it is drawn as {done.result['colour']}"]
    await studio.add_title_card(text="HHH", seconds=0.04)
    assert (await frames(studio)).max() > 110


async def test_a_change_encodes_only_the_chunks_that_show_it(studio, tmp_path):
    await studio.bring(footage.numbered(tmp_path / "a.mp4", 3, rate=2))
    for second in range(3):
        await studio.place_clip(asset="a", start=second, end=second + 1)
    await studio.add_title(text="Top", style="top", seconds=1)
    await studio.add_title_card(text="Card", seconds=1)
    await studio.watch()

    for change, chunks in ({"colour": "gold", "background": "navy"}, 2), ({"logo": logo(tmp_path / "logo.png")}, 1):
        await studio.set_style(**change)
        assert studio.project.find(Render) is None
        await studio.watch()
        assert studio.rendered.result["chunks_encoded"] == chunks


async def test_a_font_is_set_as_large_as_the_default_whatever_its_own_line_height(studio, tmp_path):
    usual = extent(await card(studio, "H"))
    for line in 1000, 2400:
        await studio.set_style(font=bars(tmp_path / f"{line}.ttf", line=line).name)
        own = extent(ink := await card(studio, "H"))
        assert ink.sum() > 0.95 * own.width * own.height
        assert own[:2] == pytest.approx(usual[:2], abs=1)


async def test_letters_that_the_font_lacks_are_set_in_the_default(studio, tmp_path):
    usual = await card(studio, "Zéש")
    await studio.set_style(font=bars(tmp_path / "bars.ttf").name)
    assert (await card(studio, "Zéש") == usual).all()
    assert studio.rendered.result["notes"] == []


@pytest.mark.parametrize("kind", ["variable", "collection", "two files"])
async def test_titles_are_in_the_bold_and_subtitles_in_the_regular(studio, tmp_path, kind):
    thin, thick = bars(tmp_path / "a.ttf", thickness=200), bars(tmp_path / "b.ttf", thickness=400, weight=700)
    if kind == "collection":
        (both := TTCollection()).fonts = [TTFont(thick), TTFont(thin)]
        both.save(thin)
    elif kind == "variable":
        bars(thin, thickness=200, variable=True)
    await studio.set_style(font=thin.name, accent="red", **({"bold_font": thick.name} if kind == "two files" else {}))

    ink = await card(studio, "H", "H")

    title, subtitle = extent(ink[:190]), extent(ink[190:])
    assert [title.width / title.height, subtitle.width / subtitle.height] == pytest.approx([4 / 7, 2 / 7], abs=0.09)


async def test_a_font_that_was_named_renders_the_same_on_a_worker_that_lacks_it(studio, tmp_path, monkeypatch):
    (system := tmp_path / "system").mkdir()
    bars(system / "a.ttf", name="House Bars", thickness=200)
    bars(system / "b.ttf", name="House Bars", thickness=600, weight=700)
    only_fonts_in(system, monkeypatch)
    assert (await studio.set_style(font="house bars")).result["font"] == "House Bars"
    first = await card(studio, "H")
    assert extent(first).width / extent(first).height == pytest.approx(6 / 7, abs=0.06)

    shutil.rmtree(system)
    shutil.rmtree(tmp_path / "cache")
    assert (await card(studio, "H") == first).all()
    assert studio.rendered.result["chunks_encoded"] == 1
    assert (await studio.set_style(font="Ubuntu")).result["font"] == "Ubuntu"


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        ({"font": "text.ttf"}, "text.ttf is not a font"),
        ({"font": "empty.ttf"}, "empty.ttf is not a font"),
        ({"font": "cut.ttf"}, "damaged or cut off"),
        ({"font": "web.woff2"}, "is a web font"),
        ({"font": "gone.ttf"}, "There is no file"),
        ({"font": "../outside.ttf"}, "media_roots"),
        ({"font": "Ubunto"}, "Did you mean `Ubuntu`"),
        ({"bold_font": "Ubuntu"}, "no `font` to go with"),
        ({"colour": "#12345"}, "not a solid colour"),
        ({"colour": 594}, "not a solid colour"),
        ({"background": "#11223380"}, "not a solid colour"),
        ({"accent": "rgb(300, 0, 0)"}, "not a solid colour"),
        ({"colour": None}, "in quotes"),
        ({"logo": "text.ttf"}, "text.ttf"),
        ({"logo": "drawing.svg"}, "Give a PNG"),
        ({"logo": "clear.png"}, "clear all over"),
        ({"logo": "../outside.png"}, "media_roots"),
        ({"logo": "mark"}, "no asset `mark`"),
        ({"watermark": True}, "no logo"),
    ],
    ids=str,
)
async def test_bad_input_is_refused_and_changes_nothing(studio, tmp_path, args, reason):
    contents = {"text.ttf": b"words", "empty.ttf": b"", "cut.ttf": bundled("fimo")[:9000], "web.woff2": b"wOF2 "}
    for name, content in (contents | {"drawing.svg": b"<svg/>"}).items():
        (tmp_path / name).write_bytes(content)
    Image.new("RGBA", (8, 8)).save(tmp_path / "clear.png")
    with pytest.raises(Refusal) as refused:
        await studio.set_style(**args)
    assert reason in " ".join(map(str, refused.value.problems))
    assert not studio.cells


async def test_what_is_left_out_stays_and_default_takes_a_choice_back(studio, tmp_path):
    await studio.bring(footage.still(tmp_path / "mark.png"))
    await studio.set_style(font="Ubuntu", colour="gold", logo="mark", watermark=True)
    await studio.set_style(background="rgb(0, 0, 128)", logo="none", font="default")
    assert studio.project.get(Style) == Style(colour="#ffd700", background="#000080")


async def test_a_new_episode_keeps_a_copy_of_the_shows_style(studio, tmp_path):
    studio.set_up_with({"font": bars(tmp_path / "show.ttf").name, "accent": "red", "logo": logo(tmp_path / "l.png")})
    assert (await studio.add_title_card(text="A", seconds=0.04)).summary.endswith("in the show's style")
    first = await frames(studio)
    assert near(first, PINK).any()

    for used in "show.ttf", "l.png":
        (tmp_path / used).unlink()
    shutil.rmtree(tmp_path / "cache")
    studio.set_up_with({"background": "teal"})
    await studio.add_title_card(text="B", seconds=0.04)
    assert np.abs((await frames(studio))[0] - first[0]).max() == 0

    await studio.set_style(reset=True, colour="white")
    assert studio.project.get(Style) == Style(background="#008080", colour="#ffffff")


async def test_an_episode_that_was_begun_before_the_settings_had_a_style_stays_as_it_is(studio):
    await studio.add_title_card(text="A")
    studio.set_up_with({"background": "teal"})
    await studio.add_title_card(text="B")
    assert studio.project.find(Style) is None
    await studio.set_style(accent="red")
    assert studio.project.get(Style) == Style(accent="#ff0000")


async def test_a_fault_in_the_settings_is_named_as_theirs(studio):
    studio.set_up_with({"logo": "gone.png"})
    with pytest.raises(Refusal, match=r"\[style\] in the settings: There is no file gone.png"):
        await studio.add_title_card(text="A")
