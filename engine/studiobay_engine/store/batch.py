"""A transaction's writes, sent to PostgreSQL as one statement: its round trips are most of what an edit costs."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Executable, Table, bindparam

_Shape = tuple[Table, tuple[str, ...], tuple[str, ...]]
"""A table, the columns that are set, and for an update those that find its row."""


class Batch:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self._shapes: list[_Shape] = []
        self._values: dict[str, Any] = {}

    def insert(self, table: Table, row: Mapping[str, Any]) -> None:
        self._add(table, row, {})

    def update(self, table: Table, where: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
        self._add(table, changes, where)

    def send(self) -> None:
        if self._shapes:
            shapes, values, self._shapes, self._values = tuple(self._shapes), self._values, [], {}
            self._db.execute(_statement(shapes), values)

    def _add(self, table: Table, values: Mapping[str, Any], where: Mapping[str, Any]) -> None:
        # The parts of one statement do not see each other's rows, and on SQLite none but the last may write.
        if self._db.dialect.name == "sqlite" or any(table is other for other, *_ in self._shapes):
            self.send()
        place = len(self._shapes)
        self._shapes.append((table, tuple(values), tuple(where)))
        self._values |= {f"set{place}_{name}": value for name, value in values.items()}
        self._values |= {f"of{place}_{name}": value for name, value in where.items()}


@lru_cache(maxsize=512)
def _statement(shapes: tuple[_Shape, ...]) -> Executable:
    parts = []
    for place, (table, columns, where) in enumerate(shapes):
        found = (table.c[name] == bindparam(f"of{place}_{name}") for name in where)
        part = table.update().where(*found) if where else table.insert().inline()
        parts.append(part.values({name: bindparam(f"set{place}_{name}", type_=table.c[name].type) for name in columns}))
    return parts[-1].add_cte(*(part.cte(f"part{place}") for place, part in enumerate(parts[:-1])))
