import random
from fractions import Fraction

import pytest

from studiobay.video.anchors import Placement
from studiobay.video.chapters import episode_chapters
from studiobay.video.clips import Clip, Format, View
from studiobay.video.sound import Music
from studiobay.video.takes import Switches, TakeView
from studiobay.video.timecode import Timecode
from studiobay.video.visuals import Overlay
from tests.support.editors import NTSC, SUFFIXES, frames_played, import_text, recording, take, without, written

each_format = pytest.mark.parametrize("suffix", SUFFIXES)
SEEDS = 6
SPEEDS = (1, 1, 1, 1, 2, Fraction(3, 2), Fraction(1, 2), Fraction(137, 100), Fraction(1, 4), 16)


def cut_at_random(studio, chance, assets, rate, seconds=700):
    for n in range(chance.randint(1, 12)):
        speed = chance.choice(SPEEDS)
        frames = max(int(speed), chance.choice([1, 2, 3, chance.randint(4, 60), chance.randint(60, 2000)]))
        last = int(seconds * rate) - frames
        first = chance.choice([0, last, *chance.sample(range(last), 6)])
        traits = {
            "crossfade": chance.choice([0, 0, chance.randint(1, 40) / rate]),
            "muted": n > 0 and chance.random() < 0.2,
        }
        times = {"start": first / rate, "end": (first + frames) / rate}
        studio.put(Clip(asset=chance.choice(assets), **times, rate=rate, position=(n,), speed=speed, **traits), f"c{n}")


async def assert_comes_back(studio, suffix, seed):
    """Into the project that it came from, which it leaves as it is, and into one that has only the assets."""
    before, cells, text = frames_played(studio), dict(studio.cells), (await written(studio, suffix)).text
    await import_text(studio, text)
    assert frames_played(studio) == before, seed
    assert studio.cells == cells, seed
    without(studio, "clip")
    await import_text(studio, text)
    assert frames_played(studio) == before, seed


@each_format
@pytest.mark.parametrize(
    ("rate", "drop"),
    [(Fraction(24000, 1001), False), (Fraction(25), False), (NTSC, True), (NTSC, False), (Fraction(30), False)],
    ids=["23.976", "25", "29.97-drop", "29.97", "30"],
)
async def test_every_cut_comes_back_to_the_frame(studio, suffix, rate, drop):
    for seed in range(SEEDS):
        chance, studio.cells = random.Random(seed), {}
        # The last runs through midnight, and the one before counts the other way.
        starts = [(chance.randrange(1, 2_000_000), drop), (chance.randrange(1, 2_000_000), not drop)]
        starts.append((Timecode(23, 55, 0, 10, drop).frame(rate), drop))
        for name, (frame, drops) in zip("abc", starts, strict=True):
            recording(studio, f"/card/{name}.mov", 700, rate, str(Timecode.of(frame, rate, drop=drops)))
        cut_at_random(studio, chance, "abc", rate)
        await assert_comes_back(studio, suffix, seed)


@each_format
async def test_so_it_does_with_sources_at_other_rates_and_sound_alone(studio, suffix):
    for seed in range(SEEDS):
        studio.cells = {}
        recording(studio, "/a.mov", 700, 25, "10:00:00:13")
        recording(studio, "/b.mov", 700, 2 * NTSC, "01:20:30;47")
        recording(studio, "/c.wav", 700, None, "09:00:01:03")
        studio.put(Format(rate=NTSC))
        cut_at_random(studio, random.Random(seed), "abc", NTSC)
        for id, clip in studio.project.all(Clip).items():
            studio.put(clip.but(muted=clip.muted and clip.asset != "c"), id)
        await assert_comes_back(studio, suffix, seed)


def interview(studio):
    recording(studio, "/wide.mov", 700, 25, "10:00:00:00")
    recording(studio, "/close.mov", 690, 25, "14:31:07:11")
    recording(studio, "/host.wav", 699, None)
    recording(studio, "/guest.wav", 720, None)
    recording(studio, "/intro.mov", 700, 25, "01:00:00:00")
    take(
        studio,
        wide={"seen": True},
        close={"offset": Fraction("3.217")},
        host={"offset": Fraction("0.02"), "heard": True},
        guest={"heard": True, "pace": Fraction("1.0004")},
    )
    studio.put(TakeView(view=View(layout="speaker")), "take")
    studio.put(Switches(cameras=("wide", "close"), cuts=[(n * 7013, n % 2) for n in range(100)]), "take")


@each_format
async def test_the_members_of_a_take_come_back_as_the_take(studio, suffix):
    for seed in range(SEEDS):
        studio.cells = {}
        interview(studio)
        cut_at_random(studio, random.Random(seed), ["take", "take", "intro"], Fraction(25))
        await assert_comes_back(studio, suffix, seed)
        assert not any(clip.view for clip in studio.project.all(Clip).values()), seed


@each_format
async def test_a_camera_that_the_editor_chose_becomes_the_view_of_its_clip(studio, suffix):
    interview(studio)
    await studio.place_clip(asset="take", start=8, end=20)
    text = (await written(studio, suffix)).text
    without(studio, "studiobay_layout", "studiobay_switches")
    await import_text(studio, text)
    shots = [(float(it.start), float(it.end), *it.view.members) for it in studio.project.all(Clip).values()]
    assert shots == [(8, 14.04, "close"), (14.04, 20, "wide")]


@pytest.fixture
async def lesson(studio):
    recording(studio, "/talk.mov", 60, 25, "10:00:00:00")
    recording(studio, "/broll.mp4", 10, 25, "02:00:00:00")
    recording(studio, "/logo.png", 0, None, sound=False)
    recording(studio, "/tune.mp3", 8, None)
    recording(studio, "/voice.wav", 3, None)
    await studio.place_clip(asset="talk", start=2, end=12, id="one")
    await studio.place_clip(asset="talk", start=20, end=30, id="two")
    await studio.add_title_card(text="Q&A <live>", subtitle="Part “1” 👩\u200d🏫", seconds=2, before="one", id="card")
    await studio.fade_clip(clip="card", fade_in=0.4)
    await studio.fade_clip(clip="one", crossfade=0.52, fade_out=1)
    await studio.fade_clip(clip="two", fade_out=1)
    await studio.set_speed(clip="two", speed=2)
    await studio.mix_audio(clip="two", gain_db=-3.5)
    await studio.mix_audio(music="tune", music_at=1)
    await studio.add_overlay(asset="broll", at=4, start=1, end=4, sound=True, id="cutaway")
    await studio.add_overlay(asset="logo", at=5, end=8, place="top_left", id="logo")
    await studio.add_title(text="Ada", subtitle="Host", at=3, seconds=2, style="top", id="name")
    await studio.set_narration(asset="voice", at=13)
    await studio.chapters(chapters=["0:00 Intro", "0:06 Détail", "0:13 End"])
    return studio


@each_format
async def test_a_whole_lesson_comes_back_unchanged(lesson, suffix):
    before = dict(lesson.cells)
    done = await import_text(lesson, (await written(lesson, suffix)).text)
    assert (lesson.cells, done.result["not_carried"]) == (before, [])
    assert done.result["kept"] == (["2 overlays", "1 title", "1 narration", "music"] if suffix == ".edl" else [])


@pytest.mark.parametrize("suffix", [".fcpxml", ".xml", ".otio"])
async def test_its_layers_come_into_a_project_that_has_only_the_assets(lesson, suffix):
    def layers():
        project = lesson.project
        timings = sorted((it.cell.kind, it.intervals) for it in Placement(project).timings.values())
        overlays = sorted((it.asset, it.start, it.sound) for it in project.all(Overlay).values())
        music, clips = project.get(Music), list(project.all(Clip).values())
        ends = clips[0].text, clips[0].subtitle, clips[0].fade_in, clips[-1].fade_out
        return frames_played(lesson), timings, overlays, (music.at, music.loop), episode_chapters(project), ends

    before, text = layers(), (await written(lesson, suffix)).text
    without(lesson, "clip", "overlay", "title", "narration", "music", "chapters")
    await import_text(lesson, text)
    assert layers() == before
    assert lesson.project.get(Clip, "talk-2").gain_db == (0 if suffix == ".otio" else -3.5)


@each_format
async def test_a_podcast_and_its_held_end_come_back_unchanged(studio, suffix):
    recording(studio, "/speech.wav", 60, None)
    recording(studio, "/cover.png", 0, None, sound=False)
    recording(studio, "/outro.wav", 9, None)
    await studio.assemble(style="podcast")
    await studio.cut_range(start=10, end=20)
    await studio.set_narration(asset="outro", at=45)
    before = dict(studio.cells)
    await import_text(studio, (await written(studio, suffix)).text)
    assert studio.cells == before


@pytest.mark.parametrize("suffix", [".fcpxml", ".xml", ".otio"])
@pytest.mark.parametrize("has_cover", [False, True])
@pytest.mark.parametrize("cuts", [(), (3, 5, 7)], ids=["whole", "cut"])
async def test_a_video_shown_over_a_podcast_displaces_none_of_its_speech(studio, suffix, has_cover, cuts):
    recording(studio, "/speech.wav", 60, None)
    if has_cover:
        recording(studio, "/cover.png", 0, None, sound=False)
    await studio.assemble(style="podcast")
    for at in reversed(cuts):
        await studio.cut_range(start=at, end=at + 1)
    recording(studio, "/demo.mov", 60, 30)
    await studio.add_overlay(asset="demo", at=2, start=1, end=7, sound=True)
    await assert_comes_back(studio, suffix, None)
    text = (await written(studio, suffix)).text
    without(studio, "clip", "overlay")
    assert (await import_text(studio, text)).result["not_carried"] == []
    assert [(it.asset, it.at, it.sound) for it in studio.project.all(Overlay).values()] == [("demo", 2, True)]
