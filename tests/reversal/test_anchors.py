from studiobay_worker.web.tracks import tracks
from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, step


async def test_show_says_what_a_cut_left_out_and_an_undo_brings_it_back(bay):
    sources = bay.footage(seconds=2, make=footage.numbered), bay.footage("b.mp4", 1)
    await bay.edit(*(step("ingest", src=src) for src in sources), step("place_clip", asset="a"))
    await bay.edit(step("add_overlay", asset="b", at=1.5, end=0.5), step("thumbnail", at=1.2))
    await bay.edit(step("trim_clip", clip="a", start=0.5))

    async def overlay():
        view = await bay.client.show("p")
        return view.others[0].summary, [it.at for lane in tracks(view).get("Overlays", []) for it in lane]

    assert await overlay() == ("b 0:00–0:00.5 (full) at 0:01–0:01.5", [1])
    await bay.edit(step("trim_clip", clip="a", end=1))
    assert await overlay() == ("b 0:00–0:00.5 (full): not shown, since its footage is cut", [])
    await bay.client.undo("p")
    assert await overlay() == ("b 0:00–0:00.5 (full) at 0:01–0:01.5", [1])

    await bay.decide(await bay.run(step("trim_clip", clip="a", end=1), DRAFT, PUBLISH, expect="waiting"))
    [thumbnail] = (bay.home / "published").rglob("*.jpg")
    assert footage.frame_numbers(thumbnail) == [29]
