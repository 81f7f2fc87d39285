"""The ways back, as a person types them."""

import os

import pytest

from tests.support.bay import DRAFT, PUBLISH
from tests.support.reversal import SLOW_FRAMES, card, clips, trim

pytestmark = pytest.mark.slow


async def test_undo_and_redo_say_what_they_did_and_a_conflict_exits_1(bay):
    await bay.edit(card("a"), trim("a", 3), trim("a", 2))

    conflict = await bay.cli("undo", "p", "--entry", 2)
    dry = await bay.cli("undo", "p", "--dry-run")
    undone = await bay.cli("undo", "p", "--steps", 2)
    redone = await bay.cli("redo", "p", "--json")

    assert (conflict.code, conflict.out) == (1, "")
    assert conflict.err == (
        "✗ Cannot undo entry 2 (trimmed a to 0:00–0:03): "
        "entry 3 (trimmed a to 0:00–0:02) came later and also uses clip a.\n"
        "  Undo entry 3 first, or put it right with a new edit, or use `studiobay walkback`.\n"
    )
    assert dry.out == (
        "Would undo 1 act\n"
        "    3  trimmed a to 0:00–0:02\n"
        "         would change clip a: title card “a” 0:00–0:02 → title card “a” 0:00–0:03\n"
    )
    assert undone.out == "Undid 2 acts\n    3  trimmed a to 0:00–0:02\n    2  trimmed a to 0:00–0:03\n"
    assert ([act["entry"] for act in redone.json["acts"]], await clips(bay)) == ([2], [("a", 3)])


async def test_past_a_publish_undo_points_to_walkback_which_wants_a_yes(bay):
    done = await bay.decide(await bay.run(SLOW_FRAMES, card("a"), DRAFT, PUBLISH, id="out"))
    url = done.publications[0].url

    undo = await bay.cli("undo", "p")
    unsure = await bay.cli("walkback", "p", "before-out")
    sure = await bay.cli("walkback", "p", "before-out", "--yes")

    assert (undo.code, unsure.code, sure.code) == (1, 1, 0)
    assert url in undo.err and "studiobay walkback p" in undo.err and "--yes" in unsure.err
    assert "Still live" in sure.out and url in sure.out


async def test_a_run_is_gone_back_into_on_a_fork_and_compared(bay):
    await bay.edit(card("a"), trim("a", 3), id="first")
    (plan := bay.home / "plan.yaml").write_text(f"steps: {[card('a'), trim('a', 1)]}")

    rerun = await bay.cli("run", "--from", "first", "--at", "s1_trim_clip", "--plan", plan, "--project", "alt")
    diff = await bay.cli("diff", "p", "alt", "--json")

    assert (rerun.code, await clips(bay, "alt")) == (0, [("a", 1)])
    assert [(change["key"], change["change"]) for change in diff.json] == [("clip/a", "changed")]


async def test_gc_reports_first_and_deletes_with_yes(bay):
    stray = bay.services.engine.media.file(await bay.services.engine.media.add_bytes(bytes(2000), ".mp4"))
    os.utime(stray, (0, 0))

    report = await bay.cli("gc")
    assert report.out == (
        "Would free 2.0 kB\n"
        "  Media  1 file, 2.0 kB\n"
        "  Cache  0 files, 0 bytes\n"
        "Nothing was deleted. Add --yes to delete them.\n"
    )
    assert stray.exists()

    assert (await bay.cli("gc", "--yes", "--json")).json["media_bytes"] == 2000
    assert not stray.exists()
