"""One hash chain a project."""

import asyncio
import hashlib
import json

import pytest
from sqlalchemy import text

from studiobay.acts.calls import compensation_id
from studiobay.acts.requests import VerifyRequest
from studiobay.base.problems import Refusal
from studiobay_engine.operations.verification import verify_audit
from studiobay_engine.seam import faults
from studiobay_engine.store import audit
from studiobay_engine.store.database import Store, create_project
from studiobay_engine.store.outages import Outage
from tests.governance.kit import events, together
from tests.support.bay import step

pytestmark = pytest.mark.slow


async def test_each_event_is_recorded_once_though_every_attempt_fails_once_at_every_point(bay, monkeypatch):
    reached = set()

    def fail_once(point, tool):
        if (point, tool) not in reached:
            reached.add((point, tool))
            raise Outage("The store", point)

    monkeypatch.setattr(faults, "hooks", [fail_once])
    waiting = await bay.run(step("buy", usd=1), step("announce"), expect="waiting")
    rejected = await bay.decide(waiting, "reject")

    assert len(reached) == 8
    assert await events(bay) == ["started", "proposed", "executed", "paused", "decided", "undone", "ended"]
    assert rejected.audit_head == (await bay.client.audit("p"))[-1].hash


async def test_a_record_is_written_with_its_act_or_not_at_all(bay, monkeypatch):
    record = audit.record

    def disk_full(tx, event, *rest, **details):
        if event == "executed":
            raise Refusal("No room for the record.")
        record(tx, event, *rest, **details)

    monkeypatch.setattr(audit, "record", disk_full)
    await bay.run(step("jot"), on_failure="keep", expect="failed")
    assert (await bay.client.show("p")).others == []


async def test_runs_and_steps_side_by_side_make_one_chain(bay):
    jots = [together(*(step("jot", id=f"{run}{number}") for number in range(3))) for run in "abc"]
    heads = [status.audit_head for status in await asyncio.gather(*map(bay.edit, jots))]
    for head in heads:
        verdict = await bay.client.verify_audit("p", head=head)
        assert (verdict.state, verdict.records) == ("completed", 3 * (2 + 2 * 3))


async def test_the_command_tells_the_story_and_anyone_can_recompute_the_chain(bay):
    await bay.decide(await bay.run(step("jot", text="café"), step("announce"), id="r"), "reject", reason="too\r\nsoon")

    story, records = await asyncio.gather(bay.cli("audit", "show", "p"), bay.cli("audit", "show", "p", "--json"))

    assert [" ".join(line.split()[3:]) for line in story.out.splitlines()] == [
        "r started started a plan of 2 steps",
        "r proposed plan proposed: jot text=café",
        "r executed jotted a",
        "r paused waits at s1_announce to announce, because it cannot be undone",
        "r decided editor (unverified) rejected s1_announce: too soon",
        f"{compensation_id('r')} undone undid entry 1 (jotted a)",
        "r ended ended rejected",
    ]
    previous = "0" * 64
    for record in records.json:
        stated = record.pop("hash")
        body = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        previous = hashlib.sha256(f"{previous}\n{body}".encode()).hexdigest()
        assert previous == stated


async def test_the_command_fails_on_a_broken_chain(bay):
    head = (await bay.edit(step("jot"))).audit_head
    assert (await bay.cli("audit", "verify", "p", "--head", head.upper())).code == 0
    tamper(bay.store, "UPDATE audit SET body = 'torn' WHERE seq = 2")

    ran = await bay.cli("audit", "verify", "p")

    assert (ran.code, ran.err) == (1, "✗ Audit record 2 was changed.\n")
    assert (await events(bay))[1] == "unreadable"


def tamper(store, statements):
    with store.transaction() as db:
        for statement in statements.split(";"):
            db.execute(text(statement))


def append(store, *texts):
    with store.writing("p") as tx:
        for words in texts:
            audit.record(tx, "executed", "r", words)
        return tx.head.audit_head


def faults_of(store, head=None):
    return [problem.message for problem in verify_audit(store, VerifyRequest(project="p", head=head)).problems]


@pytest.fixture
def store(tmp_path):
    store = Store(f"sqlite:///{tmp_path}/store.db")
    store.migrate()
    with store.catalogue() as db:
        create_project(db, "p", "test")
    yield store
    store.close()


SWAP = "UPDATE audit SET seq = 0 WHERE seq = 2; UPDATE audit SET seq = 2 WHERE seq = 4; UPDATE audit SET seq = 4 WHERE seq = 0"  # noqa: E501


@pytest.mark.parametrize(
    ("statements", "fault"),
    [
        ("UPDATE audit SET body = replace(body, 'three', 'free')", "3 was changed."),
        ("UPDATE audit SET body = body || ' ' WHERE seq IN (2, 4)", "2 was changed."),
        ("UPDATE audit SET hash = 'f' WHERE seq = 5", "5 was changed."),
        ("DELETE FROM audit WHERE seq = 1", "1 is missing."),
        ("DELETE FROM audit WHERE seq = 3", "3 is missing."),
        ("DELETE FROM audit WHERE seq > 3", "4 is missing: the chain was cut short."),
        ("DELETE FROM audit", "1 is missing: the chain was cut short."),
        (SWAP, "2 was reordered or replaced: its place holds record 4."),
        (
            "UPDATE projects SET audit_length = 4, audit_head = (SELECT hash FROM audit WHERE seq = 4)",
            "5 was added from outside.",
        ),
    ],
)
def test_verify_names_the_first_record_that_was_tampered_with(store, statements, fault):
    append(store, "one", "two", "three", "four", "five")
    assert faults_of(store) == []
    tamper(store, statements)
    assert faults_of(store) == [f"Audit record {fault}"]


@pytest.mark.parametrize("rewritten", [(), ("two", "another three")])
def test_only_a_head_kept_elsewhere_catches_a_chain_that_was_cut_with_care(store, rewritten):
    first, head = append(store, "one"), append(store, "two", "three")
    tamper(store, f"DELETE FROM audit WHERE seq > 1; UPDATE projects SET audit_length = 1, audit_head = '{first}'")
    append(store, *rewritten)

    assert faults_of(store) == faults_of(store, first) == []
    assert faults_of(store, head) == [f"No record has the hash {head}: the chain was cut short or rewritten."]
