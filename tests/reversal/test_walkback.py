"""Snapshots, and walking back to them."""

from datetime import UTC, datetime

from tests.support.bay import DRAFT, PUBLISH
from tests.support.reversal import SLOW_FRAMES, card, clips, export, refusal_of, trim


async def test_a_name_a_run_a_revision_and_a_time_are_all_points(bay):
    await bay.edit(card("a"))
    await bay.client.snapshot("p", "first")
    await bay.edit(trim("a", 3))
    moment = datetime.now(UTC).isoformat()
    await bay.edit(trim("a", 2))
    await bay.edit(trim("a", 1), id="last")

    for point, end in (("first", 4), ("before-last", 2), ("4", 1), (moment, 3)):
        await bay.client.walkback("p", point)
        assert await clips(bay) == [("a", end)], point


async def test_a_date_alone_is_the_end_of_that_day(bay):
    await bay.edit(card("a"), card("b"))
    day = (await bay.client.audit("p"))[-1].at[:10]

    assert len((await bay.client.show("p", at=day)).clips) == 2
    assert "did not exist yet" in await refusal_of(bay.client.walkback("p", "2001-01-01"))


async def test_a_walkback_is_one_more_act_and_is_undone_like_any(bay):
    await bay.edit(card("a"), card("b"))
    await bay.client.snapshot("p", "two")
    await bay.edit(trim("a", 1), card("c"))
    latest = await bay.digest()

    dry = await bay.client.walkback("p", "two", dry_run=True)
    assert [(change.key, change.change) for change in dry.changes] == [("clip/a", "changed"), ("clip/c", "removed")]
    assert await bay.digest() == latest

    await bay.client.walkback("p", "two")
    *earlier, walkback = await bay.client.log("p")
    assert ({line.state for line in earlier}, len(walkback.changes)) == ({"applied"}, 2)

    await bay.client.undo("p")
    assert await bay.digest() == latest
    await bay.client.redo("p")
    assert await clips(bay) == [("a", 4), ("b", 4)]


async def test_a_snapshots_name_keeps_its_meaning(bay):
    await bay.edit(card("a"))
    await bay.client.snapshot("p", "rough")
    await bay.edit(card("b"))

    assert "already has a snapshot `rough`" in await refusal_of(bay.client.snapshot("p", "rough"))
    assert "Did you mean `rough`?" in await refusal_of(bay.client.walkback("p", "ruogh"))
    assert "from 0 to 2" in await refusal_of(bay.client.walkback("p", "3"))


async def test_past_a_publish_it_needs_a_yes_and_says_what_stays(bay):
    done = await bay.decide(await bay.run(SLOW_FRAMES, card("a"), DRAFT, export(), PUBLISH, id="out"))
    await bay.client.snapshot("p", "published")
    await bay.edit(trim("a", 1))

    await bay.client.walkback("p", "published")
    assert "--yes" in await refusal_of(bay.client.walkback("p", "before-out"))
    assert await clips(bay) == [("a", 4)]
    report = await bay.client.walkback("p", "before-out", yes=True)

    assert report.live == done.publications
    assert [line.partition(" (")[0] for line in report.not_reversed] == ["entry 4", "entry 3"]
    view = await bay.client.show("p")
    assert (view.clips, view.publications) == ([], list(done.publications))
    assert (bay.home / "exports" / "cut.mp4").exists() and len(bay.published()) == 1
