"""An act taken out of a real run's journal."""

from contextlib import closing
from pathlib import Path
from typing import Any, Self

from studiobay.base.model import Json, Model
from studiobay_engine.store import cells, derived, journal
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_store


class RecordedAct(Model):
    """Keep one beside your tests, and every later version of the tool is held to the inverse that it stored."""

    project: str
    tool: str
    key: str
    args: Json
    cells: dict[str, str]
    """The project as the act found it."""
    inverse: Any

    @classmethod
    def from_journal(cls, project: str, entry: int, home: Path | None = None) -> Self:
        """`entry` is its number in `studiobay log`. The store is the one that the home's settings name."""
        with closing(open_store(load_settings(home))) as store, store.reading(project) as tx:
            act = journal.by_number(tx, entry)
            found = dict(cells.state_at(tx, act.inverse.revision))
            found |= {row.kind: row.value for row in derived.current(tx.db, cells.project_at(tx, act.inverse.revision))}
        inverse = {} if act.inverse.outside is None else act.inverse.outside
        return cls(project=project, tool=act.tool, key=act.effect_key, args=act.args, cells=found, inverse=inverse)

    @classmethod
    def load(cls, file: Path | str) -> Self:
        return cls.model_validate_json(Path(file).read_text("utf-8-sig"))

    def save(self, file: Path | str) -> None:
        Path(file).write_text(self.model_dump_json(indent=2) + "\n", "utf-8")
