"""Keys that all hosts must share, made on first use."""

import secrets as entropy

from sqlalchemy import Connection, select

from studiobay_engine.store.database import Store
from studiobay_engine.store.schema import secrets


def shared_secret(store: Store, name: str) -> str:
    with store.connection() as db:
        if value := _stored(db, name):
            return value
    with store.catalogue() as db:
        return _stored(db, name) or _made(db, name)


def replace_secret(store: Store, name: str) -> str:
    with store.catalogue() as db:
        db.execute(secrets.delete().where(secrets.c.name == name))
        return _made(db, name)


def _stored(db: Connection, name: str) -> str | None:
    value: str | None = db.scalar(select(secrets.c.value).where(secrets.c.name == name))
    return value


def _made(db: Connection, name: str) -> str:
    value = entropy.token_urlsafe(32)
    db.execute(secrets.insert(), {"name": name, "value": value})
    return value
