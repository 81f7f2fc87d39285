"""Agents' conversations, a row for each question with its answer."""

from typing import Any

from sqlalchemy import Connection, func, literal, select

from studiobay.messages.agents import Answer
from studiobay_engine.store.schema import exchanges


def answer_to(db: Connection, key: str) -> Answer | None:
    stored = db.scalar(select(exchanges.c.answer).where(exchanges.c.key == key))
    return None if stored is None else Answer.model_validate(stored)


def count(db: Connection, run: str) -> int:
    return db.scalar(select(func.count()).select_from(exchanges).where(exchanges.c.run == run)) or 0


def add(db: Connection, key: str, after: str | None, run: str, messages: list[Any], answer: Answer) -> None:
    db.execute(exchanges.insert(), {"key": key, "after": after, "run": run, "messages": messages, "answer": answer})


def messages_through(db: Connection, key: str | None) -> list[Any]:
    """From the start of the conversation. Each row names the one before it."""
    columns = (exchanges.c.after, exchanges.c.messages)
    chain = select(*columns, literal(0).label("back")).where(exchanges.c.key == key).cte(recursive=True)
    chain = chain.union_all(select(*columns, chain.c.back + 1).where(exchanges.c.key == chain.c.after))
    return [message for pair in db.scalars(select(chain.c.messages).order_by(chain.c.back.desc())) for message in pair]
