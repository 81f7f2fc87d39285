"""What one ffmpeg holds at a time does not depend on how much lies over the picture."""

from fractions import Fraction

from studiobay_activities.media import picture, render
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.mp4.writing import write_mp4
from studiobay_activities.media.presets import Canvas
from tests.support import footage
from tests.support.lettering import script_of
from tests.support.studio import Studio

PLACES = ("top_left", "centre", "bottom_right")


async def test_many_overlays_are_drawn_a_few_at_a_time_and_give_the_same_bytes(tmp_path, monkeypatch):
    files = footage.numbered(tmp_path / "a.mp4", 1, rate="30000/1001"), footage.still(tmp_path / "b.png", "blue@0.5")

    async def rendered(folder):
        studio, inputs, on_disk = Studio(folder), [], []
        await studio.bring(*files)
        await studio.place_clip(asset="a", end=0.5)
        await studio.place_clip(asset="a", start=0.5, id="second")
        await studio.fade_clip(clip="second", crossfade=0.2)
        await studio.add_title(text="Over all")
        for number in range(10):
            shown = {"at": number / 20, "end": 0.5, "fade": 0.1, "place": PLACES[number % 3], "pinned": True}
            await studio.add_overlay(asset="ab"[number % 2], **shown)
        run = studio.ffmpeg.run

        async def noting(arguments, **options):
            inputs.append(list(arguments).count("-i"))
            return await run(arguments, **options)

        def joining(*arguments):
            on_disk.extend(folder.rglob("*.nut"))
            return write_mp4(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(studio.ffmpeg, "run", noting)
            patch.setattr(render, "write_mp4", joining)
            video = (await studio.watch()).read_bytes()
            assert on_disk == []
            thumbnail = (await studio.thumbnail(at=0.48)).result["sha256"]
        return video, thumbnail, max(inputs)

    *in_passes, few = await rendered(tmp_path / "in passes")
    assert few == 1 + picture.LAYERS_A_PASS
    monkeypatch.setattr(picture, "LAYERS_A_PASS", 100)
    *in_one, many = await rendered(tmp_path / "in one")
    assert many > 2 * few
    assert in_passes == in_one


def test_only_titles_that_would_be_stacked_beyond_the_frame_are_left_out():
    crowd = [TextItem(f"crowd {number}", "", "top", 0, 10) for number in range(400)]
    others = [TextItem("elsewhere", "", "caption", 0, 10), TextItem("afterwards", "", "top", 10, 20)]

    text = script_of([*crowd, *others], Canvas(640, 360, Fraction(30), "fit"))

    shown = [line.rpartition("}")[2] for line in text.splitlines() if line.startswith("Dialogue")]
    assert shown == [one.text for one in (*crowd[:8], *others)]
