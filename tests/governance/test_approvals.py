"""Who said yes, and to what."""

import base64
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_ssh_public_key,
)

from studiobay import Plugin
from studiobay.base.model import digest
from studiobay.base.problems import Refusal
from studiobay_activities.access.approvers import Approvers
from studiobay_worker.cli._decider import Decider
from studiobay_worker.settings import Settings, load_settings
from studiobay_worker.wiring import wire
from tests.governance.kit import Announce, Person, approvers, events, told
from tests.support.bay import step

ANNOUNCE = step("announce")
EDITOR, LEGAL = Person("editor"), Person("legal")


def signed(key, run, gate, digest, decision, by):
    """Spelt out, as a caller in another language would."""
    text = f"studiobay-decision-v1\n{run}\n{gate}\n{digest}\n{decision}\n{by}"
    return base64.b64encode(key.sign(text.encode())).decode()


def key_file(key, encryption=None):
    return key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, encryption or NoEncryption())


async def test_a_yes_to_the_plan_comes_before_any_effect_and_is_no_yes_to_publish(bay, kit):
    waiting = await bay.run(step("buy", usd=2), ANNOUNCE, approve_plan=True, expect="waiting")
    plan = await bay.client.run(waiting.run).plan()
    assert waiting.gates[0].subject == {"plan": digest(plan), "steps": 2, "cost_usd": 2}
    assert (await bay.states(), waiting.spent_usd) == ([], 0)

    waiting = await bay.decide(waiting)

    assert [gate.id for gate in waiting.gates] == ["s1_announce"]
    assert (len(kit.buy.bought), kit.announce.approvals) == (1, [])


async def test_a_yes_to_a_plan_lapses_when_the_project_changes(bay, kit):
    waiting = await bay.run(step("buy"), approve_plan=True, expect="waiting")
    await bay.edit(step("jot"))
    assert (await bay.decide(waiting)).state == "superseded"
    assert kit.buy.attempts == 0


async def test_a_signature_counts_only_for_the_very_decision_that_was_signed(governed, kit):
    bay = await governed(approvers(EDITOR, LEGAL))
    waiting = await bay.run(ANNOUNCE, expect="waiting")
    run, gate = bay.temporal.get_workflow_handle(waiting.run), waiting.gates[0]
    yes = {"gate": gate.id, "digest": gate.digest, "decision": "approve", "by": "editor"}
    lines = {"run": waiting.run, **yes}
    wrong = [None, "", "not base64 ✓", signed(LEGAL.key, **lines)]
    wrong += [signed(EDITOR.key, **lines | {line: "other"}) for line in lines]

    for signature in wrong:
        assert not (await run.execute_update("submit_decision", yes | {"signature": signature}))["counted"]
    assert not (await run.execute_update("submit_decision", yes | {"decision": "reject"}))["counted"]
    assert kit.announce.approvals == []

    await run.signal("decide", yes | {"signature": signed(EDITOR.key, **lines)})
    assert (await run.result())["state"] == "completed"
    assert [(it["by"], it["verified"]) for it in kit.announce.approvals] == [("editor", True)]
    assert (await events(bay)).count("ignored") == len(wrong) + 1


async def test_an_auditor_can_check_a_signature_from_the_record_alone(governed):
    bay = await governed(approvers(EDITOR))
    await bay.decide(await bay.run(ANNOUNCE), **EDITOR.signs)
    record = next(record for record in await bay.client.audit("p") if record.event == "decided")
    it = record.details

    text = "\n".join(["studiobay-decision-v1", record.run, it["gate"], it["digest"], it["decision"], it["by"]])
    load_ssh_public_key(it["key"].encode()).verify(base64.b64decode(it["signature"]), text.encode())
    assert (it["key"], record.text) == (EDITOR.public, "editor (verified) approved s0_announce")


async def test_with_no_approvers_the_record_says_unverified_even_of_a_signed_yes(bay, kit):
    await bay.decide(await bay.run(ANNOUNCE), **EDITOR.signs)
    assert "editor (unverified) approved s0_announce" in [record.text for record in await bay.client.audit("p")]
    assert kit.announce.approvals[0]["verified"] is False


async def test_a_channel_limits_its_approvers(governed):
    bay = await governed(approvers(EDITOR, LEGAL) + '[channels.site]\nkind = "folder"\napprovers = ["legal"]')
    waiting = await bay.run(step("announce", channel="site"), ANNOUNCE, expect="waiting")

    receipt = await bay.client.run(waiting.run).decide(waiting.gates[0], "approve", **EDITOR.signs)

    assert receipt.reason == "`editor` may not decide here; only legal may."
    assert (await bay.decide(waiting, **LEGAL.signs)).gates[0].signers == ("editor", "legal")


async def test_the_yes_is_checked_again_where_it_is_consumed(governed, kit):
    """The key is withdrawn between the decision and the act."""
    bay = await governed(approvers(EDITOR))
    waiting = await bay.run(ANNOUNCE, expect="waiting")
    objection, withdrawn = bay.services.engine.approvers.objection, Approvers({"editor": LEGAL.public}, {})
    checks = iter([objection, withdrawn.objection])
    bay.services.engine.approvers.objection = lambda *given: next(checks)(*given)

    status = await bay.decide(waiting, **EDITOR.signs)

    assert (status.state, kit.announce.approvals) == ("failed", [])
    assert "The yes at s0_announce does not hold" in told(status)


@pytest.mark.parametrize(
    ("keys", "by_channel", "message"),
    [
        ({"editor": "ssh-rsa AAAA"}, {}, "`editor` has no Ed25519 key"),
        ({"editor": EDITOR.public}, {"site": ["editr"]}, "Did you mean `editor`"),
    ],
)
def test_approvers_that_cannot_work_are_refused(keys, by_channel, message):
    with pytest.raises(Refusal, match=message):
        Approvers(keys, by_channel)


@pytest.mark.slow
async def test_approve_signs_with_a_key_file_and_yes_is_no_way_round(governed, kit, tmp_path):
    bay = await governed(approvers(EDITOR, LEGAL))
    waiting = await bay.run(ANNOUNCE, expect="waiting")
    (tmp_path / "key").write_bytes(key_file(LEGAL.key))

    unsigned = await bay.cli("run", "--id", waiting.run, "--yes", "--by", "legal")
    assert "not signed" in unsigned.err + unsigned.out
    assert (unsigned.code, kit.announce.approvals) == (1, [])

    approved = await bay.cli("approve", waiting.run, "--key", tmp_path / "key", "--json")
    assert (approved.code, approved.json["state"]) == (0, "completed")
    assert [(it["by"], it["verified"]) for it in kit.announce.approvals] == [("legal", True)]


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")])
def test_a_key_from_ssh_keygen_finds_its_name_in_the_settings(tmp_path, saved):
    key = tmp_path / "id_ed25519"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    key.write_bytes(saved(key.read_bytes()))
    settings = Settings(approvers={"editor": EDITOR.public, "host": key.with_suffix(".pub").read_text()})
    assert Decider.of(settings, None, key).by == "host"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: EDITOR.public.encode(), "not its .pub"),
        (lambda: key_file(ec.generate_private_key(ec.SECP256R1())), "not an Ed25519 key"),
        (lambda: key_file(EDITOR.key, BestAvailableEncryption(b"open sesame")), "has a passphrase"),
    ],
)
def test_a_key_that_cannot_sign_is_explained(tmp_path, content, message):
    (tmp_path / "key").write_bytes(content())
    with pytest.raises(Refusal, match=message):
        Decider.of(Settings(), None, tmp_path / "key")


async def test_a_worker_from_before_the_approvers_takes_no_unsigned_yes_at_a_gate_that_has_them(open_bay):
    bay = await open_bay(plugin=(plugin := Plugin(tools=[Announce()])))
    waiting = await bay.run(step("announce"), expect="waiting")
    (bay.home / "studiobay.toml").write_text(approvers(Person("editor")))
    later = wire(load_settings(bay.home), plugin).engine
    later.apply_settings()
    later.store.close()

    receipt = await bay.client.run(waiting.run).decide(waiting.gates[0], "approve", by="editor")

    assert (receipt.counted, "Restart every worker" in receipt.reason) == (False, True)
