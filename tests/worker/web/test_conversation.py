"""A real loop's conversations: from the client, on the terminal and on the page, until they are pruned."""

import pytest

from studiobay_client import Refusal
from tests.support.bay import eventually, step
from tests.support.models import ACCEPT, HANG, Http, call, loop
from tests.support.review import fetch

pytestmark = pytest.mark.slow

HOSTILE = "<script>alert(1)</script> [red]Done\x1b[2J\nTotals"


async def test_they_are_read_by_the_operator_alone_until_gc_prunes_them(open_page, model):
    page = await open_page(model.settings("images = true"))
    bay, busy = page.bay, Http(503, headers={"Retry-After": 0})
    edits = [busy, call("look", at=[1]), call("trim_clip", **dict.fromkeys(("clip", "x" * 500), "a")), HOSTILE]
    model.script(worker=edits, reviewer=[ACCEPT])
    status = await bay.run(*page.cut(), loop(gate="human_review"), id="r", expect="waiting")

    found = await bay.client.conversation("r")
    assert [(it.role, it.conversation) for it in found.requests] == [
        ("worker", None),
        *[("worker", 1)] * 3,
        ("reviewer", 2),
    ]
    assert [(part.tool, part.failed) for part in found.requests[3].told] == [("trim_clip", True)]
    assert sum(it.cost_usd for it in found.totals.roles.values()) == pytest.approx(model.served_usd)
    assert (found.totals.spent_usd, found.totals.failed_attempts) == (status.spent_usd, 1)

    assert "studiobay conversation r" in (await bay.cli("status", "r")).out
    shown = (await bay.cli("conversation", "r", "--role", "worker")).out
    assert "[red]Done\ufffd[2J\n                Totals\n" in shown
    assert "final_result" not in shown
    whole = (await bay.cli("conversation", "r", "--all")).out
    assert [found.requests[3].told[0].text.splitlines()[0] in text for text in (shown, whole)] == [False, True]

    gate = status.gates[0].review_url
    assert (await fetch(gate)).links("conversation?") == []
    assert (await fetch(gate.replace("/gate?", "/conversation?"))).code == 403
    for linking in await page.get("gate", run="r", gate=status.gates[0].id), await page.get("project", name="p"):
        assert linking.links("conversation?") == [page.url("conversation", run="r")]
    shown = await page.get("conversation", run="r")
    assert ("<script>alert(1)</script>" in shown.text, len(shown.all("script"))) == (True, 1)
    picture = shown.source("img")

    assert (await bay.client.collect_garbage(dry_run=False, prune_conversations_days=0)).pruned_runs == 0
    await bay.decide(status)
    await bay.client.collect_garbage(dry_run=False, grace_hours=0)
    report = await bay.cli("gc", "--grace", 0, "--prune-conversations", 0)
    assert "those of 1 run" in report.out and "Nothing was deleted" in report.out
    assert ((await fetch(picture)).code, await bay.client.conversation("r")) == (200, found)

    await bay.client.collect_garbage(dry_run=False, grace_hours=0, prune_conversations_days=0)
    assert (await fetch(picture)).code == 404
    assert "were pruned" in (await page.get("conversation", run="r")).text
    assert (await bay.client.conversation("r")).totals == found.totals
    assert not (await bay.client.run("r").status()).has_conversation
    assert (await bay.client.verify_audit("p")).state == "completed"


async def test_a_run_at_work_shows_what_it_has_so_far_and_one_with_no_agents_says_so(open_bay, model):
    bay = await open_bay(model.settings())
    model.script(worker=[call("read_timeline"), HANG])
    await bay.edit(step("add_title_card", text="Hello", seconds=1), id="plain")
    await bay.start(loop(), id="busy")
    await eventually(lambda: len(model.requests) == 2)

    found = await bay.client.conversation("busy")

    assert [part.tool for it in found.requests for part in it.answered] == ["read_timeline"]
    assert found.totals.unanswered_usd > 0
    assert "studiobay conversation busy" in (await bay.cli("status", "busy")).out
    assert "asked no model" in (await bay.client.conversation("plain")).note
    with pytest.raises(Refusal, match="There is no run `other`"):
        await bay.client.conversation("other")
