from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from studiobay.base.media import MediaRef, pictures_in
from studiobay.base.problems import Refusal
from studiobay.video.transcript import Transcribed, Transcript, Word
from tests.support import footage
from tests.support.speech import SpeechStudio
from tests.support.takes import colour

CHECKS = "color=white,geq=lum='255*mod(floor(X/4)+floor(Y/4),2)':cb=128:cr=128"


@pytest.fixture
def studio(tmp_path):
    return SpeechStudio(tmp_path)


async def seen(studio, **args):
    return [studio.media.file(ref) for ref in pictures_in((await studio.look(**args)).result)]


def pixels(file):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB"), float)


async def transcribe(studio, asset, *words):
    timed = [Word(Fraction(str(start)), Fraction(str(end)), f" {text}") for start, end, text in words]
    ref = await studio.media.add_bytes(Transcript("en", timed).to_bytes(), ".json")
    studio.put(Transcribed(media=ref, language="en", words=len(words)), asset)


async def test_a_moment_is_that_frame_of_the_cut_and_says_where_it_is_from(studio, tmp_path):
    await studio.bring(footage.numbered(tmp_path / "a.mp4"))
    await studio.place_clip(asset="a", start=1, id="late")
    await studio.place_clip(asset="a", end=1, id="early")

    done = await studio.look(at=[0.5, "0:01.1", 2, 0.5])

    assert done.summary == "looked at the episode at 0:00.5, 0:01.1, 0:01.97"
    moments = done.result["moments"]
    assert [(it["clip"], it["source_at"]) for it in moments] == [("late", 1.5), ("early", 0.1), ("early", 0.967)]
    assert [footage.frame_numbers(studio.media.file(MediaRef(**it["picture"]))) for it in moments] == [[45], [3], [29]]
    assert not studio.derived
    assert [footage.frame_numbers(file) for file in await seen(studio, asset="a")] == [[7], [22], [37], [52]]


@pytest.mark.parametrize("preset", ["draft", pytest.param("vertical", marks=pytest.mark.slow)])
async def test_it_is_the_frame_that_a_render_has(studio, tmp_path, preset):
    await studio.bring(footage.video(tmp_path / "a.mp4"), footage.still(tmp_path / "box.png", "orange"))
    await transcribe(studio, "a", (0.2, 1.8, "Captioned"))
    await studio.place_clip(asset="a", end=1, id="one")
    await studio.place_clip(asset="a", start=1.2, id="two")
    await studio.fade_clip(clip="two", crossfade=0.4)
    await studio.set_format(preset=preset, fit="blur")
    await studio.reframe(box=[0.5, 0, 0.3, 1])
    await studio.set_style(logo="box", watermark=True)
    await studio.captions(burn=True)
    await studio.add_title(text="A title", at=0)
    await studio.add_overlay(asset="box", at=0.2, place="top_left")
    await studio.zoom(asset="a", box=[0.1, 0.1, 0.6, 0.6], start=0.5, end=1.5)
    await studio.blur(asset="a", box=[0.3, 0.3, 0.3, 0.3])

    [file] = await seen(studio, at=0.8)

    assert pixels(file).shape[:2] == {"draft": (360, 640), "vertical": (1280, 720)}[preset]
    render = await studio.watch(preset=preset, crf=10, start=23 / 30, end=26 / 30)
    apart = np.abs(footage.frames(render, 96, 96).astype(int) - footage.frames(file, 96, 96))
    assert apart[1].mean() < 2.5
    assert apart[1].max() < 50
    assert apart[1].mean() < min(apart[0].mean(), apart[2].mean()) / 2


async def test_a_source_is_shown_whole_with_nothing_but_its_blurs(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", size="160x120", picture=CHECKS))
    await studio.assemble()
    await studio.add_title(text="A title", at=0)
    await studio.zoom(asset="a", box=[0.6, 0.6, 0.3, 0.3], ease=0)
    await studio.blur(asset="a", box=[0, 0, 0.5, 1])

    [picture] = map(pixels, await seen(studio, asset="a", at=1))
    [strip] = map(pixels, await seen(studio, asset="a", at=1, cut=True))

    assert picture.shape == (120, 160, 3)
    for frame in (picture, strip[40:160, 648:808]):
        assert frame[10:-10, 10:70].std() < 10
        assert frame[10:-10, 96:150].std() > 100


@pytest.mark.slow
async def test_a_take_a_photo_and_a_sound_can_be_looked_at(studio, tmp_path):
    cameras = (footage.video(tmp_path / f"{it}.mp4", picture=f"color={it}", sound=None) for it in ("red", "blue"))
    voice = footage.sound(tmp_path / "mic.wav", 2, footage.bursts([(0.5, 1)]))
    await studio.bring(*cameras, voice, footage.still(tmp_path / "photo.png", "lime", "3000x1000"))
    await studio.sync(assets=["red", "blue", "mic"], offsets={"red": 0, "blue": 0, "mic": 0.4})
    await studio.set_layout(layout="side_by_side", members=["red", "blue"])

    [take] = map(pixels, await seen(studio, asset="take", at=1))
    assert [colour(take[45, column]) for column in (40, 120)] == ["red", "blue"]
    [photo] = map(pixels, await seen(studio, asset="photo", at=[3, 99]))
    assert (photo.shape, colour(photo[9, 9])) == ((426, 1280, 3), "lime")
    for asset, cut, pause in (("mic", False, 0.3), ("take", True, 0.7)):
        [strip] = (await studio.look(asset=asset, at=0.2, cut=cut)).result["cuts"]
        assert strip["after"]["quiet_seconds"] == pytest.approx(pause, abs=0.011)
        assert strip["before"]["quiet_seconds"] == 0.2


@pytest.fixture
async def talk(studio, tmp_path):
    await studio.bring(footage.talk(tmp_path / "a.mp4", 8, [(0.5, 2), (2.5, 3), (5, 5.5), (6, 7)]))
    await studio.assemble()
    return studio


WORDS = ((0.5, 2, "one"), (2.5, 3, "two"), (5, 5.5, "three"), (6, 7, "four"))


async def test_a_cut_in_a_pause_has_its_words_and_the_length_of_the_pause(talk):
    await talk.cut_range(start=3.2, end=4.7)
    [bare] = (await talk.look(at=3, cut=True)).result["cuts"]
    await transcribe(talk, "a", *WORDS)

    done = await talk.look(at=[2.5, 4], cut=True)

    [cut] = done.result["cuts"]
    assert (done.summary, bare["words"], bare["before"]) == ("looked at the cut at 0:03.2", None, cut["before"])
    sides = [(it["clip"], it["source_at"], it["level_db"], it["quiet_seconds"]) for it in (cut["before"], cut["after"])]
    assert sides == [("a", 3.2, -60, pytest.approx(0.2, abs=0.02)), ("a-2", 4.7, -60, pytest.approx(0.3, abs=0.02))]
    assert [(it["text"], it["start"]) for it in cut["words"]] == [
        ("one", 0.5),
        ("two", 2.5),
        ("three", 3.5),
        ("four", 4.5),
    ]
    assert not list(talk.cache.root.glob("samples/*"))


async def test_a_cut_inside_a_word_says_so_even_if_the_captions_have_dropped_it(talk):
    await transcribe(talk, "a", *WORDS)
    await talk.cut_range(start=2.6, end=4.7)

    done = await talk.look(at=3, cut=True)

    [cut] = done.result["cuts"]
    assert done.summary == "looked at the cut at 0:02.6, inside “two”"
    assert cut["before"]["inside_word"] == {"text": "two", "source_start": 2.5, "source_end": 3}
    assert cut["before"]["level_db"] > -30
    assert "inside_word" not in cut["after"]
    assert {"text": "two", "start": 2.5, "end": 2.6} in cut["words"]
    wave = pixels(talk.media.file(MediaRef(**cut["picture"])))[320]
    assert [wave[column, 0] < 100 for column in (300, 530, 625, 690, 800)] == [True, False, True, False, True]


async def test_a_split_cuts_no_word_but_a_trim_does_and_so_would_a_cut_of_the_source(talk):
    await transcribe(talk, "a", *WORDS)
    await talk.split_clip(clip="a", at=2.7)
    await talk.trim_clip(clip="a-2", end=6.5)
    done = await talk.look(at=[0, 3, 6.5], cut=True)
    assert done.summary == "looked at the start at 0:00; the split at 0:02.7; the end at 0:06.5, inside “four”"
    assert (done.result["cuts"][0]["before"], done.result["cuts"][2]["after"]) == (None, None)
    done = await talk.look(asset="a", at=2.7, cut=True)
    assert done.summary == "looked at a at 0:02.7, inside “two”"
    assert [it["text"] for it in done.result["cuts"][0]["words"]] == ["one", "two"]


@pytest.mark.slow
async def test_a_crossfade_is_marked_at_its_middle_and_music_does_not_fill_its_pause(talk, tmp_path):
    await talk.bring(footage.sound(tmp_path / "song.wav", 8))
    await talk.mix_audio(music="song")
    await talk.cut_range(start=3.6, end=4.4)
    await talk.fade_clip(clip="a-2", crossfade=0.4)

    done = await talk.look(at=3, cut=True)

    [cut] = done.result["cuts"]
    assert (done.summary, cut["crossfade"]) == ("looked at the crossfade at 0:03.4", 0.4)
    assert [cut[side]["quiet_seconds"] for side in ("before", "after")] == pytest.approx([0.4, 0.4], abs=0.02)


@pytest.mark.parametrize(
    ("args", "told"),
    [
        ({"at": 1}, "timeline of bench is empty"),
        ({"asset": "a", "at": [1, "1:00"]}, "1:00 is past the end of a"),
        ({"asset": "b"}, "no asset `b`"),
        ({"asset": "photo", "cut": True}, "is a still"),
        ({"at": list(range(9))}, "at most 8"),
        ({"at": "soon"}, "Write a time"),
    ],
)
async def test_what_cannot_be_shown_is_refused(studio, args, told):
    studio.imagine("a", seconds=10)
    studio.imagine("photo", seconds=0, rate=None, sound_tracks=0)
    with pytest.raises(Refusal, match=told):
        await studio.look(**args)
