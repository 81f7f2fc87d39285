"""Keys that all hosts must share, made on first use."""

import secrets as entropy

from sqlalchemy import select

from studiobay_activities.store.database import Store
from studiobay_activities.store.schema import secrets


def shared_secret(store: Store, name: str) -> str:
    with store.catalogue() as db:
        value: str | None = db.scalar(select(secrets.c.value).where(secrets.c.name == name))
        if value is None:
            value = entropy.token_urlsafe(32)
            db.execute(secrets.insert(), {"name": name, "value": value})
        return value
