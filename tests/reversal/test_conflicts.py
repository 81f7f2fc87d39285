"""A stale inverse is refused by name, before anything changes."""

from tests.support.bay import DRAFT, step
from tests.support.reversal import SLOW_FRAMES, card, clips, export, files_under, refusal_of, trim


async def test_a_trim_is_undone_though_another_clip_was_edited_and_rendered_later(bay):
    await bay.edit(SLOW_FRAMES, card("a"), card("b"), trim("a", 1), trim("b", 2), DRAFT)

    await bay.client.undo("p", entry=4)

    assert await clips(bay) == [("a", 4), ("b", 2)]
    assert (await bay.client.show("p")).render is None
    await bay.client.redo("p", entry=4)
    assert (await bay.client.show("p")).render.seconds == 3


async def test_a_later_act_on_the_same_clip_is_named_and_nothing_changes(bay):
    await bay.edit(card("a"))
    await bay.edit(trim("a", 3), card("b"), id="first")
    await bay.edit(step("fade_clip", clip="a", fade_in=1))
    before = await bay.client.show("p"), await bay.states()

    for choice in ({"entry": 2}, {"run": "first"}):
        refusal = await refusal_of(bay.client.undo("p", **choice))
        assert "entry 4 (gave a a 1 s fade-in) came later and also uses clip a" in refusal
    assert (await bay.client.show("p"), await bay.states()) == before

    await bay.client.undo("p", entry=4)
    await bay.client.undo("p", run="first")
    assert await clips(bay) == [("a", 4)]


async def test_an_asset_stays_while_a_later_act_has_read_it(bay):
    src = bay.footage(seconds=1)
    await bay.edit(step("ingest", src=src), step("ingest", src=src, name="spare"), step("place_clip", asset="a"))

    assert "also uses asset a" in await refusal_of(bay.client.undo("p", entry=1))
    await bay.client.undo("p", entry=2)
    assert [asset.name for asset in (await bay.client.show("p")).assets] == ["a"]


async def test_a_removed_clip_comes_back_to_its_place_among_newer_ones(bay):
    await bay.edit(card("a"), card("b"), card("c"), step("remove_clip", clip="b"))
    await bay.edit(step("add_title_card", text="d", id="d", seconds=1, before="a"), card("e"))

    await bay.client.undo("p", entry=4)

    assert [id for id, _ in await clips(bay)] == ["d", "a", "b", "c", "e"]


async def test_redo_is_refused_where_the_clip_has_changed_since(bay):
    await bay.edit(card("a"), trim("a", 3))
    await bay.client.undo("p")
    await bay.edit(trim("a", 1))

    assert "clip a has changed since, by p entry 3" in await refusal_of(bay.client.redo("p"))
    assert await clips(bay) == [("a", 1)]


async def test_redo_of_a_walkback_never_takes_an_asset_from_under_a_newer_clip(bay):
    await bay.edit(step("ingest", src=bay.footage(seconds=1)))
    await bay.client.walkback("p", "0")
    await bay.client.undo("p")
    await bay.edit(step("place_clip", asset="a"))

    assert "clip a has changed since" in await refusal_of(bay.client.redo("p"))


async def test_exports_to_one_file_unwind_to_the_file_that_was_there(bay):
    (exports := bay.home / "exports").mkdir()
    (exports / "cut.mp4").write_bytes(b"last week")
    await bay.edit(SLOW_FRAMES, card("a"), DRAFT, export(), trim("a", 1), DRAFT, export("./cut.mp4"))

    assert "also uses file cut.mp4" in await refusal_of(bay.client.undo("p", entry=3))
    await bay.client.undo("p", steps=3)

    assert files_under(exports) == {"cut.mp4": b"last week"}


async def test_an_exported_file_that_someone_changed_stops_the_whole_undo_until_it_is_skipped(bay):
    await bay.edit(SLOW_FRAMES, card("a"), DRAFT, export(), card("b"), id="cut")
    (file := bay.home / "exports" / "cut.mp4").write_bytes(b"graded")

    assert f"{file} was changed after it was exported" in await refusal_of(bay.client.undo("p", run="cut"))
    assert {state for _, state in await bay.states()} == {"applied"}

    report = await bay.client.undo("p", run="cut", skip=3, reason="the colourist has it")
    assert report.not_reversed == ("entry 3 (exported to cut.mp4)",)
    assert (await clips(bay), file.read_bytes()) == ([], b"graded")
