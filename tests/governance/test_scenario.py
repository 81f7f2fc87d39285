"""The whole story in one project, with a real render."""

import json

from tests.governance.kit import Person, approvers, told
from tests.support.bay import DRAFT, step


async def test_refused_then_paused_then_forged_then_signed_then_verified(governed, kit):
    editor, stranger = Person("editor"), Person("editor")
    bay = await governed("[rules]\nauto_approve_usd = 1\n" + approvers(editor))
    address, token = "guest@example.org", "ghp_" + "a1B2" * 9
    plan = [
        step("ingest", src=bay.footage(seconds=1, rate=5)),
        step("assemble"),
        step("buy", usd=2.5),
        DRAFT,
        step("publish", channel="local", description=f"Questions to {address}"),
    ]

    refused = await bay.run(*plan, envelope=["ingest", "assemble", "render", "publish"], expect="refused")
    assert "s2_buy: `buy` is outside the envelope" in told(refused)
    assert await bay.states() == []

    costly = await bay.run(*plan, expect="waiting")
    assert costly.gates[0].reason == "it could cost more than the $1.00 that needs no approval"

    still = await bay.decide(costly, **stranger.signs)
    assert (still.gates, await bay.states(), kit.buy.attempts) == (costly.gates, [], 0)
    assert still.ignored_decisions[0].reason == "The signature is not that of `editor` on this decision."

    to_publish = await bay.decide(costly, **editor.signs, reason=f"paid with {token}")
    assert ([gate.id for gate in to_publish.gates], bay.published()) == (["s4_publish"], [])
    done = await bay.decide(to_publish, **editor.signs)
    assert (done.state, done.spent_usd) == ("completed", 2.5)

    receipt = json.loads(bay.published()[0].with_suffix(".json").read_text())
    assert receipt["description"] == f"Questions to {address}"
    assert receipt["approval"]["verified"] and "editor" not in json.dumps(receipt)
    for head in done.audit_head, receipt["approval"]["audit_head"]:
        assert (await bay.client.verify_audit("p", head=head)).state == "completed"

    chain = await bay.client.audit("p")
    assert [record.event for record in chain] == [
        *("denied", "ended"),
        *("started", "paused", "ignored", "decided"),
        *("proposed", "executed") * 4,
        *("paused", "decided", "proposed", "executed", "ended"),
    ]
    assert "Questions to [redacted]" in repr(chain)
    assert address not in repr(chain)
    assert token not in repr(chain)
