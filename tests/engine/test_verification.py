"""What is stored of an act is held to the audit chain."""

import pytest
from sqlalchemy import select, text
from sqlalchemy.exc import DBAPIError

from studiobay.acts.requests import VerifyRequest
from studiobay.base.problems import Refusal
from studiobay.base.redaction import Redactor
from studiobay_engine.operations.verification import verify_audit
from studiobay_engine.store.schema import cells, entries, replies
from tests.governance.kit import Count, Jot, told
from tests.support.trouble import Notice


@pytest.fixture
async def store(open_engine):
    engine = await open_engine(Jot(), Count(), Notice())
    engine.store.redactor = Redactor(["[0-9a-f]{64}"])
    session = engine.session("p")
    for tool in "jot", "count", "notice":
        await session.call(tool)
    await session.undo(steps=2)
    await session.redo(steps=2)
    return engine.store


def verdict(store):
    return verify_audit(store, VerifyRequest(project="p"))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (entries.update().filter_by(number=2).values(result={"text": "forged"}), "The result of entry 2"),
        (entries.update().filter_by(number=2).values(result={}, moved=10**6), "The result of entry 2"),
        (entries.delete().filter_by(number=1), "Entry 1, which is missing"),
        (cells.update().filter_by(revision=1).values(value='{"text":"forged"}'), "What entry 1 wrote"),
        (cells.delete().filter_by(revision=1), "What entry 1 wrote"),
    ],
)
async def test_a_change_to_a_stored_result_is_named(store, change, named):
    assert verdict(store).state == "completed"

    with store.transaction() as db:
        db.execute(change)

    assert (verdict(store).state, named in told(verdict(store))) == ("failed", True)


async def test_so_is_one_to_the_reply_that_a_repeated_call_would_get(store):
    with store.connection() as db:
        kept = db.execute(select(replies.c.key, replies.c.step, replies.c.reply)).all()
    assert len(kept) == 3

    for key, step, reply in kept:
        for stored, is_named in (reply | {"result": {"memos": 9, "too_large": True}}, True), (reply, False):
            with store.transaction() as db:
                db.execute(replies.update().filter_by(key=key).values(reply=stored))
            assert (f"The result of {step}" in told(verdict(store))) == is_named


async def test_a_value_that_is_no_json_at_all_is_called_damage(open_engine, database):
    engine = await open_engine(Jot())
    await engine.session("p").call("jot")

    # PostgreSQL will not even take it.
    with pytest.raises(DBAPIError if database.startswith("postgres") else Refusal, match=r"not JSON|type json"):
        with engine.store.transaction() as db:
            db.execute(text("UPDATE entries SET result = 'forged'"))
        verdict(engine.store)
