"""`render` with `start` and `end`."""

from fractions import Fraction

import pytest

from studiobay.acts.tool import Forecast
from studiobay.base.model import digest
from studiobay.base.problems import Refusal
from studiobay.video.chapters import Chapter
from studiobay.video.clips import Asset
from studiobay.video.cues import Cue
from studiobay.video.parts import Part
from studiobay.video.render import Render
from studiobay_activities.tools.render import RenderArgs
from tests.support import footage
from tests.support.studio import Studio


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


def level(samples):
    return float((samples**2).mean() ** 0.5)


@pytest.mark.parametrize("audio", ["aac", "lossless"])
async def test_it_has_those_very_frames_and_the_sound_in_step(studio, tmp_path, audio):
    await studio.bring(footage.numbered(tmp_path / "a.mp4", 4, rate=10, sound=footage.bursts([(0, 0.5), (2.5, 3.5)])))
    await studio.set_format(rate=10)
    await studio.place_clip(asset="a", end=1)
    await studio.place_clip(asset="a", start=2)

    part = await studio.watch(start=0.7, end="0:02.2", audio=audio)

    assert footage.frame_numbers(part) == [7, 8, 9, *range(20, 32)]
    assert footage.onset(heard := footage.samples(part)) == pytest.approx(0.8, abs=0.012 if audio == "aac" else 0.005)
    assert float(footage.streams(part)["audio"]["duration"]) == pytest.approx(1.5, abs=0.002)
    assert abs(heard[71_990:72_000]).max() < abs(heard).max() / 5, "it ends without a click"
    assert studio.rendered.summary.startswith("rendered a part: 0:00.7–0:02.2 of 0:03, in draft")
    assert (await studio.measure_render()).result["part"] == studio.rendered.result["part"] == "0:00.7–0:02.2 of 0:03"


async def test_it_shares_chunks_with_the_episode_and_reads_no_other_recording(studio, tmp_path):
    await studio.bring(*(footage.video(tmp_path / f"{n}.mp4", 1, rate=5, sound=f"sin({n}000*t)/5") for n in "1234"))
    await studio.assemble()
    away = studio.media.file(studio.project.get(Asset, "4").media)
    away.rename(hidden := tmp_path / "hidden")

    await studio.watch(start=0.4, end=3)
    assert (studio.rendered.result["chunks_encoded"], studio.rendered.result["chunks_reused"]) == (3, 0)

    hidden.rename(away)
    await studio.watch()
    assert (studio.rendered.result["chunks_encoded"], studio.rendered.result["chunks_reused"]) == (2, 2)


async def test_it_is_at_the_loudness_target_unless_it_holds_only_a_pause(studio, tmp_path):
    sound = "sin(2*PI*440*t)*if(lt(t,2),0.3,if(lt(t,4),0.08,0.002))"
    await studio.bring(footage.video(tmp_path / "a.mp4", 6, rate=5, sound=sound))
    await studio.assemble()

    assert footage.loudness(await studio.watch(start=2.2, end=3.8))[0] == pytest.approx(-14, abs=0.4)
    assert footage.loudness(await studio.watch(start=4.2))[0] < -45


async def test_fades_and_music_are_where_they_are_in_the_episode(studio, tmp_path):
    await studio.bring(
        footage.video(tmp_path / "a.mp4", 8, rate=5, sound=None),
        footage.sound(tmp_path / "song.wav", 2, "0.2*sin(2*PI*(300+200*gte(t,1))*t)"),
    )
    await studio.assemble()
    await studio.mix_audio(music="song")

    middle = footage.samples(await studio.watch(start=2.2, end=4))
    assert [round(footage.pitch(it)) for it in (middle[:24_000], middle[-24_000:])] == [300, 500]
    assert level(middle[1000:9000]) == pytest.approx(level(middle[-9000:-1000]), rel=0.02)
    ending = footage.samples(await studio.watch(start=7))
    assert level(ending[-9000:]) < level(ending[:9000]) / 3


async def test_a_damaged_one_is_made_again_as_the_same_part(studio):
    await studio.set_format(rate=5)
    await studio.add_title_card(text="Hello")
    (await studio.watch(start=1, end=2)).unlink()

    assert (await studio.measure_render()).result["seconds"] == 1


async def test_all_of_the_episode_is_no_part_and_keeps_its_recipe(studio):
    await studio.set_format(rate=5)
    await studio.add_title_card(text="Hello")

    await studio.watch(start=0, end=3.1)

    render = studio.project.get(Render)
    assert "part" not in studio.rendered.result
    assert "part" not in render.to_text()
    assert digest(render.recipe) == digest([render.preset, render.settings, render.renderer])


@pytest.mark.parametrize(
    ("times", "why"),
    [
        ({"start": 5, "end": 2}, "0:05–0:02 holds no frame"),
        ({"end": 0}, "holds no frame"),
        ({"start": 1, "end": 1.001}, "holds no frame"),
        ({"start": 10}, "0:10 is past the end of the episode, which is 0:10 long"),
        ({"start": 5, "end": "1:00"}, "1:00 is past the end"),
        ({"start": -1}, "between 0 and"),
    ],
)
async def test_a_range_that_the_episode_does_not_hold_is_refused(studio, times, why):
    studio.imagine("a", seconds=10)
    await studio.assemble()
    with pytest.raises(Refusal, match=why):
        await studio.render(**times)


async def test_its_estimate_is_that_of_its_own_length(studio):
    studio.imagine("a", seconds=600)
    await studio.assemble()
    whole, part, rest = (
        studio.tools["render"].estimate(RenderArgs(**times), Forecast(studio.project)).seconds - 1
        for times in ({}, {"start": 60, "end": 90}, {"start": 300})
    )
    assert (part, rest) == pytest.approx((whole / 20, whole / 2))


def test_its_captions_and_chapters_count_from_its_start():
    part = Part(start=10, end=30, of=60)
    spans = {"before": (0, 10.1), "across": (9, 12), "inside": (15, 17), "last": (29, 33), "after": (30, 35)}
    cues = part.cues(Cue(Fraction(start), Fraction(end), text) for text, (start, end) in spans.items())
    assert [(cue.start, cue.end, cue.text) for cue in cues] == [(0, 2, "across"), (5, 7, "inside"), (19, 20, "last")]

    def chapters(*starts):
        return [(it.start, it.title) for it in part.chapters([Chapter(Fraction(at), str(at)) for at in starts])]

    assert chapters(0, 5, 20, 30) == [(0, "5"), (10, "20")]
    assert chapters(0, 10.25, 29.75) == [(0, "10.25")]
    assert chapters(20) == [(10, "20")]
    assert chapters() == []
